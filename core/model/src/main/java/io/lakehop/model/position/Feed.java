package io.lakehop.model.position;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakehop.model.schema.Mode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The range of records in a topic from which a lake table is built.
 *
 * @param generation changes when the records from {@code firstOffsets} on do not continue the
 *     earlier ones, so that a reader must build its table again
 * @param schemaVersion the latest version; older records may have earlier ones
 * @param firstOffsets per partition, where this generation begins
 * @param endOffsets per partition, the offset after the last committed record
 * @param draft whether {@code firstOffsets} may still advance, so that no reader may start yet
 * @param loaded whether every row of the table has been sent in this generation
 * @param backfill the latest backfill in this generation, if there was one
 * @param startedAt the commit time at which this generation began, in epoch microseconds; 0 if
 *     unknown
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
    @Nullable Backfill backfill,
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long startedAt)
    implements Input {

  /**
   * Whether both feeds have the same generation and schema version, and so fit the same lake table.
   */
  public boolean hasShapeOf(Feed other) {
    return generation.equals(other.generation) && schemaVersion == other.schemaVersion;
  }

  @Override
  public String inputName() {
    return topic;
  }

  @Override
  public String inputId() {
    return topicId;
  }

  /** Whether the feed is of several topics, whose pattern then stands in place of a name. */
  @JsonIgnore
  public boolean hasSeveralTopics() {
    return topic.startsWith("/");
  }

  public Feed inVersion(int version) {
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
        backfill,
        startedAt);
  }

  @JsonIgnore
  public boolean isBackfilling() {
    return backfill != null && !backfill.done();
  }

  public Feed endingAt(List<Long> offsets) {
    return with(generation, firstOffsets, offsets, draft);
  }

  public Feed startingAt(List<Long> offsets, boolean asDraft) {
    return with(generation, offsets, endOffsets, asDraft);
  }

  public Feed withGeneration(String other) {
    return with(other, firstOffsets, endOffsets, draft);
  }

  private Feed with(String id, List<Long> first, List<Long> ends, boolean asDraft) {
    return new Feed(
        topic, topicId, id, mode, schemaVersion, first, ends, asDraft, loaded, backfill, startedAt);
  }

  /** How many offsets a reader at the given offsets has left to read. */
  public long remainingAfter(List<Long> offsets) {
    return Offsets.between(offsets, endOffsets);
  }
}
