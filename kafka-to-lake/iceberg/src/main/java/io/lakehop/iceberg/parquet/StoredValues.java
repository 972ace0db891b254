package io.lakehop.iceberg.parquet;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnReader;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Reads a flat parquet column's values as Iceberg's internal values. */
public final class StoredValues {
  private StoredValues() {}

  /** The reader's current value. The file may have a narrower type, or Hive's encoding of it. */
  public static @Nullable Object read(Type type, ColumnReader in) {
    if (isNull(in)) {
      return null;
    }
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
