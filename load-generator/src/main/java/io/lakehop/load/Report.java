package io.lakehop.load;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/** The rows that committed transactions changed. */
public record Report(long inserted, long updated, long deleted, Duration elapsed, Latency latency) {
  static final Report NOTHING = new Report(0, 0, 0, Duration.ZERO, Latency.NONE);

  /** Counts changes from any thread. */
  static final class Tally {
    final Latency.Recorder latency = new Latency.Recorder();
    private final AtomicLongArray rows = new AtomicLongArray(Operation.values().length);

    @SuppressWarnings("EnumOrdinal")
    long add(Operation operation, long count) {
      return rows.addAndGet(operation.ordinal(), count);
    }

    long changes() {
      return IntStream.range(0, rows.length()).mapToLong(rows::get).sum();
    }

    Report report(Duration elapsed) {
      return new Report(
          add(Operation.INSERT, 0),
          add(Operation.UPDATE, 0),
          add(Operation.DELETE, 0),
          elapsed,
          latency.latency());
    }
  }

  public long changes() {
    return inserted + updated + deleted;
  }

  public double changesPerSecond() {
    return Progress.perSecond(changes(), elapsed);
  }
}
