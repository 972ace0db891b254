package io.lakehop.iceberg.parquet;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnReader;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads a parquet column's values as Iceberg's internal values. */
public final class StoredValues {
  private StoredValues() {}

  /** The reader's current value. The file may have a narrower type, or Hive's encoding of it. */
  public static @Nullable Object read(Type type, ColumnReader in) {
    return isNull(in) ? null : present(type, in);
  }

  /**
   * Takes a row's value of a nested column from the readers of its leaves.
   *
   * @param defined the definition level at which the value is not null
   * @param repeated the repetition level of the array or map around it
   */
  public static @Nullable Object take(
      Type type, List<ColumnReader> leaves, int defined, int repeated) {
    ColumnReader first = leaves.get(0);
    int level = first.getCurrentDefinitionLevel();
    if (level < defined || type.isPrimitiveType() || (level == defined && !type.isStructType())) {
      Object value =
          level < defined
              ? null
              : type.isListType() ? List.of() : type.isMapType() ? Map.of() : present(type, first);
      leaves.forEach(ColumnReader::consume);
      return value;
    }
    if (type.isStructType()) {
      StructLike row = GenericRecord.create(type.asStructType());
      for (int i = 0, from = 0; i < row.size(); i++) {
        Type field = type.asStructType().fields().get(i).type();
        int to = from + leavesOf(field);
        row.set(i, take(field, leaves.subList(from, to), defined + 1, repeated));
        from = to;
      }
      return row;
    }
    List<@Nullable Object> items = new ArrayList<>();
    Map<@Nullable Object, @Nullable Object> entries = new LinkedHashMap<>();
    do {
      if (type.isListType()) {
        items.add(take(type.asListType().elementType(), leaves, defined + 2, repeated + 1));
      } else {
        entries.put(
            take(type.asMapType().keyType(), leaves.subList(0, 1), defined + 1, repeated + 1),
            take(
                type.asMapType().valueType(),
                leaves.subList(1, leaves.size()),
                defined + 2,
                repeated + 1));
      }
    } while (first.getCurrentRepetitionLevel() > repeated);
    return type.isListType() ? items : entries;
  }

  /** How many parquet columns a type takes. */
  private static int leavesOf(Type type) {
    return type.isPrimitiveType()
        ? 1
        : type.asNestedType().fields().stream().mapToInt(field -> leavesOf(field.type())).sum();
  }

  private static Object present(Type type, ColumnReader in) {
    PrimitiveTypeName stored = in.getDescriptor().getPrimitiveType().getPrimitiveTypeName();
    return switch (type.typeId()) {
      case BOOLEAN -> in.getBoolean();
      case INTEGER, DATE -> in.getInteger();
      case LONG -> integer(stored, in);
      case FLOAT -> in.getFloat();
      case DOUBLE -> stored == PrimitiveTypeName.FLOAT ? (double) in.getFloat() : in.getDouble();
      case TIMESTAMP ->
          stored == PrimitiveTypeName.INT96
              ? ParquetUtil.extractTimestampInt96(
                  in.getBinary().toByteBuffer().order(ByteOrder.LITTLE_ENDIAN))
              : in.getLong();
      case STRING -> in.getBinary().toStringUsingUTF8();
      case DECIMAL ->
          new BigDecimal(
              stored == PrimitiveTypeName.INT32 || stored == PrimitiveTypeName.INT64
                  ? BigInteger.valueOf(integer(stored, in))
                  : new BigInteger(in.getBinary().getBytes()),
              ((Types.DecimalType) type).scale());
      default -> ByteBuffer.wrap(in.getBinary().getBytes());
    };
  }

  static boolean isNull(ColumnReader in) {
    return in.getCurrentDefinitionLevel() < in.getDescriptor().getMaxDefinitionLevel();
  }

  private static long integer(PrimitiveTypeName stored, ColumnReader in) {
    return stored == PrimitiveTypeName.INT32 ? in.getInteger() : in.getLong();
  }
}
