package io.lakehop.sql.topic;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.lakehop.sql.changelog.FlinkRows;
import java.util.List;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.VarBinaryType;
import org.apache.iceberg.types.Types;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A mirror's record on its way to {@link LatestRows}, as a Flink row: its key, its place in the
 * topic, and the table's row or null for a tombstone.
 */
final class Upsert {
  private static final int KEY = 0;
  private static final int PARTITION = 1;
  private static final int OFFSET = 2;
  private static final int SENT_AT = 3;
  private static final int ROW = 4;

  private Upsert() {}

  static InternalTypeInfo<RowData> typeInfo(List<Types.NestedField> columns) {
    return InternalTypeInfo.ofFields(
        new VarBinaryType(VarBinaryType.MAX_LENGTH),
        new IntType(),
        new BigIntType(),
        new BigIntType(),
        FlinkRows.type(columns));
  }

  static RowData of(ConsumerRecord<byte[], byte[]> record, @Nullable RowData row) {
    return GenericRowData.of(
        record.key(), record.partition(), record.offset(), record.timestamp(), row);
  }

  /** Keys are equal if their bytes are, as in Kafka's compaction. */
  static String keyOf(RowData upsert) {
    return new String(upsert.getBinary(KEY), ISO_8859_1);
  }

  static @Nullable RowData rowOf(RowData upsert, int columns) {
    return upsert.isNullAt(ROW) ? null : upsert.getRow(ROW, columns);
  }

  /** A key changes its partition only when a table is rebuilt, long after its last record. */
  static boolean isAfter(RowData upsert, RowData other) {
    int order = upsert.getInt(PARTITION) == other.getInt(PARTITION) ? OFFSET : SENT_AT;
    return upsert.getLong(order) > other.getLong(order);
  }
}
