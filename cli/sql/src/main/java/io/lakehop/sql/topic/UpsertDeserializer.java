package io.lakehop.sql.topic;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.primitives.Ints;
import io.lakehop.flink.Jobs;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.config.Config;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.sql.changelog.FlinkRows;
import io.lakehop.sql.check.SqlErrors;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.formats.common.TimestampFormat;
import org.apache.flink.formats.json.JsonParserRowDataDeserializationSchema;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.util.Collector;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Turns a mirror's record into an {@link Upsert} with flink-json. Each schema version has its own
 * reader, so a column is followed through renames and wider types.
 */
final class UpsertDeserializer implements KafkaRecordDeserializationSchema<RowData> {
  private static final long serialVersionUID = 1L;

  private final TopicSchemas schemas;
  private final TableSchema planned;
  private final Types.StructType columns;
  private transient @Nullable Map<Integer, Reader> readers;

  /**
   * {@code targets} has, for each field that the JSON gives, its position among the query's
   * columns.
   */
  private record Reader(DeserializationSchema<RowData> json, int[] targets) {}

  UpsertDeserializer(Config config, TopicTable table, List<Types.NestedField> columns) {
    this.schemas = new TopicSchemas(config, table);
    this.planned = table.schema();
    this.columns = Types.StructType.of(columns);
  }

  @Override
  public void open(DeserializationSchema.InitializationContext context) {
    readers = new HashMap<>();
  }

  @Override
  public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<RowData> output)
      throws IOException {
    int version = RowHeaders.schemaVersion(record.headers());
    if (record.key() == null || version < 0) {
      throw TopicSchemas.unreadable(record, "Lakehop did not write it");
    }
    output.collect(
        Upsert.of(
            record,
            record.value() == null
                ? null
                : row(
                    record,
                    requireNonNull(readers)
                        .computeIfAbsent(version, unseen -> reader(unseen, record)))));
  }

  private RowData row(ConsumerRecord<byte[], byte[]> record, Reader reader) {
    GenericRowData row = new GenericRowData(columns.fields().size());
    if (reader.targets.length > 0) {
      GenericRowData fields;
      try {
        fields = (GenericRowData) reader.json.deserialize(record.value());
      } catch (IOException quotesTheRecord) {
        throw TopicSchemas.unreadable(record, "flink-json refuses it");
      }
      for (int i = 0; i < reader.targets.length; i++) {
        Object value = fields.getField(i);
        boolean widens =
            value instanceof Float
                && columns.fields().get(reader.targets[i]).type().equals(Types.DoubleType.get());
        row.setField(reader.targets[i], widens ? (Object) ((Float) value).doubleValue() : value);
      }
    }
    return row;
  }

  private Reader reader(int number, ConsumerRecord<byte[], byte[]> record) {
    TableSchema version = Iterables.getLast(schemas.upTo(number, record));
    if (number > planned.version()
        && !Upsert.spellingOfKey(version).equals(Upsert.spellingOfKey(planned))) {
      throw Jobs.failure(
          SqlErrors.badQuery(
              "The key of %s changed while the query ran. Run it again."
                  .formatted(planned.table())));
    }
    List<Types.NestedField> fields = new ArrayList<>();
    List<Integer> targets = new ArrayList<>();
    for (int i = 0; i < columns.fields().size(); i++) {
      Column wanted = planned.column(columns.fields().get(i).fieldId()).orElseThrow();
      Column sent = version.column(wanted.id()).orElse(null);
      if (sent == null ? number > planned.version() : !sent.type().widensTo(wanted.type())) {
        throw Jobs.failure(
            SqlErrors.badQuery(
                "Column %s of %s was dropped or changed its type while the query ran. Run it again."
                    .formatted(wanted.name(), planned.table())));
      }
      if (sent != null) {
        // A float's digits, read as a double, would not be the float's value.
        ValueType type = sent.type().kind() == ValueType.Kind.FLOAT ? sent.type() : wanted.type();
        fields.add(Types.NestedField.optional(sent.id(), sent.name(), TableLayout.typeOf(type)));
        targets.add(i);
      }
    }
    JsonParserRowDataDeserializationSchema json =
        new JsonParserRowDataDeserializationSchema(
            FlinkRows.type(fields), FlinkRows.typeInfo(fields), false, false, TimestampFormat.SQL);
    try {
      json.open(null);
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
    return new Reader(json, Ints.toArray(targets));
  }

  @Override
  public TypeInformation<RowData> getProducedType() {
    return Upsert.typeInfo(columns.fields());
  }
}
