package io.lakehop.iceberg.parquet;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.column.ParquetProperties;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.io.ColumnIOFactory;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.RecordConsumer;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type;
import org.apache.iceberg.util.DecimalUtil;
import org.jspecify.annotations.Nullable;

/** The arrays, maps and rows of one row group, which parquet's own column writers encode. */
final class NestedColumns {
  private final MessageType schema;
  private final int[] positions;
  private final ColumnWriteStore columns;
  private final RecordConsumer out;

  /** {@code positions} has each column's index in a row. */
  NestedColumns(MessageType schema, int[] positions, PageWriteStore pages, FileOptions options) {
    this.schema = schema;
    this.positions = positions;
    this.columns =
        ParquetProperties.builder()
            .withPageSize(options.pageBytes())
            .withMinRowCountForPageSizeCheck(1)
            .build()
            .newColumnWriteStore(schema, pages);
    this.out = new ColumnIOFactory().getColumnIO(schema).getRecordWriter(columns);
  }

  void write(StructLike row) {
    out.startMessage();
    for (int i = 0; i < positions.length; i++) {
      field(schema, i, row.get(positions[i], Object.class));
    }
    out.endMessage();
  }

  private void field(GroupType parent, int index, @Nullable Object value) {
    if (value == null) {
      return;
    }
    Type type = parent.getType(index);
    out.startField(type.getName(), index);
    if (type.isPrimitive()) {
      flat(type.asPrimitiveType(), value);
    } else {
      out.startGroup();
      group(type.asGroupType(), value);
      out.endGroup();
    }
    out.endField(type.getName(), index);
  }

  private void group(GroupType type, Object value) {
    if (value instanceof StructLike row) {
      IntStream.range(0, row.size()).forEach(i -> field(type, i, row.get(i, Object.class)));
      return;
    }
    Collection<?> items = value instanceof Map<?, ?> map ? map.entrySet() : (List<?>) value;
    if (items.isEmpty()) {
      return;
    }
    GroupType repeated = type.getType(0).asGroupType();
    out.startField(repeated.getName(), 0);
    for (Object item : items) {
      out.startGroup();
      if (item instanceof Map.Entry<?, ?> entry) {
        field(repeated, 0, entry.getKey());
        field(repeated, 1, entry.getValue());
      } else {
        field(repeated, 0, item);
      }
      out.endGroup();
    }
    out.endField(repeated.getName(), 0);
  }

  private void flat(PrimitiveType type, Object value) {
    switch (type.getPrimitiveTypeName()) {
      case BOOLEAN -> out.addBoolean((Boolean) value);
      case INT32 -> out.addInteger((Integer) value);
      case INT64 -> out.addLong((Long) value);
      case FLOAT -> out.addFloat((Float) value);
      case DOUBLE -> out.addDouble((Double) value);
      case INT96 ->
          out.addBinary(
              Binary.fromConstantByteArray(
                  ByteBuffer.allocate(Long.BYTES + Integer.BYTES)
                      .order(ByteOrder.LITTLE_ENDIAN)
                      .putLong(BytesChunk.nanosOfDay((Long) value))
                      .putInt(BytesChunk.julianDay((Long) value))
                      .array()));
      case FIXED_LEN_BYTE_ARRAY -> {
        var decimal = (DecimalLogicalTypeAnnotation) type.getLogicalTypeAnnotation();
        out.addBinary(
            Binary.fromConstantByteArray(
                DecimalUtil.toReusedFixLengthBytes(
                    decimal.getPrecision(),
                    decimal.getScale(),
                    (BigDecimal) value,
                    new byte[type.getTypeLength()])));
      }
      case BINARY ->
          out.addBinary(
              value instanceof ByteBuffer bytes
                  ? Binary.fromReusedByteBuffer(bytes.duplicate())
                  : Binary.fromString(value.toString()));
    }
  }

  long bytes() {
    return columns.getBufferedSize();
  }

  void finish() {
    out.flush();
    columns.close();
  }
}
