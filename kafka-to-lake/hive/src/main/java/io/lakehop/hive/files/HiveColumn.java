package io.lakehop.hive.files;

import static org.apache.iceberg.shaded.org.apache.parquet.schema.Types.optional;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/**
 * A column of a Hive table's files. {@code position} is its index in a row of the ledger, or -1 for
 * a column that users added to the table, which is always NULL.
 */
public record HiveColumn(String name, Type type, int position) {

  /**
   * A placeholder that keeps the position of a column that users added. For a nested column it gets
   * another name, so that engines which match by name don't read it.
   */
  static HiveColumn unused(FieldSchema field) {
    String name =
        field
            .getType()
            .replaceFirst("^(tiny|small)int$", "int")
            .replaceFirst("^bigint$", "long")
            .replaceFirst("^(var)?char.*", "string");
    boolean isFlat =
        name.matches(
            "boolean|int|long|float|double|date|timestamp|string|binary|decimal\\(\\d+,\\d+\\)");
    return isFlat
        ? new HiveColumn(field.getName(), Types.fromPrimitiveString(name), -1)
        : new HiveColumn("_lakehop_unused_" + field.getName(), Types.BinaryType.get(), -1);
  }

  /** The type as the metastore spells it. */
  public String hiveType() {
    return switch (type.typeId()) {
      case BOOLEAN, FLOAT, DOUBLE, DATE, STRING, BINARY -> type.toString();
      case INTEGER -> "int";
      case LONG -> "bigint";
      case DECIMAL -> type.toString().replace(" ", "");
      case TIMESTAMP -> "timestamp";
      default ->
          throw new TableProblem(
              ProblemCode.UNFIT_LAKE_TABLE,
              "Column %s has type %s, which Lakehop does not write to Hive.".formatted(name, type));
    };
  }

  /** The parquet type that every Hive version reads: INT96 timestamps, fixed-length decimals. */
  PrimitiveType parquetType() {
    var builder =
        switch (type.typeId()) {
          case BOOLEAN -> optional(PrimitiveTypeName.BOOLEAN);
          case INTEGER -> optional(PrimitiveTypeName.INT32);
          case LONG -> optional(PrimitiveTypeName.INT64);
          case FLOAT -> optional(PrimitiveTypeName.FLOAT);
          case DOUBLE -> optional(PrimitiveTypeName.DOUBLE);
          case DATE -> optional(PrimitiveTypeName.INT32).as(LogicalTypeAnnotation.dateType());
          case TIMESTAMP -> optional(PrimitiveTypeName.INT96);
          case STRING -> optional(PrimitiveTypeName.BINARY).as(LogicalTypeAnnotation.stringType());
          case DECIMAL -> {
            Types.DecimalType decimal = (Types.DecimalType) type;
            yield optional(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY)
                .length(TypeUtil.decimalRequiredBytes(decimal.precision()))
                .as(LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision()));
          }
          default -> optional(PrimitiveTypeName.BINARY);
        };
    return builder.named(name);
  }
}
