package io.lakehop.lake.table;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.decode.ChangelogColumns;
import io.lakehop.lake.decode.StreamDecoder;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.TableOptions;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import java.io.Serializable;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/** The topic that a table's rows are made from, with the columns that its records have. */
public sealed interface SourceTopic extends Serializable {
  TableName table();

  Feed feed();

  /** The lake table's columns, and the key by which a row replaces another. */
  TableSchema lakeSchema();

  SourceTopic withFeed(Feed other);

  /** A mirror's earlier schema versions, which its records and its lake table may still have. */
  default List<TableSchema> earlier() {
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

  /** A stream: a topic that others write. The topic's id serves as the generation. */
  record Events(StreamConfig stream, Feed feed) implements SourceTopic {
    public static Events of(StreamConfig stream, TopicRange range) {
      String id = range.id();
      List<Long> first = range.oldest();
      Feed feed =
          new Feed(
              range.topic(), id, id, Mode.STREAM, 1, first, range.ends(), false, true, null, 0);
      return new Events(stream, feed);
    }

    @Override
    public TableName table() {
      return stream.table();
    }

    @Override
    public TableSchema lakeSchema() {
      return StreamDecoder.schemaOf(stream);
    }

    @Override
    public SourceTopic withFeed(Feed other) {
      return new Events(stream, other);
    }
  }

  /** The topic of a MySQL table, as hop 1 has described it on the control topic. */
  static SourceTopic of(ControlLog log, TableName table, Feed feed) {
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
        new Feed("", "", "", mode, schema.version(), List.of(), List.of(), true, false, null, 0);
    return Captured.of(mode == Mode.MIRROR ? versions.stream() : Stream.empty(), schema, none);
  }

  default TableOptions options(Config config) {
    return this instanceof Events events ? events.stream().options() : config.optionsFor(table());
  }
}
