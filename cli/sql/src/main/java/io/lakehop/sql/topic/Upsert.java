package io.lakehop.sql.topic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.sql.changelog.FlinkRows;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A mirror's record on its way to {@link LatestRows}, as a Flink row: its key, its offset, and the
 * table's row or null for a tombstone.
 */
final class Upsert {
  private static final int KEY = 0;
  private static final int OFFSET = 1;
  private static final int ROW = 2;

  private Upsert() {}

  static InternalTypeInfo<RowData> typeInfo(List<Types.NestedField> columns) {
    return InternalTypeInfo.ofFields(
        new VarBinaryType(VarBinaryType.MAX_LENGTH), new BigIntType(), FlinkRows.type(columns));
  }

  static RowData of(ConsumerRecord<byte[], byte[]> record, @Nullable RowData row) {
    return GenericRowData.of(record.key(), record.offset(), row);
  }

  /** Keys are equal if their bytes are, as in Kafka's compaction. */
  static String keyOf(RowData upsert) {
    return new String(upsert.getBinary(KEY), ISO_8859_1);
  }

  /**
   * What decides the bytes of a row's key. When it changes, hop 1 removes the old records and sends
   * no tombstones for them. Keep it in step with hop 1's {@code
   * DefinitionComparison.haveSameKeyBytes}.
   */
  static String spellingOfKey(TableSchema schema) {
    return schema.keyColumns().stream()
        .map(column -> column.name() + " " + spellingOf(column, schema))
        .collect(Collectors.joining(", "));
  }

  private static String spellingOf(Column column, TableSchema schema) {
    ValueType type = column.type();
    String kind =
        switch (type.kind()) {
          case INT, LONG -> "integer";
          case TIMESTAMP, TIMESTAMPTZ, FLOAT -> column.mysqlType();
          case BOOLEAN, DOUBLE, DECIMAL, DATE, STRING, BINARY, ARRAY, MAP, ROW ->
              type.kind().name();
        };
    return kind
        + " "
        + type.scale()
        + (column.mask() == null ? "" : " " + column.mask() + " " + schema.hashKeyId());
  }

  static @Nullable RowData rowOf(RowData upsert, int columns) {
    return upsert.isNullAt(ROW) ? null : upsert.getRow(ROW, columns);
  }

  /** Compares two records of one key, which always has the same partition. */
  static boolean isAfter(RowData upsert, RowData other) {
    return upsert.getLong(OFFSET) > other.getLong(OFFSET);
  }
}
