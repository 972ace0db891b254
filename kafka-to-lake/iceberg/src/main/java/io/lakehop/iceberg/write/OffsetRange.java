package io.lakehop.iceberg.write;

import java.io.Serializable;

/**
 * Offsets of one partition, {@code to} excluded, and the number of records in them. {@code
 * eventTime} is their latest, in epoch milliseconds, if partition commit needs it.
 */
public record OffsetRange(long from, long to, long records, long eventTime)
    implements Serializable {
  public static final long NO_TIME = Long.MIN_VALUE;

  /** Joins this range with the range that follows it. */
  public OffsetRange then(OffsetRange later) {
    return new OffsetRange(
        from, later.to, records + later.records, Math.max(eventTime, later.eventTime));
  }
}
