package io.lakehop.model.config;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Where the records of one of a stream's tables were found.
 *
 * @param partitions of the table's topics, in the order of its offsets. A pattern's are only ever
 *     added to
 * @param firstOffsets the table has no record below these
 * @param table selects the records by the table that they name; null selects all
 * @param isAlone whether a record of any other table is an error
 */
public record StreamSource(
    List<Partition> partitions, List<Long> firstOffsets, @Nullable TableGlob table, boolean isAlone)
    implements Serializable {
  /** A partition of a topic, which {@code isGone} once that was deleted. */
  public record Partition(String topic, String topicId, int number, boolean isGone)
      implements Serializable {}
}
