package io.lakehop.load;

import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/**
 * Spreads work evenly at a rate. It knows no clock: times count from the start of the run.
 *
 * <p>Work is due by a schedule, not after a pause, so the time that the work itself takes does not
 * lower the rate. After a stall at most a second's work is made up, so that a slow server is not
 * met with a flood.
 */
final class Pacer {
  private static final Duration MOST_BACKLOG = Duration.ofSeconds(1);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(20);

  private final double perSecond;
  private Duration due;

  /** A rate of 0 never waits. */
  Pacer(double perSecond, Duration first) {
    this.due = first;
    this.perSecond = perSecond;
  }

  /** Sleeps for a wait, or for its first moments, so that the caller soon sees a stop. */
  static void pause(Duration wait) {
    LockSupport.parkNanos(Math.min(wait.toNanos(), LONGEST_PAUSE.toNanos()));
  }

  Duration waitAt(Duration now) {
    return due.compareTo(now) > 0 ? due.minus(now) : Duration.ZERO;
  }

  /**
   * When the next work should have begun, so that a server which holds it up is charged for that.
   */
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
