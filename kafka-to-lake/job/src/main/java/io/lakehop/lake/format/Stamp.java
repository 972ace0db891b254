package io.lakehop.lake.format;

import io.lakehop.model.position.BinlogPosition;
import org.jspecify.annotations.Nullable;

/**
 * When a change happened at its source, as far as its record tells.
 *
 * @param log names the series within which positions can be compared
 * @param position null if the record has none
 * @param micros the source's time; 0 if the record has none
 * @param batch the same for records that were sent together, in no certain order; 0 if not known
 */
public record Stamp(String log, @Nullable BinlogPosition position, long micros, long batch) {
  public static final Stamp NONE = new Stamp("", null, 0, 0);

  /** MySQL's offsets have 32 bits, and a huge transaction takes them past that. */
  private static final long LAST_SURE_OFFSET = 3L << 30;

  /** The events within a compressed transaction have no offset. */
  static @Nullable BinlogPosition inBinlog(String file, long offset) {
    return file.isEmpty() || offset <= 0 || offset > LAST_SURE_OFFSET
        ? null
        : new BinlogPosition(file, offset);
  }

  public boolean hasPositionLike(Stamp other) {
    return position != null
        && other.position != null
        && log.equals(other.log)
        && position.hasBaseOf(other.position);
  }

  /**
   * Whether the position is surely the earlier one. After a failover, a lower position has a later
   * time.
   */
  public boolean precedes(Stamp other) {
    return position != null
        && other.position != null
        && micros <= other.micros
        && hasPositionLike(other)
        && !position.hasReached(other.position);
  }
}
