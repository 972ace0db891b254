package io.lakehop.iceberg.table;

import static io.lakehop.iceberg.table.ForwardingOperations.operationsOf;

import com.google.common.collect.Iterables;
import io.lakehop.iceberg.metastore.HiveNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotChanges;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Hides a mirror's new columns while their backfill is running. The data files have the columns but
 * the schema does not, so readers see no NULL that MySQL never had. To Iceberg they are dropped
 * columns, whose field ids are never reused. A table property holds their definitions.
 */
public final class HiddenColumns {
  public static final String FIELDS = "lakehop.hidden-columns";

  /** When columns were last shown, in epoch milliseconds, and the field id of one of them. */
  private static final String SHOWN = "lakehop.shown-column";

  private static final Duration LONGEST_REWRITE = Duration.ofDays(1);

  private HiddenColumns() {}

  public static boolean exist(Table table) {
    return !table.properties().getOrDefault(FIELDS, "").isEmpty();
  }

  private static List<Types.NestedField> of(Table table) {
    return exist(table)
        ? SchemaParser.fromJson(table.properties().get(FIELDS)).columns()
        : List.of();
  }

  /** The schema of new data files, which includes the hidden columns. */
  public static Schema written(Table table) {
    Schema shown = table.schema();
    return exist(table)
        ? new Schema(
            Stream.concat(shown.columns().stream(), of(table).stream()).toList(),
            shown.identifierFieldIds())
        : shown;
  }

  static Set<Integer> ids(Table table) {
    return of(table).stream().map(Types.NestedField::fieldId).collect(Collectors.toSet());
  }

  /**
   * Whether another engine may have dropped the hidden columns' values. It rewrites files with only
   * the columns that it sees, and may commit such files even after the columns were shown.
   */
  public static boolean mayHaveLostValues(Table table) {
    List<Long> shown =
        Stream.of(table.properties().getOrDefault(SHOWN, "0").split(" "))
            .map(Long::valueOf)
            .toList();
    if (table.currentSnapshot() == null || (!exist(table) && shown.size() == 1)) {
      return false;
    }
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      if (StoredOffsets.areIn(snapshot)) {
        return false;
      }
      if (exist(table)
          ? snapshot.summary() == null
              || snapshot.summary().containsKey(SnapshotSummary.ADDED_FILES_PROP)
          : snapshot.timestampMillis() < shown.get(0) + LONGEST_REWRITE.toMillis()
              && addsFileWithout(table, snapshot, shown.get(1).intValue())) {
        return true;
      }
    }
    return exist(table);
  }

  private static boolean addsFileWithout(Table table, Snapshot snapshot, int field) {
    if (table.schema().findField(field) == null) {
      return false;
    }
    return Iterables.any(
        SnapshotChanges.builderFor(table).snapshot(snapshot).build().addedDataFiles(),
        file -> file.columnSizes() == null || !file.columnSizes().containsKey(field));
  }

  /** Hides the matching fields where allowed. The draft is a staged table that hides none yet. */
  static void hide(Table draft, Destination wanted, Predicate<Types.NestedField> lacksValues) {
    List<Types.NestedField> shown = new ArrayList<>(draft.schema().columns());
    List<Types.NestedField> fields =
        shown.stream().filter(lacksValues.and(field -> !isNeeded(draft, wanted, field))).toList();
    shown.removeAll(fields);
    if (!fields.isEmpty()) {
      set(
          draft,
          new Schema(shown, draft.schema().identifierFieldIds()),
          Map.of(FIELDS, HiveNames.inLatin1(SchemaParser.toJson(new Schema(fields)))));
    }
  }

  /** Iceberg refuses a table whose partitioning or properties name a column that it lacks. */
  private static boolean isNeeded(Table table, Destination wanted, Types.NestedField field) {
    return field.isRequired()
        || Stream.concat(wanted.partitionColumns().stream(), wanted.schema().key().stream())
            .anyMatch(field.name()::equalsIgnoreCase)
        || table
            .properties()
            .containsKey(TableProperties.METRICS_MODE_COLUMN_CONF_PREFIX + field.name());
  }

  /** Undoes {@link #hide} in a staged table, so that schema evolution sees all columns. */
  static void uncover(Table draft) {
    if (exist(draft)) {
      set(draft, written(draft), Map.of(FIELDS, ""));
    }
  }

  /** Shows the columns, in MySQL's order, in one commit. Hive's files are then rewritten. */
  public static void show(Table table, Destination wanted) {
    if (!exist(table)) {
      return;
    }
    Map<String, String> properties =
        wanted.place().isHive()
            ? Map.of(FIELDS, "", LakeProperties.BUILD, UUID.randomUUID().toString())
            : Map.of(
                FIELDS, "", SHOWN, System.currentTimeMillis() + " " + of(table).get(0).fieldId());
    StagedMetadata.commit(
        table,
        draft -> {
          set(draft, written(draft), properties);
          Transaction transaction = draft.newTransaction();
          SchemaEvolution.reorder(transaction, wanted.schema());
          transaction.commitTransaction();
        });
  }

  private static void set(Table draft, Schema schema, Map<String, String> properties) {
    TableOperations operations = operationsOf(draft);
    TableMetadata base = operations.current();
    operations.commit(
        base,
        TableMetadata.buildFrom(base)
            .setCurrentSchema(schema, base.lastColumnId())
            .setProperties(properties)
            .build());
  }
}
