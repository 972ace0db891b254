package io.lakehop.iceberg.table;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;

import io.lakehop.model.position.Input;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.UpdatePartitionSpec;
import org.apache.iceberg.UpdateProperties;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Changes the columns, the partitioning and the properties of a table that keeps its rows. */
public final class TableUpdate {
  private TableUpdate() {}

  /**
   * Evolves a table to the input's schema and to the config, in one commit. New columns are hidden
   * while their backfill runs, except in a rebuild, which readers don't see anyway. A table that is
   * restated in place of a rebuild hides them too.
   */
  public static void evolve(
      Table table, Destination wanted, Input input, Map<String, String> properties) {
    SchemaEvolution evolution = SchemaEvolution.of(table, wanted).orElse(null);
    TableLayout layout =
        SchemaEvolution.keepsPartitioning(table, wanted) ? null : TableLayout.of(wanted);
    boolean backfills =
        (Restatement.dueIn(table).isPresent()
                || (input.backfill() != null
                    && StoredOffsets.schemaVersion(table) < input.backfill().to()))
            && !Rebuild.isUnderWay(table);
    int lastField = operationsOf(table).current().lastColumnId();
    Set<Integer> hidden = HiddenColumns.ids(table);
    boolean alters = evolution != null || layout != null;
    StagedMetadata.commit(
        table,
        draft -> {
          if (alters) {
            HiddenColumns.uncover(draft);
          }
          Transaction transaction = draft.newTransaction();
          if (Keeps.hasChangeColumns(table) && !wanted.hasChangeColumns()) {
            transaction
                .updateSchema()
                .deleteColumn(AddedColumns.OPERATION)
                .deleteColumn(AddedColumns.TIME)
                .deleteColumn(AddedColumns.POSITION)
                .commit();
          }
          if (wanted.place().isHive()
              && (Keeps.hasChangeColumns(table) != wanted.hasChangeColumns()
                  || Keeps.of(table) != wanted.keeps())) {
            properties.put(LakeProperties.BUILD, UUID.randomUUID().toString());
          }
          if (evolution != null) {
            evolution.apply(transaction);
            if (evolution.dropsColumn() && table.currentSnapshot() != null) {
              properties.put(
                  LakeProperties.DROPPED_SEQUENCE,
                  Long.toString(table.currentSnapshot().sequenceNumber()));
            }
            if (wanted.place().isHive() && !evolution.onlyAppends()) {
              properties.put(LakeProperties.BUILD, UUID.randomUUID().toString());
            }
          }
          fitColumns(transaction, wanted, List.of());
          reconfigure(transaction, layout, properties);
          transaction.commitTransaction();
          if (alters) {
            HiddenColumns.hide(
                draft,
                wanted,
                field ->
                    hidden.contains(field.fieldId())
                        || (backfills
                            && field.fieldId() > lastField
                            && wanted
                                .schema()
                                .column(field.name())
                                .filter(Column::isAdded)
                                .isEmpty()));
          }
        });
  }

  /**
   * Hides backfilled columns in a new table, whose first records predate the backfill and lack
   * their values. A rebuild needs no hiding, since readers don't see it.
   */
  public static void hideIfEmpty(Table table, Destination wanted, Input input) {
    Input.Backfill backfill = input.backfill();
    if (backfill != null
        && table.currentSnapshot() == null
        && !Rebuild.isUnderWay(table)
        && !HiddenColumns.exist(table)
        && !table.properties().containsKey(Ownership.GIVEN)) {
      StagedMetadata.commit(
          table, draft -> HiddenColumns.hide(draft, wanted, newSince(backfill.from(), wanted)));
    }
  }

  private static Predicate<Types.NestedField> newSince(int version, Destination wanted) {
    TableSchema now = wanted.schema();
    Set<String> names =
        wanted.earlier().stream()
            .filter(earlier -> earlier.version() == version)
            .flatMap(
                earlier ->
                    now.columns().stream().filter(column -> earlier.column(column.id()).isEmpty()))
            .map(column -> TableLayout.nameOf(now, column.name()))
            .collect(Collectors.toSet());
    return field -> names.contains(field.name());
  }

  public static void fitColumns(Transaction transaction, Destination wanted, List<String> toRelax) {
    List<Types.NestedField> missing =
        TableLayout.missingFields(HiddenColumns.written(transaction.table()), wanted);
    if (!missing.isEmpty() || !toRelax.isEmpty()) {
      UpdateSchema update = transaction.updateSchema();
      toRelax.forEach(update::makeColumnOptional);
      missing.forEach(field -> update.addColumn(null, field.name(), field.type()));
      update.commit();
    }
  }

  /** {@code layout} is given for a new partitioning, which applies to rows written from now on. */
  private static void reconfigure(
      Transaction transaction, @Nullable TableLayout layout, Map<String, String> wanted) {
    Table table = transaction.table();
    if (layout != null) {
      UpdatePartitionSpec update = transaction.updateSpec().caseSensitive(false);
      table.spec().fields().forEach(field -> update.removeField(field.name()));
      for (var field : layout.spec().fields()) {
        String column = layout.schema().findColumnName(field.sourceId());
        update.addField(Expressions.transform(column, field.transform()));
      }
      update.commit();
    }
    if (!table.properties().entrySet().containsAll(wanted.entrySet())) {
      UpdateProperties update = transaction.updateProperties();
      wanted.forEach(update::set);
      update.commit();
    }
  }
}
