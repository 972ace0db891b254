package io.lakehop.load;

import java.time.Duration;

/** The rows that committed transactions changed, as the server counted them. */
public record Report(long inserted, long updated, long deleted, Duration elapsed) {
  static final Report NOTHING = new Report(0, 0, 0, Duration.ZERO);

  public long changes() {
    return inserted + updated + deleted;
  }

  public double changesPerSecond() {
    return Progress.perSecond(changes(), elapsed);
  }
}
