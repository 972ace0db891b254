package io.lakehop.iceberg.table;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;

import io.lakehop.model.config.PartitionField;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Evolves a mirror's schema from one version to the latest, without rewriting a file. Columns are
 * matched by id, so a renamed column keeps its values, and a new column with a dropped column's
 * name does not get the old values.
 */
public record SchemaEvolution(TableSchema from, TableSchema to) {

  /** Empty if the table has the latest schema version, or is append-only. */
  public static Optional<SchemaEvolution> of(Table table, Destination wanted) {
    int version = StoredOffsets.schemaVersion(table);
    return wanted.earlier().stream()
        .filter(earlier -> earlier.version() == version)
        .findFirst()
        .map(
            earlier ->
                new SchemaEvolution(asIn(HiddenColumns.written(table), earlier), wanted.schema()));
  }

  /** A table that has only just begun to track changes lacks the columns for that. */
  private static TableSchema asIn(Schema table, TableSchema version) {
    return version.with(
        version.version(),
        version.columns().stream()
            .filter(
                column ->
                    !column.isAdded()
                        || table.asStruct().caseInsensitiveField(column.name()) != null)
            .toList());
  }

  /**
   * Whether the table's rows, those that MySQL no longer has among them, still have one key each.
   * They do if the key has only gained columns, and every row has values in those.
   */
  public boolean keepsKey(Table table) {
    List<Integer> before = Column.ids(from.sent().keyColumns());
    List<Integer> after = Column.ids(to.sent().keyColumns());
    return after.containsAll(before)
        && after.stream()
            .filter(id -> !before.contains(id))
            .allMatch(
                id ->
                    from.column(id)
                        .map(
                            old ->
                                table
                                    .schema()
                                    .findField(
                                        fieldOf(HiddenColumns.written(table), from, old).fieldId()))
                        .filter(
                            field ->
                                !TableFiles.hasRow(
                                    table, field.name(), Expressions.isNull(field.name())))
                        .isPresent());
  }

  /** Whether the partitioning is unchanged. In Iceberg, renaming its column is no change. */
  public static boolean keepsPartitioning(Table table, Destination wanted) {
    String stored = table.properties().get(LakeProperties.PARTITION_BY);
    List<PartitionField> fields = wanted.options().partitionBy();
    return wanted.partitionBy().equals(stored)
        || (!wanted.place().isHive()
            && fields != null
            && of(table, wanted)
                .map(evolution -> fields.stream().map(evolution::asBefore).toList())
                .filter(before -> wanted.partitionedBy(before).partitionBy().equals(stored))
                .isPresent());
  }

  private PartitionField asBefore(PartitionField field) {
    return to.column(field.column())
        .flatMap(now -> from.column(now.id()).filter(old -> !old.name().equals(now.name())))
        .map(old -> new PartitionField(field.transform(), old.name(), field.size()))
        .orElse(field);
  }

  boolean dropsColumn() {
    return from.columns().stream().anyMatch(column -> to.column(column.id()).isEmpty());
  }

  /** Whether columns are only added at the end, so that files stay valid by name and position. */
  boolean onlyAppends() {
    Function<Column, List<Object>> identity =
        column -> List.of(column.id(), column.name(), column.type());
    return Collections.indexOfSubList(
            to.columns().stream().map(identity).toList(),
            from.columns().stream().map(identity).toList())
        == 0;
  }

  /** Why the table can't evolve in place, such as a dropped column that it was partitioned by. */
  public Optional<String> obstacle(Table table, Destination wanted) {
    for (String name : wanted.partitionColumns()) {
      if (from.column(name)
          .filter(old -> to.column(name).filter(now -> now.id() != old.id()).isPresent())
          .isPresent()) {
        return Optional.of("is partitioned by " + name + ", which is another column now");
      }
    }
    try {
      for (Column column : from.columns()) {
        int id = fieldOf(HiddenColumns.written(table), from, column).fieldId();
        if (to.column(column.id()).isEmpty()
            && table.specs().values().stream()
                .anyMatch(spec -> !spec.getFieldsBySourceId(id).isEmpty())) {
          return Optional.of("was partitioned by " + column.name() + ", which MySQL has dropped");
        }
      }
      TableOperations stored = operationsOf(table);
      Table trial = new BaseTable(new StagedMetadata(stored, stored.current()), table.name());
      HiddenColumns.uncover(trial);
      apply(trial.newTransaction());
      return Optional.empty();
    } catch (IllegalArgumentException | ValidationException | TableProblem e) {
      return Optional.of("can't take its new columns (" + e.getMessage() + ")");
    }
  }

  /** Drops and renames come before additions, so that a new column can take a freed name. */
  void apply(Transaction transaction) {
    Schema before = transaction.table().schema();
    UpdateSchema update = transaction.updateSchema();
    for (Column old : from.columns()) {
      Types.NestedField field = fieldOf(before, from, old);
      Column now = to.column(old.id()).orElse(null);
      if (now == null) {
        update.deleteColumn(field.name());
        continue;
      }
      Type type = TableLayout.typeOf(now.type());
      if (!TableLayout.holds(field.type(), type, false)) {
        update.updateColumn(field.name(), type.asPrimitiveType());
      }
      if (!TableLayout.nameOf(from, old.name()).equals(TableLayout.nameOf(to, now.name()))) {
        update.renameColumn(field.name(), TableLayout.nameOf(to, now.name()));
      }
    }
    if (from.key().size() != to.key().size()) {
      update.setIdentifierFields(List.of());
    }
    update.commit();
    addColumns(transaction);

    reorder(transaction, to);
  }

  /** Users may have added the column before MySQL did. */
  private void addColumns(Transaction transaction) {
    Schema present = transaction.table().schema();
    UpdateSchema update = transaction.updateSchema();
    for (Column column : to.columns()) {
      String name = TableLayout.nameOf(to, column.name());
      if (present.asStruct().caseInsensitiveField(name) == null) {
        update.addColumn(null, name, TableLayout.typeOf(column.type()));
      }
    }
    update.commit();
    TableLayout.checkColumns(transaction.table().schema(), to);
  }

  /** Puts the columns in MySQL's order, unless users made the table. */
  static void reorder(Transaction transaction, TableSchema source) {
    Schema schema = transaction.table().schema();
    List<Types.NestedField> fields = TableLayout.fieldsOf(schema, source, source.columns());
    if (transaction.table().properties().containsKey(Ownership.GIVEN)
        || schema.columns().stream().filter(fields::contains).toList().equals(fields)) {
      return;
    }
    UpdateSchema update = transaction.updateSchema();
    for (int i = fields.size() - 1; i >= 0; i--) {
      update.moveFirst(fields.get(i).name());
    }
    update.commit();
  }

  private static Types.NestedField fieldOf(Schema table, TableSchema version, Column column) {
    return TableLayout.fieldsOf(table, version, List.of(column)).get(0);
  }
}
