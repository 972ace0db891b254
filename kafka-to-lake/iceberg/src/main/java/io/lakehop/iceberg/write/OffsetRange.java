package io.lakehop.iceberg.write;

import java.io.Serializable;

/**
 * Offsets of one partition, from the first up to but not including the last, and the records in
 * them.
 *
 * @param eventTime the latest among them, in epoch milliseconds, where partition commit needs it
 */
public record OffsetRange(long from, long to, long records, long eventTime)
    implements Serializable {
  public static final long NO_TIME = Long.MIN_VALUE;

  /** This range and the one that follows it. */
  public OffsetRange then(OffsetRange later) {
    return new OffsetRange(
        from, later.to, records + later.records, Math.max(eventTime, later.eventTime));
  }
}
