package io.lakehop.model.state;

import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.List;
import java.util.Map;

/**
 * One input of a {@link MergedTable}: a MySQL table's topic, in the generation and schema version
 * that the merged table has taken up.
 *
 * @param mergeId the {@link MergedTable#id}
 * @param slot the index of its epoch among the merged table's offsets. Its partitions come next
 * @param epoch grows when its rows in the lake must be replaced, from {@code firstOffsets} on
 * @param columns for a mirror, the merged table's column id for each of its own
 * @param isErased whether its rows are to be deleted, and nothing read in their place
 */
public record Shard(
    TableName table,
    TableName into,
    String mergeId,
    int slot,
    long epoch,
    String topic,
    String topicId,
    String generation,
    int version,
    List<Long> firstOffsets,
    Map<Integer, Integer> columns,
    boolean isErased)
    implements ControlRecord, Serializable {

  /** The slot after its partitions. */
  public int nextSlot() {
    return slot + 1 + firstOffsets.size();
  }

  /**
   * Whether the feed's records can be applied. Rows are replaced only once all new ones are there.
   */
  public boolean reads(Feed feed) {
    return !isErased
        && !feed.draft()
        && feed.generation().equals(generation)
        && feed.schemaVersion() == version
        && (epoch == 1 || feed.loaded());
  }

  public Shard erased() {
    return new Shard(
        table,
        into,
        mergeId,
        slot,
        epoch + 1,
        topic,
        topicId,
        generation,
        version,
        firstOffsets,
        columns,
        true);
  }
}
