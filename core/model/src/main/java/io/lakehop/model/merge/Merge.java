package io.lakehop.model.merge;

import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.MergedTable;
import io.lakehop.model.state.Shard;
import io.lakehop.model.state.TableState;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A merged table, as the control topic has it.
 *
 * @param versions a mirror's schema versions. A changelog has one for each list of columns that any
 *     shard has had
 * @param shards in the order of their slots
 */
public record Merge(MergedTable head, List<TableSchema> versions, List<Shard> shards)
    implements Serializable {

  public TableSchema schema() {
    return versions.get(versions.size() - 1);
  }

  /** The latest input of each table. */
  public Map<TableName, Shard> byTable() {
    Map<TableName, Shard> latest = new HashMap<>();
    shards.forEach(shard -> latest.put(shard.table(), shard));
    return latest;
  }

  /** The partition that each offset is of, for the shards that pass a test. An epoch has none. */
  public <P> Map<Integer, P> partitions(
      Predicate<Shard> isWanted, BiFunction<String, Integer, P> partition) {
    Map<Integer, P> all = new HashMap<>();
    for (Shard shard : shards) {
      for (int number = 0; number < shard.firstOffsets().size() && isWanted.test(shard); number++) {
        all.put(shard.slot() + 1 + number, partition.apply(shard.topic(), number));
      }
    }
    return all;
  }

  /** The index of the shard that an offset belongs to. */
  public int indexAt(int offset) {
    int low = 0;
    for (int high = shards.size() - 1; low < high; ) {
      int middle = (low + high + 1) >>> 1;
      if (shards.get(middle).slot() <= offset) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  public Shard shardAt(int offset) {
    return shards.get(indexAt(offset));
  }

  /**
   * The merged table's state when its shards have these. It is live only if every shard is retired,
   * or is live and was taken up.
   *
   * @param held the end offsets for shards that can't be read now. Without them, those end at 0
   */
  public TableState state(long revision, Map<TableName, TableState> states, List<Long> held) {
    List<Long> first = new ArrayList<>();
    List<Long> ends = new ArrayList<>();
    Set<TableName> read = new HashSet<>();
    for (Shard shard : shards) {
      TableState state = states.get(shard.table());
      Feed feed = state == null ? null : state.feed();
      first.add(0L);
      first.addAll(shard.firstOffsets());
      if (feed != null && shard.reads(feed)) {
        read.add(shard.table());
        ends.add(shard.epoch());
        ends.addAll(feed.endOffsets());
      } else {
        ends.add(shard.isErased() ? shard.epoch() : Offsets.of(held, shard.slot()));
        IntStream.range(ends.size(), shard.nextSlot())
            .forEach(at -> ends.add(Offsets.of(held, at)));
      }
    }
    boolean isLoaded =
        states.values().stream().allMatch(state -> isLoaded(state, read.contains(state.table())));
    boolean isLive =
        states.values().stream()
            .allMatch(
                state ->
                    state.phase() == TableState.Phase.RETIRED
                        || (state.phase() == TableState.Phase.LIVE
                            && read.contains(state.table())));
    Feed feed =
        new Feed(
            "/" + head.table() + "/",
            head.id(),
            head.generation(),
            head.mode(),
            schema().version(),
            List.copyOf(first),
            List.copyOf(ends),
            false,
            isLoaded,
            null,
            0,
            new Feed.Inputs(revision, shards.stream().map(Shard::slot).toList()));
    TableState.Phase phase =
        isLive
            ? TableState.Phase.LIVE
            : isLoaded ? TableState.Phase.STALE : TableState.Phase.LOADING;
    return TableState.of(head.table(), phase, feed);
  }

  /** A shard that is blocked may stay so, and must not keep the others from being shown. */
  private static boolean isLoaded(TableState state, boolean isRead) {
    Feed feed = state.feed();
    return feed == null
        || !state.phase().isFlowing()
        || (feed.loaded() && (isRead || !feed.isBackfilling()));
  }
}
