package io.lakehop.iceberg.write;

import java.io.Serializable;
import java.util.Map;

/**
 * The net effect of a range of an input on its table and its dead-letter table. {@code ranges} has,
 * by partition, the offsets that the batch leads from and to.
 *
 * @param records changes that only the owner can turn into rows, since that takes the rows before
 *     them
 */
public record ChangeBatch(
    Map<Integer, OffsetRange> ranges, Changes rows, Changes deadLetters, PackedRecords records)
    implements Serializable {

  public ChangeBatch(Map<Integer, OffsetRange> ranges, Changes rows, Changes deadLetters) {
    this(ranges, rows, deadLetters, PackedRecords.NONE);
  }

  /** A batch for an input whose position is a single offset. */
  public static ChangeBatch between(long from, long to, Changes rows) {
    return new ChangeBatch(
        Map.of(0, new OffsetRange(from, to, 0, OffsetRange.NO_TIME)), rows, Changes.none());
  }
}
