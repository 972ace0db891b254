package io.lakehop.contract.wire;

import java.io.Serializable;
import java.util.List;

/**
 * The run of records in a topic that makes up a table.
 *
 * @param generation changes when the records from {@code firstOffsets} on no longer continue what
 *     came before, so that a reader must start afresh
 * @param firstOffsets per partition, where this generation begins
 * @param endOffsets per partition, the offset after the last committed record
 */
public record Feed(
    String topic,
    String topicId,
    String generation,
    int schemaVersion,
    List<Long> firstOffsets,
    List<Long> endOffsets)
    implements Serializable {

  public Feed endingAt(List<Long> offsets) {
    return new Feed(topic, topicId, generation, schemaVersion, firstOffsets, offsets);
  }

  /** How many offsets a reader at the given ones has left. */
  public long remainingAfter(List<Long> offsets) {
    long remaining = 0;
    for (int partition = 0; partition < endOffsets.size(); partition++) {
      remaining += Math.max(0, endOffsets.get(partition) - offsets.get(partition));
    }
    return remaining;
  }
}
