package io.lakehop.model.position;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonInclude;
import io.lakehop.model.schema.Mode;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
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
 * @param inputs null unless the feed is a merged table's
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
    @JsonInclude(JsonInclude.Include.NON_DEFAULT) long startedAt,
    @Nullable Inputs inputs)
    implements Input {

  /**
   * The layout of a merged table's offsets. Each shard has its epoch there, followed by an offset
   * for each of its partitions.
   *
   * @param revision changes whenever a shard must be read in another way
   * @param epochs the index of each shard's epoch
   */
  public record Inputs(long revision, List<Integer> epochs) implements Serializable {}

  /** A shard that the table has in an earlier epoch, or not at all, is read from its start. */
  @Override
  public List<Long> resumedAt(List<Long> stored) {
    if (inputs == null) {
      return stored;
    }
    List<Long> offsets = new ArrayList<>(Offsets.padded(stored, endOffsets.size()));
    for (int shard = 0; shard < inputs.epochs.size(); shard++) {
      int epoch = inputs.epochs.get(shard);
      int end = shard + 1 < inputs.epochs.size() ? inputs.epochs.get(shard + 1) : endOffsets.size();
      for (int at = epoch + 1; at < end && offsets.get(epoch) < endOffsets.get(epoch); at++) {
        offsets.set(at, firstOffsets.get(at));
      }
    }
    return List.copyOf(offsets);
  }

  /** Whether a table at these offsets has records from after the feed's ends. */
  public boolean endsBefore(List<Long> offsets) {
    return inputs == null
        ? Offsets.between(endOffsets, offsets) > 0
        : IntStream.range(0, endOffsets.size())
            .anyMatch(at -> endOffsets.get(at) > 0 && endOffsets.get(at) < Offsets.of(offsets, at));
  }

  /**
   * Whether both feeds have the same generation and schema version, and so fit the same lake table.
   */
  public boolean hasShapeOf(Feed other) {
    return generation.equals(other.generation)
        && schemaVersion == other.schemaVersion
        && (inputs == null || other.inputs == null || inputs.revision == other.inputs.revision);
  }

  @Override
  public String inputName() {
    return topic;
  }

  @Override
  public String inputId() {
    return topicId;
  }

  /**
   * Whether the feed is of several topics, which then has a description between slashes in place of
   * a name.
   */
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
        startedAt,
        inputs);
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
        topic,
        topicId,
        id,
        mode,
        schemaVersion,
        first,
        ends,
        asDraft,
        loaded,
        backfill,
        startedAt,
        inputs);
  }

  /** How many offsets a reader at the given offsets has left to read. */
  public long remainingAfter(List<Long> offsets) {
    return Offsets.between(offsets, endOffsets);
  }
}
