package io.lakehop.lake.table;

import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.decode.ChangelogColumns;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamSource;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.merge.ChangelogLayouts;
import io.lakehop.model.merge.Merge;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.Shard;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;

/**
 * The topics of a merged table's shards.
 *
 * @param layouts for each shard, by its schema versions, the columns of its records under the
 *     merged table's ids and types. Shards that are alike share one map
 * @param outlastsTopics whether the table has rows of a shard that was removed
 */
public record MergedTopics(
    Merge merge, Feed feed, List<Map<Integer, TableSchema>> layouts, boolean outlastsTopics)
    implements SourceTopic {
  private static final int NO_COLUMN = -1;

  public static MergedTopics of(ControlState log, Merge merge, Feed feed) {
    Map<Map<Integer, TableSchema>, Map<Integer, TableSchema>> alike = new HashMap<>();
    List<Map<Integer, TableSchema>> layouts = new ArrayList<>();
    for (Shard shard : merge.shards()) {
      Map<Integer, TableSchema> own = new HashMap<>();
      for (TableSchema version : log.schemas(shard.table())) {
        if (version.version() <= shard.version()) {
          (merge.head().mode() == Mode.MIRROR
                  ? Optional.of(inMirror(merge.schema(), shard, version))
                  : ChangelogLayouts.of(merge.versions(), version))
              .ifPresent(layout -> own.put(version.version(), layout));
        }
      }
      layouts.add(alike.computeIfAbsent(own, same -> same));
    }
    return new MergedTopics(
        merge,
        feed,
        List.copyOf(layouts),
        merge.shards().stream()
            .anyMatch(shard -> !shard.isErased() && log.table(shard.table()).isEmpty()));
  }

  /** A retired shard may have in clear what the others have masked since. That is left out. */
  private static TableSchema inMirror(TableSchema merged, Shard shard, TableSchema own) {
    List<Column> columns =
        own.columns().stream()
            .map(
                column ->
                    merged
                        .column(shard.columns().getOrDefault(column.id(), NO_COLUMN))
                        .filter(
                            theirs ->
                                theirs.type().holds(column.type())
                                    && (theirs.mask() == null
                                        || (column.mask() != null
                                            && column.mask().compareTo(theirs.mask()) >= 0)))
                        .map(
                            theirs -> column.with(column.name(), theirs.type()).withId(theirs.id()))
                        .orElse(column.withId(NO_COLUMN)))
            .toList();
    return new TableSchema(merged.table(), own.version(), columns, own.key(), 0);
  }

  @Override
  public TableName table() {
    return merge.head().table();
  }

  public ChangelogColumns changelogColumns() {
    return new ChangelogColumns(merge.versions(), merge.head().originColumns());
  }

  @Override
  public TableSchema lakeSchema() {
    return feed.mode() == Mode.MIRROR ? merge.schema() : changelogColumns().schema();
  }

  @Override
  public List<TableSchema> earlier() {
    return feed.mode() == Mode.MIRROR
        ? List.copyOf(merge.versions().subList(0, merge.versions().size() - 1))
        : List.of();
  }

  @Override
  public SourceTopic withFeed(Feed other) {
    return new MergedTopics(merge, other, layouts, outlastsTopics);
  }

  @Override
  public TableOptions options(Config config) {
    TableOptions options = config.optionsFor(table());
    return outlastsTopics
        ? options.withProperty(LakeProperties.MAY_OUTLAST_TOPIC, "true")
        : options;
  }

  @Override
  public IntFunction<TopicPartition> partitions() {
    return number -> {
      Shard shard = merge.shardAt(number);
      return new TopicPartition(shard.topic(), number - shard.slot() - 1);
    };
  }

  /** An epoch has no partition, and a shard that the feed does not read has none that is open. */
  @Override
  public boolean isGone(int number) {
    Shard shard = merge.shardAt(number);
    return number == shard.slot() || shard.isErased() || feed.endOffsets().get(shard.slot()) == 0;
  }

  @Override
  public Optional<TopicRange> range(KafkaClients clients, Admin admin) {
    SortedMap<Integer, TopicPartition> open = new TreeMap<>(openPartitions());
    if (!hasTopics(open.keySet(), clients, admin)) {
      return Optional.empty();
    }
    Function<OffsetSpec, Iterator<Long>> listed =
        spec ->
            clients
                .offsets(admin, List.copyOf(open.values()), spec, IsolationLevel.READ_COMMITTED)
                .iterator();
    Iterator<Long> oldest = listed.apply(OffsetSpec.earliest());
    Iterator<Long> ends = listed.apply(OffsetSpec.latest());
    List<Integer> all = IntStream.range(0, feed.endOffsets().size()).boxed().toList();
    return Optional.of(
        new TopicRange(
            feed.topic(),
            feed.topicId(),
            all.stream().map(at -> open.containsKey(at) ? oldest.next() : (Long) 0L).toList(),
            all.stream()
                .map(at -> open.containsKey(at) ? ends.next() : feed.endOffsets().get(at))
                .toList(),
            all.stream()
                .map(
                    at ->
                        new StreamSource.Partition(
                            merge.shardAt(at).topic(),
                            merge.shardAt(at).topicId(),
                            partitions().apply(at).partition(),
                            !open.containsKey(at)))
                .toList()));
  }

  /** Whether the topics of these offsets exist, and have not been made again. */
  public boolean hasTopics(Collection<Integer> offsets, KafkaClients clients, Admin admin) {
    Set<String> ids = clients.allTopicIds(admin);
    return offsets.stream().allMatch(at -> isGone(at) || ids.contains(merge.shardAt(at).topicId()));
  }
}
