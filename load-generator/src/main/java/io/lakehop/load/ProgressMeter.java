package io.lakehop.load;

import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;

/** Counts a step's rows, and reports about once a second and at the end. Not thread-safe. */
final class ProgressMeter {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final String step;
  private final OptionalLong total;
  private final Optional<Duration> timeLimit;
  private final Consumer<Progress> listener;
  private final long start = System.nanoTime();
  private Duration nextReport = INTERVAL;
  private long done;
  private long reported;

  ProgressMeter(
      String step, OptionalLong total, Optional<Duration> timeLimit, Consumer<Progress> listener) {
    this.step = step;
    this.total = total;
    this.timeLimit = timeLimit;
    this.listener = listener;
  }

  void add(long rows) {
    done += rows;
    if (elapsed().compareTo(nextReport) >= 0) {
      report(timeLimit);
    }
  }

  void reach(long rows) {
    add(rows - done);
  }

  void finish() {
    if (done > reported) {
      report(Optional.of(elapsed()));
    }
  }

  long done() {
    return done;
  }

  Duration elapsed() {
    return Duration.ofNanos(System.nanoTime() - start);
  }

  private void report(Optional<Duration> end) {
    Duration elapsed = elapsed();
    nextReport = elapsed.plus(INTERVAL);
    reported = done;
    listener.accept(new Progress(step, done, total, elapsed, end));
  }
}
