package io.lakehop.lake.catalog;

import io.lakehop.contract.config.HiveOptions;
import io.lakehop.contract.config.PartitionField;
import io.lakehop.contract.config.Spelling;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.ValueType;
import io.lakehop.lake.hive.HiveLayout;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** The Iceberg schema and partitioning that a table should have. */
public record Layout(Schema schema, PartitionSpec spec, SortOrder order) {

  /**
   * Lays a table out.
   *
   * @throws TableProblem if its config does not fit its columns
   */
  public static Layout of(Destination destination) {
    TableSchema table = destination.schema();
    TableOptions options = destination.options();

    List<Types.NestedField> fields = new ArrayList<>();
    for (Column column : table.columns()) {
      String name = nameOf(table, column.name());
      fields.add(
          table.key().contains(column.name()) && !column.mayBeNullInKey()
              ? Types.NestedField.required(column.id(), name, typeOf(column.type()))
              : Types.NestedField.optional(column.id(), name, typeOf(column.type())));
    }
    // Iceberg takes no optional or floating-point column as an identifier.
    boolean identifiable =
        table.keyColumns().stream().noneMatch(Column::mayBeNullInKey)
            && table.keyColumns().stream()
                .map(column -> column.type().kind())
                .noneMatch(kind -> kind == ValueType.Kind.FLOAT || kind == ValueType.Kind.DOUBLE);
    Set<Integer> key = table.keyColumns().stream().map(Column::id).collect(Collectors.toSet());
    Schema schema = new Schema(fields, identifiable ? key : Set.of());
    return destination.place().isHive()
        ? ofLedger(schema, options.hive())
        : new Layout(schema, spec(schema, table, options), SortOrder.unsorted());
  }

  private static Layout ofLedger(Schema rows, HiveOptions options) {
    HiveLayout.checkNames(rows);
    List<String> levels =
        IntStream.range(0, HiveLayout.of(rows, options).levels().size())
            .mapToObj(HiveLayout::levelField)
            .toList();
    List<Types.NestedField> fields = new ArrayList<>(rows.columns());
    int id = rows.highestFieldId();
    for (String level : levels) {
      fields.add(Types.NestedField.optional(++id, level, Types.StringType.get()));
    }
    Schema schema = new Schema(fields);
    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    levels.forEach(spec::identity);
    return new Layout(schema, spec.build(), SortOrder.unsorted());
  }

  private static PartitionSpec spec(Schema schema, TableSchema table, TableOptions options) {

    PartitionSpec.Builder spec = PartitionSpec.builderFor(schema);
    for (PartitionField field :
        Objects.requireNonNullElse(options.partitionBy(), List.<PartitionField>of())) {
      Column column = table.column(field.column()).orElseThrow(() -> noSuchColumn(table, field));
      try {
        add(spec, field, nameOf(table, column.name())).build();
      } catch (ValidationException | IllegalArgumentException e) {
        throw new TableProblem(
            ProblemCode.BAD_SETTINGS,
            "It can't be partitioned by %s, where %s is of type %s (%s). Change its partition-by."
                .formatted(field, column.name(), column.type(), e.getMessage()));
      }
    }
    return spec.build();
  }

  /**
   * The fields that hold some of a table's columns. Others may have added optional fields.
   *
   * @throws TableProblem if a field is missing or has another type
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

  /**
   * Whether a column of one type holds every value of another. A float's key would not be its
   * double's.
   */
  static boolean holds(Type column, Type values, boolean isKey) {
    return column.isPrimitiveType()
        && TypeUtil.isPromotionAllowed(values, column.asPrimitiveType())
        && !(isKey && values.typeId() == Type.TypeID.FLOAT && !column.equals(values));
  }

  /** Where those columns stand that are longs or doubles in the lake, for ints or floats. */
  public static int[] widenedPositions(Schema actual, TableSchema source) {
    List<Types.NestedField> fields = fieldsOf(actual, source, source.columns());
    return IntStream.range(0, fields.size())
        .filter(
            i -> fields.get(i).type().typeId() != typeOf(source.columns().get(i).type()).typeId())
        .map(i -> actual.columns().indexOf(fields.get(i)))
        .toArray();
  }

  /** Where some of a table's columns stand in a row. */
  public static int[] positionsOf(Schema actual, TableSchema source, List<Column> columns) {
    return fieldsOf(actual, source, columns).stream().mapToInt(actual.columns()::indexOf).toArray();
  }

  public static int positionOf(Schema actual, String addedColumn) {
    return actual.columns().indexOf(actual.asStruct().field(addedColumn));
  }

  /**
   * The columns to add to an append-only table.
   *
   * @throws TableProblem if a column has another type, or a mirror lacks one
   */
  static List<Types.NestedField> missingFields(Schema actual, Destination wanted) {
    if (!wanted.isAppendOnly()) {
      checkColumns(actual, wanted.schema());
      return List.of();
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

  /**
   * Spark reads no table that has a column named like one of Iceberg's own, such as {@code _pos}.
   */
  static String nameOf(TableSchema table, String column) {
    if (!MetadataColumns.isMetadataColumn(column)) {
      return column;
    }
    String name = column + "_";
    while (table.column(name).isPresent()) {
      name += "_";
    }
    return name;
  }

  private static TableProblem noSuchColumn(TableSchema table, PartitionField field) {
    return new TableProblem(
        ProblemCode.BAD_SETTINGS,
        "Its partition-by names %s, which is not a column. %s"
            .formatted(
                field.column(),
                Spelling.advice(
                    field.column(), table.columns().stream().map(Column::name).toList())));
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
    };
  }

  /** A table's partitioning, as the config would spell it. */
  public static List<PartitionField> partitioningOf(Table table) {
    List<PartitionField> fields = new ArrayList<>();
    for (var field : table.spec().fields()) {
      // Such as bucket[16].
      String[] words = field.transform().toString().split("[\\[\\]]", -1);
      Stream.of(PartitionField.Transform.values())
          .filter(transform -> transform.name().equalsIgnoreCase(words[0]))
          .forEach(
              transform ->
                  fields.add(
                      new PartitionField(
                          transform,
                          table.schema().findColumnName(field.sourceId()),
                          words.length > 1 ? Integer.parseInt(words[1]) : 0)));
    }
    return fields;
  }
}
