package io.lakehop.cdc.progress;

import java.util.function.LongSupplier;

/**
 * Gives each record its time, in epoch microseconds. That is the commit time of the record's
 * transaction, raised to the time of any earlier record or mark, so that no record belongs in a
 * time partition of the lake that is already complete. Each transaction is at least a microsecond
 * later than the one before, so times give their order even on a server that logs whole seconds.
 */
public final class RecordTimes {
  private final LongSupplier markMillis;
  private final LongSupplier serverMillis;
  private long last;
  private long next;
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

  /**
   * A transaction begins, which the binlog says committed at this time. A time in the future was
   * set by the writer's session, and is not used.
   *
   * @return the time that its changes will have
   */
  long begin(long commitMicros) {
    long logged =
        commitMicros / 1000 > serverMillis.getAsLong()
            ? present()
            : Math.max(commitMicros, floor());
    next = Math.max(logged, last + 1);
    isFixed = false;
    return next;
  }

  /** Keeps all later records from having an earlier time. */
  public void raiseTo(long micros) {
    last = Math.max(last, micros);
  }

  /** The time for a change of the present transaction. */
  public long ofChange() {
    if (!isFixed) {
      isFixed = true;
      last = reached();
    }
    return last;
  }

  /** The latest time that the binlog has shown, or 0. Asking for it raises no record's time. */
  public long reached() {
    return Math.max(next, floor());
  }

  /** The time for a snapshot's record, which is merged in between transactions. */
  public long ofRead() {
    last = present();
    return last;
  }

  private long present() {
    return floor() > 0 ? floor() : serverMillis.getAsLong() * 1000;
  }

  long last() {
    return last;
  }

  private long floor() {
    return Math.max(last, markMillis.getAsLong() * 1000);
  }
}
