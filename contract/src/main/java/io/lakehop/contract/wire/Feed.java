package io.lakehop.contract.wire;

import java.io.Serializable;
import java.util.List;

/**
 * The run of records in a topic that makes up a table.
 *
 * @param generation changes when the records from {@code firstOffsets} on no longer continue what
 *     came before, so that a reader must start afresh
 * @param schemaVersion the latest; only a changelog also has records of earlier ones
 * @param firstOffsets per partition, where this generation begins
 * @param endOffsets per partition, the offset after the last committed record
 * @param draft whether {@code firstOffsets} may still move on, so that no reader may begin
 */
public record Feed(
    String topic,
    String topicId,
    String generation,
    Mode mode,
    int schemaVersion,
    List<Long> firstOffsets,
    List<Long> endOffsets,
    boolean draft)
    implements Serializable {

  public Feed endingAt(List<Long> offsets) {
    return new Feed(topic, topicId, generation, mode, schemaVersion, firstOffsets, offsets, draft);
  }

  public Feed startingAt(List<Long> offsets, boolean asDraft) {
    return new Feed(topic, topicId, generation, mode, schemaVersion, offsets, endOffsets, asDraft);
  }

  public Feed withSchemaVersion(int version) {
    return new Feed(topic, topicId, generation, mode, version, firstOffsets, endOffsets, draft);
  }

  public Feed withGeneration(String other) {
    return new Feed(topic, topicId, other, mode, schemaVersion, firstOffsets, endOffsets, draft);
  }

  /** How many offsets a reader at the given ones has left. */
  public long remainingAfter(List<Long> offsets) {
    return Offsets.between(offsets, endOffsets);
  }
}
