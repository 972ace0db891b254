package io.lakehop.hive.files;

import static org.apache.iceberg.shaded.org.apache.parquet.schema.Types.primitive;

import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.List;
import java.util.stream.Collectors;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.shaded.org.apache.parquet.schema.ConversionPatterns;
import org.apache.iceberg.shaded.org.apache.parquet.schema.GroupType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.iceberg.shaded.org.apache.parquet.schema.Type.Repetition;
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
      case LIST ->
          parts().stream()
              .map(HiveColumn::hiveType)
              .collect(Collectors.joining(",", "array<", ">"));
      case MAP ->
          parts().stream().map(HiveColumn::hiveType).collect(Collectors.joining(",", "map<", ">"));
      case STRUCT ->
          parts().stream()
              .map(part -> part.name + ":" + part.hiveType())
              .collect(Collectors.joining(",", "struct<", ">"));
      default ->
          throw new TableProblem(
              ProblemCode.UNFIT_LAKE_TABLE,
              "Column %s has type %s, which Lakehop does not write to Hive.".formatted(name, type));
    };
  }

  private List<HiveColumn> parts() {
    return type.asNestedType().fields().stream()
        .map(field -> new HiveColumn(HiveNames.of(field.name()), field.type(), -1))
        .toList();
  }

  /** The parquet type that every Hive version reads: INT96 timestamps, fixed-length decimals. */
  org.apache.iceberg.shaded.org.apache.parquet.schema.Type parquetType() {
    return switch (type.typeId()) {
      case LIST ->
          ConversionPatterns.listOfElements(
              Repetition.OPTIONAL, name, parts().get(0).parquetType());
      case MAP ->
          ConversionPatterns.mapType(
              Repetition.OPTIONAL,
              name,
              parts().get(0).flatType(Repetition.REQUIRED),
              parts().get(1).parquetType());
      case STRUCT ->
          new GroupType(
              Repetition.OPTIONAL, name, parts().stream().map(HiveColumn::parquetType).toList());
      default -> flatType(Repetition.OPTIONAL);
    };
  }

  private PrimitiveType flatType(Repetition repetition) {
    var builder =
        switch (type.typeId()) {
          case BOOLEAN -> primitive(PrimitiveTypeName.BOOLEAN, repetition);
          case INTEGER -> primitive(PrimitiveTypeName.INT32, repetition);
          case LONG -> primitive(PrimitiveTypeName.INT64, repetition);
          case FLOAT -> primitive(PrimitiveTypeName.FLOAT, repetition);
          case DOUBLE -> primitive(PrimitiveTypeName.DOUBLE, repetition);
          case DATE ->
              primitive(PrimitiveTypeName.INT32, repetition).as(LogicalTypeAnnotation.dateType());
          case TIMESTAMP -> primitive(PrimitiveTypeName.INT96, repetition);
          case STRING ->
              primitive(PrimitiveTypeName.BINARY, repetition)
                  .as(LogicalTypeAnnotation.stringType());
          case DECIMAL -> {
            Types.DecimalType decimal = (Types.DecimalType) type;
            yield primitive(PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY, repetition)
                .length(TypeUtil.decimalRequiredBytes(decimal.precision()))
                .as(LogicalTypeAnnotation.decimalType(decimal.scale(), decimal.precision()));
          }
          default -> primitive(PrimitiveTypeName.BINARY, repetition);
        };
    return builder.named(name);
  }
}
