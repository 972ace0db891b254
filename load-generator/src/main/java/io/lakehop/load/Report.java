package io.lakehop.load;

import java.time.Duration;

/** The rows that committed transactions changed. */
public record Report(long inserted, long updated, long deleted, Duration elapsed, Latency latency) {
  static final Report NOTHING = new Report(0, 0, 0, Duration.ZERO, Latency.NONE);

  public long changes() {
    return inserted + updated + deleted;
  }

  public double changesPerSecond() {
    return Progress.perSecond(changes(), elapsed);
  }
}
