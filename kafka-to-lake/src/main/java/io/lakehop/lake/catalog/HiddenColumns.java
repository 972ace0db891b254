package io.lakehop.lake.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.lake.hive.HiveNames;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * A mirror's new columns while their values are still arriving. Its files have them, and its schema
 * does not, so readers go on with the old columns and see no NULL that MySQL never had. To Iceberg
 * they are dropped columns, whose field ids nothing else takes. A table property has their fields.
 */
public final class HiddenColumns {
  static final String FIELDS = "lakehop.hidden-columns";

  private HiddenColumns() {}

  public static boolean exist(Table table) {
    return !table.properties().getOrDefault(FIELDS, "").isEmpty();
  }

  private static List<Types.NestedField> of(Table table) {
    return exist(table)
        ? SchemaParser.fromJson(table.properties().get(FIELDS)).columns()
        : List.of();
  }

  /** The schema that the table's new files have. */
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

  /** Another engine rewrites files with the columns that it sees. */
  public static boolean mayHaveLostValues(Table table) {
    if (exist(table) && table.currentSnapshot() != null) {
      for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
        if (StoredOffsets.areIn(snapshot)) {
          return false;
        }
        if (snapshot.summary() == null
            || snapshot.summary().containsKey(SnapshotSummary.ADDED_FILES_PROP)) {
          return true;
        }
      }
      return true;
    }
    return false;
  }

  /**
   * Hides the fields that may be, in a table whose commits are not stored yet and that hides none.
   */
  static void hide(Table draft, Destination wanted, Predicate<Types.NestedField> lacksValues) {
    Map<Boolean, List<Types.NestedField>> hidden =
        draft.schema().columns().stream()
            .collect(
                Collectors.partitioningBy(
                    lacksValues.and(field -> !isNeeded(draft, wanted, field))));
    List<Types.NestedField> fields = requireNonNull(hidden.get(true));
    if (!fields.isEmpty()) {
      set(
          draft,
          new Schema(requireNonNull(hidden.get(false)), draft.schema().identifierFieldIds()),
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

  /** Undoes {@link #hide}, for the moment of a change of columns. */
  static void uncover(Table draft) {
    if (exist(draft)) {
      set(draft, written(draft), Map.of(FIELDS, ""));
    }
  }

  /**
   * Gives the columns to readers, in their places, in one commit. A Hive table's files are then
   * written again.
   */
  public static void show(Table table, Destination wanted) {
    if (exist(table)) {
      Draft.commit(
          table,
          draft -> {
            set(
                draft,
                written(draft),
                wanted.place().isHive()
                    ? Map.of(FIELDS, "", Provisioner.BUILD, UUID.randomUUID().toString())
                    : Map.of(FIELDS, ""));
            Transaction transaction = draft.newTransaction();
            Evolution.reorder(transaction, wanted.schema());
            transaction.commitTransaction();
          });
    }
  }

  private static void set(Table draft, Schema schema, Map<String, String> properties) {
    TableOperations operations = ((HasTableOperations) draft).operations();
    TableMetadata base = operations.current();
    operations.commit(
        base,
        TableMetadata.buildFrom(base)
            .setCurrentSchema(schema, base.lastColumnId())
            .setProperties(properties)
            .build());
  }
}
