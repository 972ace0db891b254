package io.lakehop.sql.topic;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.lake.decode.ChangelogColumns;
import io.lakehop.lake.decode.StreamShape;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableCut;
import io.lakehop.sql.check.SqlErrors;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * A topic as a table, with the columns that its lake table has.
 *
 * @param versions a MySQL table's schemas, oldest first; none for a stream
 * @param feed null for a stream
 * @param cut the offsets of the last cut; null for a stream, and for a feed that is newer than it
 */
record TopicTable(
    TableName name,
    String topic,
    Mode mode,
    TableSchema schema,
    List<TableSchema> versions,
    @Nullable Feed feed,
    @Nullable List<Long> cut) {

  static TopicTable of(StreamConfig stream) {
    if (stream.isSurveyed()) {
      throw SqlErrors.badQuery(
          "The catalog kafka has only the streams that append one topic with fixed `columns`. Query the lake table of "
              + stream.table()
              + ".");
    }
    return new TopicTable(
        stream.table(),
        stream.topic(),
        Mode.STREAM,
        StreamShape.declared(stream).schema(stream),
        List.of(),
        null,
        null);
  }

  static TopicTable of(TableName name, Feed feed, ControlState log) {
    List<TableSchema> versions =
        log.schemas(name).stream().filter(each -> each.version() <= feed.schemaVersion()).toList();
    TableSchema schema = log.schema(name, feed.schemaVersion());
    if (feed.mode() == Mode.CHANGELOG) {
      schema = new ChangelogColumns(versions).schema();
    } else if (feed.isBackfilling()) {
      // As in the lake, a new column appears once all rows have their values.
      TableSchema whole = log.schema(name, requireNonNull(feed.backfill()).from());
      schema =
          schema.with(
              schema.version(),
              schema.columns().stream()
                  .filter(column -> whole.column(column.id()).isPresent())
                  .toList());
    }
    List<Long> cut =
        log.serverOf(name)
            .lastCut()
            .flatMap(last -> last.of(name))
            .map(TableCut::feed)
            .filter(
                then ->
                    then.hasShapeOf(feed)
                        && then.loaded() == feed.loaded()
                        && then.isBackfilling() == feed.isBackfilling())
            .map(Feed::endOffsets)
            .orElse(null);
    return new TopicTable(name, feed.topic(), feed.mode(), schema, versions, feed, cut);
  }

  List<Types.NestedField> fields() {
    return fieldsOf(schema);
  }

  /** A schema's columns under their names in the lake. Each keeps its id. */
  static List<Types.NestedField> fieldsOf(TableSchema schema) {
    AtomicInteger partIds =
        new AtomicInteger(schema.columns().stream().mapToInt(Column::id).max().orElse(0));
    return schema.columns().stream()
        .map(
            column ->
                Types.NestedField.optional(
                    column.id(),
                    TableLayout.nameOf(schema, column.name()),
                    TableLayout.typeOf(column.type(), partIds::incrementAndGet)))
        .toList();
  }

  /**
   * The offsets of the table's committed records, up to the cut if it has one. Earlier ones are of
   * a table that was since rebuilt.
   */
  TopicRange range(KafkaClients clients) {
    try (Admin admin = clients.admin()) {
      TopicRange all =
          (feed == null
                  ? TopicRange.of(clients, admin, topic)
                  : TopicRange.of(clients, admin, feed))
              .orElseThrow(
                  () ->
                      SqlErrors.badQuery(
                          "Topic %s of %s does not exist, or was made again. See `lakehop check`."
                              .formatted(topic, name)));
      if (feed == null) {
        return all;
      }
      List<Long> first = Offsets.furthest(all.oldest(), feed.firstOffsets());
      return new TopicRange(
          topic, all.id(), first, cut == null ? all.ends() : Offsets.furthest(first, cut));
    }
  }
}
