package io.lakehop.load.run;

import java.time.Duration;

/**
 * Spreads work evenly at a rate. It reads no clock: times count from the start of the run.
 *
 * <p>Work is due by a schedule, not after a pause, so the time that the work itself takes does not
 * lower the rate. After a stall at most a second's work is made up, so that a slow server is not
 * met with a flood.
 */
final class Pacer {
  private static final Duration MOST_BACKLOG = Duration.ofSeconds(1);

  private final double perSecond;
  private Duration due;

  /** A rate of 0 never waits. */
  Pacer(double perSecond, Duration first) {
    this.due = first;
    this.perSecond = perSecond;
  }

  Duration waitAt(Duration now) {
    return due.compareTo(now) > 0 ? due.minus(now) : Duration.ZERO;
  }

  /** When the next work was due. Latency counts from then, so a server's stalls show. */
  Duration dueBy(Duration now) {
    return perSecond > 0 ? due : now;
  }

  void did(long work, Duration now) {
    if (perSecond > 0) {
      Duration scheduled = due.plusNanos(Math.round(work * 1e9 / perSecond));
      Duration earliest = now.minus(MOST_BACKLOG);
      due = scheduled.compareTo(earliest) > 0 ? scheduled : earliest;
    }
  }
}
