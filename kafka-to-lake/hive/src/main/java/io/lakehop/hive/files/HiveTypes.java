package io.lakehop.hive.files;

import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Values as Hive lays them out in parquet, which every version of it reads: a timestamp is an
 * INT96, and a decimal has a fixed length.
 */
final class HiveTypes {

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
}
