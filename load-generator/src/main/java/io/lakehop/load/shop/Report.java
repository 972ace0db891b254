package io.lakehop.load.shop;

import io.lakehop.load.run.Latency;
import io.lakehop.load.run.Progress;
import java.time.Duration;

/** The rows that committed transactions changed. */
public record Report(long inserted, long updated, long deleted, Duration elapsed, Latency latency) {
  public static final Report NOTHING = new Report(0, 0, 0, Duration.ZERO, Latency.NONE);

  public long changes() {
    return inserted + updated + deleted;
  }

  public double changesPerSecond() {
    return Progress.perSecond(changes(), elapsed);
  }
}
