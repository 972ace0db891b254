package io.lakehop.load.run;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * How far one step of a workload has come. Its text is a line for people to read.
 *
 * @param step such as "Filling orders"
 * @param done rows written in this step
 * @param total the rows at which the step ends, if it has such a limit
 * @param timeLimit the time after which the step ends, if it has such a limit
 */
public record Progress(
    String step, long done, OptionalLong total, Duration elapsed, Optional<Duration> timeLimit) {

  public double rowsPerSecond() {
    return perSecond(done, elapsed);
  }

  /** The time until the nearer limit, at the rate so far. */
  public Optional<Duration> remaining() {
    Optional<Duration> byRows =
        total.isPresent() && rowsPerSecond() > 0
            ? Optional.of(
                Duration.ofMillis((long) ((total.getAsLong() - done) * 1e3 / rowsPerSecond())))
            : Optional.empty();
    return Stream.concat(byRows.stream(), timeLimit.map(limit -> limit.minus(elapsed)).stream())
        .min(Duration::compareTo);
  }

  public static double perSecond(long count, Duration elapsed) {
    return elapsed.isZero() ? 0 : count * 1e9 / elapsed.toNanos();
  }

  @Override
  public String toString() {
    String ofTotal =
        total.isPresent() ? String.format(Locale.ROOT, " of %,d", total.getAsLong()) : "";
    String eta =
        remaining()
            .filter(left -> left.toMillis() > 0)
            .map(left -> ", ETA " + clock(left.plusMillis(999)))
            .orElse("");
    return String.format(
        Locale.ROOT, "%s: %,d%s rows, %,.0f/s%s", step, done, ofTotal, rowsPerSecond(), eta);
  }

  private static String clock(Duration time) {
    return String.format(
        Locale.ROOT, "%d:%02d:%02d", time.toHours(), time.toMinutesPart(), time.toSecondsPart());
  }
}
