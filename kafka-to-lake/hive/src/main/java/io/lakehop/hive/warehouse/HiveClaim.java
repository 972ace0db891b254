package io.lakehop.hive.warehouse;

import io.lakehop.hive.files.HiveDefinition;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.files.HiveLayout;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Decides whether this pipeline may take over a table in the metastore, and marks it as the owner.
 * The table's data does not change until it is first published.
 */
final class HiveClaim {
  private HiveClaim() {}

  /** Whether the table is plain files: no view, transactional table or other table format. */
  static boolean isPlain(Table table) {
    Map<String, String> parameters = table.getParameters();
    return table.getSd().getLocation() != null
        && !table.getTableType().endsWith("VIEW")
        && !Boolean.parseBoolean(parameters.get("transactional"))
        && !parameters.containsKey("table_type")
        && !parameters.containsKey("storage_handler")
        && !parameters.getOrDefault("spark.sql.sources.provider", "").matches("(?i)delta|hudi");
  }

  /** The partition columns that users gave a table. */
  static List<String> userPartitionKeys(Table table) {
    String stored = table.getParameters().get(Ownership.GIVEN);
    if (stored != null) {
      return Pattern.compile("[^(,)]+").matcher(stored).results().map(MatchResult::group).toList();
    }
    return Ownership.isUnclaimed(table.getParameters())
        ? table.getPartitionKeys().stream().map(FieldSchema::getName).toList()
        : List.of();
  }

  /** Finds the table, and throws a {@link TableProblem} if this pipeline may not write it. */
  static Optional<Table> check(HiveWarehouse hive, Destination wanted) {
    Table table =
        hive.metastore().table(wanted.place().database(), wanted.place().name()).orElse(null);
    if (table == null) {
      return Optional.empty();
    }
    if (!isPlain(table)) {
      throw new TableProblem(
          ProblemCode.FOREIGN_TABLE,
          "The metastore's %s is a view, or a table that is transactional or of another format such as Iceberg. Give this table another `name` or `database` in the config, and restart."
              .formatted(wanted.place()));
    }
    Ownership.checkNotAnothers(wanted, table.getParameters());
    if (Ownership.isUnclaimed(table.getParameters())) {
      if (holdsData(hive, table)) {
        String obstacle = "was not created by Lakehop, and has rows";
        if (wanted.isAppendOnly()) {
          throw Ownership.refusal(wanted, obstacle + ", which may be the only copy", "");
        }
        Ownership.checkAdopted(wanted, obstacle);
      }
      HiveDefinition.of(
              HiveLayout.of(TableLayout.of(wanted).schema(), wanted.options().hive()), Set.of())
          .misfit(table, wanted.isAppendOnly())
          .ifPresent(misfit -> Ownership.checkAdopted(wanted, "does not fit: " + misfit));
    }
    return Optional.of(table);
  }

  private static boolean holdsData(HiveWarehouse hive, Table table) {
    return hive.folder(table.getSd().getLocation()).holdsData()
        || (!table.getPartitionKeys().isEmpty()
            && hive.metastore().partitions(table).stream()
                .anyMatch(partition -> hive.folder(partition.getSd().getLocation()).holdsData()));
  }

  /** Takes over a table that has passed the {@link #check}. */
  static void make(HiveWarehouse hive, Destination wanted, Table table) {
    Map<String, String> parameters = table.getParameters();

    if (Ownership.isUnclaimed(parameters)) {
      parameters.put(Ownership.GIVEN, "(" + String.join(",", userPartitionKeys(table)) + ")");
    }
    HiveDefinition.disableAutomation(parameters);
    HiveFolder folder = hive.folder(wanted.place());
    if (table.getPartitionKeys().isEmpty()
        && Ownership.isUnclaimed(parameters)
        && new Path(table.getSd().getLocation()).equals(folder.resolve(""))) {
      table.getSd().setLocation(folder.ensure(HiveFolder.usual("")));
    }
    parameters.put(Ownership.OWNER, wanted.owner());
    parameters.put(MetastoreClient.FOLDER, wanted.place().requireFolder());
    hive.metastore()
        .run(
            thrift ->
                thrift.alter_table_with_environment_context(
                    table.getDbName(),
                    table.getTableName(),
                    table,
                    new EnvironmentContext(Map.of())));
  }
}
