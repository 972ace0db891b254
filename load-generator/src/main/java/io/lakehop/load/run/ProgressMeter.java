package io.lakehop.load.run;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Counts a step's rows, and reports about once a second and at the end. Not thread-safe. */
public final class ProgressMeter {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final String step;
  private final OptionalLong total;
  private final Optional<Duration> timeLimit;
  private final Consumer<Progress> listener;
  private final long start = System.nanoTime();
  private Duration nextReport = INTERVAL;
  private long done;
  private long reported;

  public ProgressMeter(
      String step, OptionalLong total, Optional<Duration> timeLimit, Consumer<Progress> listener) {
    this.step = step;
    this.total = total;
    this.timeLimit = timeLimit;
    this.listener = listener;
  }

  public void add(long rows) {
    done += rows;
    if (elapsed().compareTo(nextReport) >= 0) {
      report(timeLimit);
    }
  }

  public void reach(long rows) {
    add(rows - done);
  }

  public void finish() {
    if (done > reported) {
      report(Optional.of(elapsed()));
    }
  }

  public long done() {
    return done;
  }

  public Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private void report(Optional<Duration> end) {
    Duration elapsed = elapsed();
    nextReport = elapsed.plus(INTERVAL);
    reported = done;
    listener.accept(new Progress(step, done, total, elapsed, end));
  }
}
