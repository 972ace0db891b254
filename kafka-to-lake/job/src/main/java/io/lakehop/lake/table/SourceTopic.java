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
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import java.io.Serializable;
import java.util.List;

/** The topic that a table's rows are made from, with the columns that its records have. */
public sealed interface SourceTopic extends Serializable {
  TableName table();

  Feed feed();

  /** The columns of its lake table, and the key by which a row replaces another. */
  TableSchema lakeSchema();

  SourceTopic withFeed(Feed other);

  /** The versions that its lake table's columns may still be of. */
  default List<TableSchema> earlier() {
    return List.of();
  }

  /** The topic of a MySQL table in mirror mode. */
  record Mirror(TableSchema schema, List<TableSchema> earlier, Feed feed) implements SourceTopic {
    @Override
    public TableName table() {
      return schema.table();
    }

    @Override
    public TableSchema lakeSchema() {
      return schema;
    }

    @Override
    public SourceTopic withFeed(Feed other) {
      return new Mirror(schema, earlier, other);
    }
  }

  /**
   * The topic of a MySQL table in changelog mode, with every version of the table, oldest first.
   */
  record Changelog(List<TableSchema> versions, Feed feed) implements SourceTopic {
    @Override
    public TableName table() {
      return versions.get(0).table();
    }

    @Override
    public TableSchema lakeSchema() {
      return new ChangelogColumns(versions).schema();
    }

    @Override
    public SourceTopic withFeed(Feed other) {
      return new Changelog(versions, other);
    }
  }

  /** A topic that others write. Its id is its generation. */
  record Events(StreamConfig stream, Feed feed) implements SourceTopic {
    public static Events of(StreamConfig stream, TopicRange range) {
      return new Events(
          stream,
          new Feed(
              range.topic(),
              range.id(),
              range.id(),
              Mode.STREAM,
              1,
              range.oldest(),
              range.ends(),
              false,
              true,
              null));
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

  /** A MySQL table, as hop 1 has described it. */
  static SourceTopic of(ControlLog log, TableName table, Feed feed) {
    List<TableSchema> versions =
        log.schemas(table).stream()
            .filter(version -> version.version() <= feed.schemaVersion())
            .toList();
    return feed.mode() == Mode.MIRROR
        ? new Mirror(
            log.schema(table, feed.schemaVersion()),
            List.copyOf(versions.subList(0, versions.size() - 1)),
            feed)
        : new Changelog(versions, feed);
  }

  /** A MySQL table as it would be if it were sent now, for a look at its lake tables. */
  static SourceTopic unsent(TableSchema now, List<TableSchema> versions, Mode mode) {
    TableSchema last = versions.isEmpty() ? now : versions.get(versions.size() - 1);
    // Its columns get the ids that they had by name, by which former names are followed.
    int unused =
        versions.stream()
            .flatMap(each -> each.columns().stream())
            .mapToInt(Column::id)
            .max()
            .orElse(0);
    TableSchema schema =
        now.with(
            last.version(),
            now.columns().stream()
                .map(
                    column ->
                        column.withId(
                            last.column(column.name())
                                .map(Column::id)
                                .orElse(unused + column.id())))
                .toList());
    Feed none =
        new Feed("", "", "", mode, schema.version(), List.of(), List.of(), true, false, null);
    return mode == Mode.MIRROR
        ? new Mirror(schema, versions, none)
        : new Changelog(List.of(schema), none);
  }

  default TableOptions options(Config config) {
    return this instanceof Events events ? events.stream().options() : config.optionsFor(table());
  }
}
