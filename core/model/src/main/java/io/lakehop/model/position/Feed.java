package io.lakehop.model.position;

import com.fasterxml.jackson.annotation.JsonIgnore;
import io.lakehop.model.schema.Mode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The run of records in a topic that makes up a table.
 *
 * @param generation changes when the records from {@code firstOffsets} on no longer continue what
 *     came before, so that a reader must start afresh
 * @param schemaVersion the latest; its records may be of earlier ones
 * @param firstOffsets per partition, where this generation begins
 * @param endOffsets per partition, the offset after the last committed record
 * @param draft whether {@code firstOffsets} may still move on, so that no reader may begin
 * @param loaded whether every row of the table has been sent in this generation
 * @param backfill the latest in this generation, if there was one
 */
public record Feed(
    String topic,
    String topicId,
    String generation,
    Mode mode,
    int schemaVersion,
    List<Long> firstOffsets,
    List<Long> endOffsets,
    boolean draft,
    boolean loaded,
    @Nullable Backfill backfill)
    implements Input {

  @Override
  public String inputName() {
    return topic;
  }

  @Override
  public String inputId() {
    return topicId;
  }

  @JsonIgnore
  public boolean isBackfilling() {
    return backfill != null && !backfill.done();
  }

  public Feed withBackfill(@Nullable Backfill other) {
    return new Feed(
        topic,
        topicId,
        generation,
        mode,
        schemaVersion,
        firstOffsets,
        endOffsets,
        draft,
        loaded,
        other);
  }

  public Feed endingAt(List<Long> offsets) {
    return new Feed(
        topic,
        topicId,
        generation,
        mode,
        schemaVersion,
        firstOffsets,
        offsets,
        draft,
        loaded,
        backfill);
  }

  public Feed startingAt(List<Long> offsets, boolean asDraft) {
    return new Feed(
        topic,
        topicId,
        generation,
        mode,
        schemaVersion,
        offsets,
        endOffsets,
        asDraft,
        loaded,
        backfill);
  }

  public Feed withSchemaVersion(int version) {
    return new Feed(
        topic,
        topicId,
        generation,
        mode,
        version,
        firstOffsets,
        endOffsets,
        draft,
        loaded,
        backfill);
  }

  public Feed withGeneration(String other) {
    return new Feed(
        topic,
        topicId,
        other,
        mode,
        schemaVersion,
        firstOffsets,
        endOffsets,
        draft,
        loaded,
        backfill);
  }

  public Feed asLoaded() {
    return new Feed(
        topic,
        topicId,
        generation,
        mode,
        schemaVersion,
        firstOffsets,
        endOffsets,
        false,
        true,
        backfill);
  }

  /** How many offsets a reader at the given ones has left. */
  public long remainingAfter(List<Long> offsets) {
    return Offsets.between(offsets, endOffsets);
  }
}
