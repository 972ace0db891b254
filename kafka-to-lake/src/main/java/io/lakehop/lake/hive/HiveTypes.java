package io.lakehop.lake.hive;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnReader;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.RecordConsumer;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.DecimalUtil;
import org.jspecify.annotations.Nullable;

/**
 * Values as Hive lays them out in parquet, which every version of it reads: a timestamp is an
 * INT96, and a decimal has a fixed length.
 */
final class HiveTypes {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;

  private HiveTypes() {}

  static PrimitiveType parquetType(HiveColumn column) {
    return switch (column.type().typeId()) {
      case BOOLEAN -> optional(column, PrimitiveTypeName.BOOLEAN, 0, null);
      case INTEGER -> optional(column, PrimitiveTypeName.INT32, 0, null);
      case LONG -> optional(column, PrimitiveTypeName.INT64, 0, null);
      case FLOAT -> optional(column, PrimitiveTypeName.FLOAT, 0, null);
      case DOUBLE -> optional(column, PrimitiveTypeName.DOUBLE, 0, null);
      case DATE -> optional(column, PrimitiveTypeName.INT32, 0, LogicalTypeAnnotation.dateType());
      case TIMESTAMP -> optional(column, PrimitiveTypeName.INT96, 0, null);
      case STRING ->
          optional(column, PrimitiveTypeName.BINARY, 0, LogicalTypeAnnotation.stringType());
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) column.type();
        yield optional(
            column,
            PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY,
            TypeUtil.decimalRequiredBytes(decimal.precision()),
            LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision()));
      }
      default -> optional(column, PrimitiveTypeName.BINARY, 0, null);
    };
  }

  private static PrimitiveType optional(
      HiveColumn column,
      PrimitiveTypeName storage,
      int length,
      @Nullable LogicalTypeAnnotation meaning) {
    return org.apache.iceberg.shaded.org.apache.parquet.schema.Types.optional(storage)
        .length(length)
        .as(meaning)
        .named(column.name());
  }

  static void write(Type type, Object value, RecordConsumer out) {
    switch (type.typeId()) {
      case BOOLEAN -> out.addBoolean((Boolean) value);
      case INTEGER, DATE -> out.addInteger((Integer) value);
      case LONG -> out.addLong((Long) value);
      case FLOAT -> out.addFloat((Float) value);
      case DOUBLE -> out.addDouble((Double) value);
      case TIMESTAMP -> out.addBinary(int96((Long) value));
      case STRING -> out.addBinary(Binary.fromConstantByteArray(value.toString().getBytes(UTF_8)));
      case DECIMAL -> {
        Types.DecimalType decimal = (Types.DecimalType) type;
        byte[] bytes = new byte[TypeUtil.decimalRequiredBytes(decimal.precision())];
        out.addBinary(
            Binary.fromConstantByteArray(
                DecimalUtil.toReusedFixLengthBytes(
                    decimal.precision(), decimal.scale(), (BigDecimal) value, bytes)));
      }
      default -> out.addBinary(Binary.fromReusedByteBuffer((ByteBuffer) value));
    }
  }

  private static Binary int96(long micros) {
    return Binary.fromConstantByteArray(
        ByteBuffer.allocate(12)
            .order(ByteOrder.LITTLE_ENDIAN)
            .putLong(Math.floorMod(micros, MICROS_PER_DAY) * 1000)
            .putInt((int) Math.floorDiv(micros, MICROS_PER_DAY) + JULIAN_DAY_OF_1970)
            .array());
  }

  static Object read(Type type, ColumnReader in) {
    return switch (type.typeId()) {
      case BOOLEAN -> in.getBoolean();
      case INTEGER, DATE -> in.getInteger();
      case LONG -> in.getLong();
      case FLOAT -> in.getFloat();
      case DOUBLE -> in.getDouble();
      case TIMESTAMP -> {
        ByteBuffer bytes = in.getBinary().toByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
        yield bytes.getLong() / 1000 + (bytes.getInt() - JULIAN_DAY_OF_1970) * MICROS_PER_DAY;
      }
      case STRING -> in.getBinary().toStringUsingUTF8();
      case DECIMAL ->
          new BigDecimal(
              new BigInteger(in.getBinary().getBytes()), ((Types.DecimalType) type).scale());
      default -> ByteBuffer.wrap(in.getBinary().getBytes());
    };
  }
}
