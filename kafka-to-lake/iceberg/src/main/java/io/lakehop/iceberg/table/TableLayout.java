package io.lakehop.iceberg.table;

import io.lakehop.model.config.PartitionField;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The Iceberg schema and partitioning that a table should have. */
public record TableLayout(Schema schema, PartitionSpec spec, SortOrder order) {

  /** Throws a {@link TableProblem} if the table's config does not fit its columns. */
  public static TableLayout of(Destination destination) {
    TableSchema table = destination.schema();

    List<Types.NestedField> fields = new ArrayList<>();
    AtomicInteger lastId =
        new AtomicInteger(table.columns().stream().mapToInt(Column::id).max().orElse(0));
    for (Column column : table.columns()) {
      String name = nameOf(table, column.name());
      Type type = typeOf(column.type(), lastId::incrementAndGet);
      fields.add(
          table.key().contains(column.name()) && !column.mayBeNullInKey()
              ? Types.NestedField.required(column.id(), name, type)
              : Types.NestedField.optional(column.id(), name, type));
    }
    // Iceberg takes no optional or floating-point column as an identifier.
    boolean identifiable =
        table.keyColumns().stream().noneMatch(Column::mayBeNullInKey)
            && table.keyColumns().stream()
                .map(column -> column.type().kind())
                .noneMatch(kind -> kind == ValueType.Kind.FLOAT || kind == ValueType.Kind.DOUBLE);
    Set<Integer> key = table.keyColumns().stream().map(Column::id).collect(Collectors.toSet());
    Schema schema = new Schema(fields, identifiable ? key : Set.of());
    return destination.partitioning().layOut(schema, destination);
  }

  /**
   * Finds the Iceberg fields for some source columns, ignoring fields that others have added.
   * Throws a {@link TableProblem} if a field is missing or has an unfit type.
   */
  public static List<Types.NestedField> fieldsOf(
      Schema actual, TableSchema source, List<Column> columns) {
    List<Types.NestedField> fields = new ArrayList<>();
    for (Column column : columns) {
      Types.NestedField field =
          actual.asStruct().caseInsensitiveField(nameOf(source, column.name()));
      if (field == null
          || !holds(field.type(), typeOf(column.type()), source.key().contains(column.name()))) {
        throw new TableProblem(
            ProblemCode.DAMAGED_MIRROR,
            "Its lake table has no column %s of type %s. Run %s."
                .formatted(column.name(), column.type(), source.table().resyncCommand()));
      }
      fields.add(field);
    }
    return fields;
  }

  /** Whether a column can hold values of a type. Widening a float key would change its hash. */
  static boolean holds(Type column, Type values, boolean isKey) {
    if (column.isNestedType() && column.typeId() == values.typeId()) {
      return withoutIds(column).equals(withoutIds(values));
    }
    return column.isPrimitiveType()
        && TypeUtil.isPromotionAllowed(values, column.asPrimitiveType())
        && !(isKey && values.typeId() == Type.TypeID.FLOAT && !column.equals(values));
  }

  private static Type withoutIds(Type nested) {
    return TypeUtil.assignFreshIds(nested, () -> 0);
  }

  /** The positions of source ints and floats whose lake columns are longs and doubles. */
  public static int[] widenedPositions(Schema actual, TableSchema source) {
    List<Types.NestedField> fields = fieldsOf(actual, source, source.columns());
    return IntStream.range(0, fields.size())
        .filter(
            i -> fields.get(i).type().typeId() != typeOf(source.columns().get(i).type()).typeId())
        .map(i -> actual.columns().indexOf(fields.get(i)))
        .toArray();
  }

  /** Makes an int a long, and a float a double. */
  public static void widen(StructLike row, int position) {
    Object value = row.get(position, Object.class);
    if (value instanceof Integer narrow) {
      row.set(position, narrow.longValue());
    } else if (value instanceof Float narrow) {
      row.set(position, narrow.doubleValue());
    }
  }

  /** The positions of some source columns in a row of the lake table. */
  public static int[] positionsOf(Schema actual, TableSchema source, List<Column> columns) {
    return fieldsOf(actual, source, columns).stream().mapToInt(actual.columns()::indexOf).toArray();
  }

  public static int positionOf(Schema actual, String addedColumn) {
    return actual.columns().indexOf(actual.asStruct().field(addedColumn));
  }

  /**
   * The columns to add to an append-only table, or those of Lakehop's own to add to a mirror.
   * Throws a {@link TableProblem} if a column has an unfit type, or if a mirror lacks a column.
   */
  public static List<Types.NestedField> missingFields(Schema actual, Destination wanted) {
    if (!wanted.isAppendOnly()) {
      checkColumns(actual, wanted.schema().sent());
      if (wanted.schema().columns().stream().noneMatch(Column::isAdded)) {
        return List.of();
      }
    }
    List<Types.NestedField> missing = new ArrayList<>();
    for (Types.NestedField field : of(wanted).schema().columns()) {
      Types.NestedField found = actual.asStruct().caseInsensitiveField(field.name());
      if (found == null) {
        missing.add(field);
      } else if (!holds(found.type(), field.type(), false)) {
        throw new TableProblem(
            ProblemCode.UNFIT_LAKE_TABLE,
            "Column %s of lake table %s has type %s, and its rows are never rewritten as %s. Put the type back, or give the column or the table another name in the config, and restart."
                .formatted(found.name(), wanted.place(), found.type(), field.type()));
      }
    }
    return missing;
  }

  public static void checkColumns(Schema actual, TableSchema source) {
    fieldsOf(actual, source, source.columns());
  }

  /** Adds an underscore to an Iceberg metadata column's name, such as _pos, or Spark would fail. */
  public static String nameOf(TableSchema table, String column) {
    if (!MetadataColumns.isMetadataColumn(column)) {
      return column;
    }
    String name = column + "_";
    while (table.column(name).isPresent()) {
      name += "_";
    }
    return name;
  }

  public static PartitionSpec.Builder add(
      PartitionSpec.Builder spec, PartitionField field, String column) {
    return switch (field.transform()) {
      case IDENTITY -> spec.identity(column);
      case YEAR -> spec.year(column);
      case MONTH -> spec.month(column);
      case DAY -> spec.day(column);
      case HOUR -> spec.hour(column);
      case BUCKET -> spec.bucket(column, field.size());
      case TRUNCATE -> spec.truncate(column, field.size());
    };
  }

  public static Type typeOf(ValueType type) {
    return typeOf(type, new AtomicInteger()::incrementAndGet);
  }

  /** The fields within a nested type take their ids from {@code ids}. */
  public static Type typeOf(ValueType type, IntSupplier ids) {
    List<Types.NestedField> parts =
        type.parts().stream()
            .map(
                part ->
                    Types.NestedField.optional(
                        ids.getAsInt(), part.name(), typeOf(part.type(), ids)))
            .toList();
    return switch (type.kind()) {
      case BOOLEAN -> Types.BooleanType.get();
      case INT -> Types.IntegerType.get();
      case LONG -> Types.LongType.get();
      case FLOAT -> Types.FloatType.get();
      case DOUBLE -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(type.precision(), type.scale());
      case DATE -> Types.DateType.get();
      case TIMESTAMP -> Types.TimestampType.withoutZone();
      case TIMESTAMPTZ -> Types.TimestampType.withZone();
      case STRING -> Types.StringType.get();
      case BINARY -> Types.BinaryType.get();
      case ARRAY -> Types.ListType.ofOptional(parts.get(0).fieldId(), parts.get(0).type());
      case MAP ->
          Types.MapType.ofOptional(
              parts.get(0).fieldId(),
              parts.get(1).fieldId(),
              parts.get(0).type(),
              parts.get(1).type());
      case ROW -> Types.StructType.of(parts);
    };
  }

  /** A table's partitioning, as the config would spell it. */
  public static List<PartitionField> partitioningOf(Table table) {
    List<PartitionField> fields = new ArrayList<>();
    for (var field : table.spec().fields()) {
      // Such as bucket[16].
      String[] words = field.transform().toString().split("[\\[\\]]", -1);
      int size = words.length > 1 ? Integer.parseInt(words[1]) : 0;
      for (PartitionField.Transform transform : PartitionField.Transform.values()) {
        if (transform.name().equalsIgnoreCase(words[0])) {
          fields.add(
              new PartitionField(transform, table.schema().findColumnName(field.sourceId()), size));
        }
      }
    }
    return fields;
  }
}
