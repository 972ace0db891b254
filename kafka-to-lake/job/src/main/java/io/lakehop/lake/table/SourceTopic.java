package io.lakehop.lake.table;

import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.StreamPartitions;
import io.lakehop.kafka.topic.StreamRanges;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.decode.ChangelogColumns;
import io.lakehop.lake.decode.StreamShape;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamSource;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** The topic that a table's rows are made from, with the columns that its records have. */
public sealed interface SourceTopic extends Serializable
    permits SourceTopic.Captured, SourceTopic.Events, MergedTopics {
  TableName table();

  Feed feed();

  /** The lake table's columns, and the key by which a row replaces another. */
  TableSchema lakeSchema();

  SourceTopic withFeed(Feed other);

  /** A mirror's earlier schema versions, which its records and its lake table may still have. */
  default List<TableSchema> earlier() {
    if (this instanceof Events events) {
      return events.before == null ? List.of() : List.of(events.before.schema(events.stream));
    }
    return this instanceof Captured table && feed().mode() == Mode.MIRROR
        ? List.copyOf(table.versions.subList(0, table.versions.size() - 1))
        : List.of();
  }

  /** The topic of a MySQL mirror or changelog, with the table's schema versions, oldest first. */
  record Captured(List<TableSchema> versions, Feed feed) implements SourceTopic {
    private static Captured of(Stream<TableSchema> earlier, TableSchema latest, Feed feed) {
      return new Captured(Stream.concat(earlier, Stream.of(latest)).toList(), feed);
    }

    /** The topic as it was at a cut, whose schema version must be among these. */
    public Captured asOf(Feed earlier) {
      return new Captured(
          versions.stream().filter(each -> each.version() <= earlier.schemaVersion()).toList(),
          earlier);
    }

    /** Whether a schema version excludes and masks the same columns as the latest does. */
    public boolean concealsAsIn(int version) {
      TableSchema now = latest();
      return versions.stream()
          .anyMatch(
              then ->
                  then.version() == version
                      && then.concealed().equals(now.concealed())
                      && Objects.equals(then.hashKeyId(), now.hashKeyId())
                      && masks(then).equals(masks(now)));
    }

    private static List<Mask> masks(TableSchema schema) {
      return schema.columns().stream().map(Column::mask).filter(Objects::nonNull).toList();
    }

    @Override
    public TableName table() {
      return latest().table();
    }

    private TableSchema latest() {
      return versions.get(versions.size() - 1);
    }

    @Override
    public TableSchema lakeSchema() {
      return feed.mode() == Mode.MIRROR ? latest() : new ChangelogColumns(versions).schema();
    }

    @Override
    public SourceTopic withFeed(Feed other) {
      return new Captured(versions, other);
    }
  }

  /**
   * A stream: topics that others write. The first topic's id serves as the generation.
   *
   * @param shape only the config's, until {@link StreamShapes} has looked
   * @param before a mirror's shape that its table still has, if that is another
   * @param mayLackValues whether compaction, or the deletion of a topic, may have removed records
   *     with values that the table still has
   */
  record Events(
      StreamConfig stream,
      Feed feed,
      StreamShape shape,
      @Nullable StreamShape before,
      boolean mayLackValues)
      implements SourceTopic {
    public static Events of(StreamConfig stream, TopicRange range) {
      String id = range.id();
      StreamSource source = stream.source();
      List<Long> first =
          source != null && source.partitions().get(0).topicId().equals(id)
              ? Offsets.furthest(range.oldest(), source.firstOffsets())
              : range.oldest();
      Feed feed =
          new Feed(
              range.topic(),
              id,
              id,
              stream.landing().mode(),
              1,
              first,
              range.ends(),
              false,
              true,
              null,
              0,
              null);
      return new Events(stream, feed, StreamShape.declared(stream), null, false);
    }

    /** A stream whose topic does not exist yet, for checking its settings. */
    public static SourceTopic unread(StreamConfig stream) {
      SourceTopic source = of(stream, new TopicRange(stream.topic(), "", List.of(), List.of()));
      return source.withFeed(source.feed().startingAt(List.of(), true));
    }

    Events shapedAs(StreamShape next, @Nullable StreamShape stored, boolean lacksValues) {
      return new Events(stream, feed.inVersion(next.version()), next, stored, lacksValues);
    }

    @Override
    public TableName table() {
      return stream.table();
    }

    @Override
    public TableSchema lakeSchema() {
      return shape.schema(stream).after(earlier(), name -> name);
    }

    @Override
    public SourceTopic withFeed(Feed other) {
      return new Events(stream, other, shape, before, mayLackValues);
    }

    @Override
    public TableOptions options(Config config) {
      TableOptions options =
          stream.isSurveyed()
              ? stream.options().withProperty(StreamShape.PROPERTY, shape.text())
              : stream.options();
      if (stream.format().isCdc() && stream.source() != null) {
        options =
            options.withProperty(StreamShapes.SOURCE_TABLE, StreamShapes.sourceTableOf(stream));
      }
      if (mayLackValues) {
        options = options.withProperty(LakeProperties.MAY_OUTLAST_TOPIC, "true");
      }
      return stream.isPattern()
          ? options.withProperty(StreamShapes.PARTITIONS, StreamShapes.partitionsOf(stream))
          : options;
    }

    @Override
    public IntFunction<TopicPartition> partitions() {
      return StreamPartitions.of(stream);
    }

    @Override
    public Optional<TopicRange> range(KafkaClients clients, Admin admin) {
      return StreamRanges.now(clients, admin)
          .of(stream)
          .filter(range -> range.id().equals(feed.topicId()));
    }
  }

  /** The partition that each of its offsets is of. */
  default IntFunction<TopicPartition> partitions() {
    return StreamPartitions.of(feed().topic());
  }

  /** The partitions that are read, by the index of their offset. */
  default Map<Integer, TopicPartition> openPartitions() {
    IntFunction<TopicPartition> partitions = partitions();
    return IntStream.range(0, feed().endOffsets().size())
        .filter(number -> !isGone(number))
        .boxed()
        .collect(Collectors.toMap(number -> number, partitions::apply));
  }

  /** Whether the topic of one of its offsets was deleted, so that nothing is left to read there. */
  default boolean isGone(int number) {
    return this instanceof Events events && StreamPartitions.isGone(events.stream, number);
  }

  /** Says which record of the table's topics is meant, as the start of a sentence. */
  default String placeOf(int partition, long offset) {
    TopicPartition real = partitions().apply(partition);
    return "Offset %d of partition %d in topic %s"
        .formatted(offset, real.partition(), real.topic());
  }

  /** Its offset range now. Empty if its topic was deleted or created again. */
  default Optional<TopicRange> range(KafkaClients clients, Admin admin) {
    return TopicRange.of(clients, admin, feed());
  }

  /**
   * The topic of a MySQL table, or those of a merged table, as the control topic describes them.
   */
  static SourceTopic of(ControlLog log, TableName table, Feed feed) {
    if (table.isMerged()) {
      return MergedTopics.of(log, log.merges().of(table).orElseThrow(), feed);
    }
    return Captured.of(
        log.schemas(table).stream().filter(each -> each.version() < feed.schemaVersion()),
        log.schema(table, feed.schemaVersion()),
        feed);
  }

  /** The topic that a MySQL table would have if hop 1 sent it now, for inspecting lake tables. */
  static SourceTopic unsent(TableSchema now, List<TableSchema> versions, Mode mode) {
    // It keeps the last version's number, since no lake table can have a later one yet.
    int version = versions.isEmpty() ? now.version() : versions.get(versions.size() - 1).version();
    TableSchema schema = now.with(version, now.after(versions, name -> name).columns());
    Feed none =
        new Feed(
            "", "", "", mode, schema.version(), List.of(), List.of(), true, false, null, 0, null);
    return Captured.of(mode == Mode.MIRROR ? versions.stream() : Stream.empty(), schema, none);
  }

  default TableOptions options(Config config) {
    return config.optionsFor(table());
  }
}
