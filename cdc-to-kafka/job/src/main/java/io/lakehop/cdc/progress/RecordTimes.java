package io.lakehop.cdc.progress;

import java.util.function.LongSupplier;

/**
 * Gives each record its time, in epoch microseconds. That is the commit time of the record's
 * transaction, raised to the time of any earlier record or mark, so that no record belongs in a
 * time partition of the lake that is already complete.
 */
public final class RecordTimes {
  private final LongSupplier markMillis;
  private final LongSupplier serverMillis;
  private long last;
  private long logged;
  private boolean isFixed;

  /**
   * Goes on after the last run's records.
   *
   * @param markMillis gives the source time of the next mark, or 0 if there is none
   * @param serverMillis gives a time by which the present transaction had committed
   */
  RecordTimes(long last, LongSupplier markMillis, LongSupplier serverMillis) {
    this.last = last;
    this.markMillis = markMillis;
    this.serverMillis = serverMillis;
  }

  /** A transaction begins, which the binlog says committed at this time. */
  void begin(long commitMicros) {
    logged = commitMicros;
    isFixed = false;
  }

  /**
   * The time for a change of the present transaction. A commit time in the future was set by the
   * writer's session, and is not used.
   */
  public long ofChange() {
    if (!isFixed) {
      isFixed = true;
      last = logged / 1000 > serverMillis.getAsLong() ? ofRead() : Math.max(logged, floor());
    }
    return last;
  }

  /** The time for a snapshot's record, which is merged in between transactions. */
  public long ofRead() {
    last = floor() > 0 ? floor() : serverMillis.getAsLong() * 1000;
    return last;
  }

  long last() {
    return last;
  }

  private long floor() {
    return Math.max(last, markMillis.getAsLong() * 1000);
  }
}
