package io.lakehop.sql.topic;

import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.lake.decode.ChangelogColumns;
import io.lakehop.lake.decode.ChangelogDecoder;
import io.lakehop.lake.decode.RowDecoder;
import io.lakehop.lake.decode.StreamDecoder;
import io.lakehop.lake.decode.StreamShape;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.sql.changelog.FlinkRows;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.StructProjection;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns a changelog's or a stream's record into a row with hop 2's own decoders, since no Flink
 * format knows their headers or their spellings. A record that hop 2 would make a dead letter is
 * left out.
 */
final class AppendDeserializer implements KafkaRecordDeserializationSchema<RowData> {
  private static final long serialVersionUID = 1L;

  private final TopicSchemas schemas;
  private final @Nullable StreamConfig stream;
  private final int plannedVersion;
  private final @Nullable RegistryConfig registry;
  private final Types.StructType columns;
  private transient @Nullable Reader reader;

  /**
   * Decodes the schema versions up to one into {@code row}, of which {@code wanted} shows the
   * query's columns.
   */
  private record Reader(int version, RowDecoder decoder, GenericRecord row, StructLike wanted) {}

  AppendDeserializer(Config config, TopicTable table, List<Types.NestedField> columns) {
    this.schemas = new TopicSchemas(config, table);
    this.stream = config.stream(table.name()).orElse(null);
    this.registry = config.registry();
    this.plannedVersion = table.schema().version();
    this.columns = Types.StructType.of(columns);
  }

  @Override
  public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<RowData> output)
      throws IOException {
    TopicRecord content =
        stream == null
            ? TopicRecord.of(record, true)
            : TopicRecord.ofStream(record, TopicRecord.needsEnvelope(stream));
    if (reader == null || content.schemaVersion() > reader.version) {
      reader = reader(Math.max(plannedVersion, content.schemaVersion()), record);
    }
    Reader own = reader;
    try {
      own.decoder.decode(
          content,
          own.row,
          refill -> {
            own.row.setField(AddedColumns.PARTITION, record.partition());
            own.row.setField(AddedColumns.OFFSET, record.offset());
            output.collect(FlinkRows.of(own.wanted, columns.fields()));
          });
    } catch (BadRecord e) {
      if (stream == null || stream.onError() != StreamConfig.OnError.DEAD_LETTER) {
        throw TopicSchemas.unreadable(record, e.reason());
      }
    }
  }

  private Reader reader(int version, ConsumerRecord<byte[], byte[]> record) {
    List<TableSchema> versions = stream == null ? schemas.upTo(version, record) : List.of();
    Schema all =
        new Schema(
            TopicTable.fieldsOf(
                stream == null
                    ? new ChangelogColumns(versions).schema()
                    : StreamShape.declared(stream).schema(stream)));
    GenericRecord row = GenericRecord.create(all);
    // A changelog's columns keep their names as it grows, but not their ids.
    Schema wanted =
        new Schema(
            columns.fields().stream().map(column -> all.asStruct().field(column.name())).toList());
    return new Reader(
        version,
        stream == null
            ? new ChangelogDecoder(versions, all)
            : new StreamDecoder(stream, StreamShape.declared(stream), registry, all),
        row,
        StructProjection.create(all, wanted).wrap(row));
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return FlinkRows.typeInfo(columns.fields());
  }
}
