package io.lakehop.lake.publish;

import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Ownership;
import io.lakehop.lake.hive.HiveDefinition;
import io.lakehop.lake.hive.HiveFolder;
import io.lakehop.lake.hive.HiveNames;
import io.lakehop.lake.hive.MetastoreClient;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Makes the metastore say what a {@link Published} state says. Every step can be done twice.
 *
 * <p>Partitions are dropped first, then switched, then added, so that a row which moves between two
 * is in both only if more than one batch of them switches.
 */
final class Registrar {
  private static final String REGISTERED = "lakehop.registered";

  private static final List<String> STATISTICS =
      List.of(
          "COLUMN_STATS_ACCURATE",
          "numFiles",
          "numRows",
          "rawDataSize",
          "totalSize",
          "transient_lastDdlTime",
          "spark.sql.statistics.");

  private final MetastoreClient metastore;
  private final Destination destination;
  private final HiveFolder folder;
  private final PartitionCommit commit;
  private final Published state;
  private final String database;
  private final Runnable fence;
  private HiveDefinition definition;

  Registrar(
      Lake lake, Destination destination, PartitionCommit commit, Published state, Runnable fence) {
    this.fence = fence;
    this.metastore = lake.metastore();
    this.destination = destination;
    this.folder = lake.folder(destination.place());
    this.commit = commit;
    this.state = state;
    this.definition = HiveDefinition.of(commit.layout(), state.keptColumns());
    this.database = destination.place().database();
  }

  /** Which partitions to look at. */
  enum Scope {
    CHANGED,
    /**
     * Also the location of each that the metastore has. One that users have dropped stays dropped.
     */
    REGISTERED,
    ALL
  }

  /**
   * A table that does not yet say that it has had all partitions gets them all, whatever the scope.
   */
  void register(Scope scope) {
    String name = destination.place().name();
    Table table = ownTable(name).or(() -> finishSwap(name)).orElseGet(() -> create(name, Map.of()));
    definition = definition.within(table);
    HiveDefinition found = HiveDefinition.of(table);
    boolean grows = !definition.describes(table);
    if (!HiveDefinition.isParquet(table) || (grows && !definition.continues(found))) {
      swap(table);
      return;
    }
    if (grows) {
      List<FieldSchema> columns = table.getSd().getCols();
      columns.addAll(definition.columns().subList(columns.size(), definition.columns().size()));
      forgetSparksView(table);
      alter(name, table, Map.of("CASCADE", "true"));
    }
    register(table, stamp().equals(table.getParameters().get(REGISTERED)) ? scope : Scope.ALL);
  }

  private void change(MetastoreClient.Action call) {
    fence.run();
    metastore.run(call);
  }

  private String stamp() {
    return state.build() + " " + commit.registering();
  }

  private Optional<Table> ownTable(String name) {
    Optional<Table> table = metastore.table(database, name);
    table.ifPresent(found -> Ownership.checkStillOurs(destination, found.getParameters()));
    return table;
  }

  private Table create(String name, Map<String, String> inherited) {
    metastore.ensureDatabase(database, folder.resolve("").getParent());
    Table table = new Table();
    table.setDbName(database);
    table.setTableName(name);
    table.setOwner(metastore.user());
    table.setTableType("EXTERNAL_TABLE");
    table.setSd(definition.storage(tableLocation()));
    table.setPartitionKeys(definition.partitionKeys());
    table.setParameters(new HashMap<>(inherited));
    table.putToParameters("EXTERNAL", "TRUE");
    table.putToParameters(Ownership.OWNER, destination.owner());
    table.putToParameters(MetastoreClient.FOLDER, destination.place().requireFolder());
    change(
        thrift -> {
          try {
            thrift.create_table(table);
          } catch (AlreadyExistsException e) {
            // Whose it is, is checked next.
          }
        });
    return ownTable(name).orElseThrow();
  }

  /** An unpartitioned table is where its one partition is. */
  private String tableLocation() {
    return folder
        .resolve(
            isPartitioned() || state.partitions().isEmpty()
                ? ""
                : state.partitions().get(0).folder())
        .toString();
  }

  private boolean isPartitioned() {
    return !definition.partitionKeys().isEmpty();
  }

  /**
   * A metastore changes neither partition columns nor most types, so a whole new table takes the
   * name.
   */
  private void swap(Table old) {
    String name = old.getTableName();
    forgetSparksView(old);
    forgetStatistics(old.getParameters());
    old.getParameters().remove(REGISTERED);
    String interim = HiveNames.interim(name);
    ownTable(interim).ifPresent(leftOver -> drop(interim));
    register(create(interim, old.getParameters()), Scope.ALL);
    drop(name);
    finishSwap(name);
  }

  /** Gives the name to the table that was made ready for it, if there is one. */
  private Optional<Table> finishSwap(String name) {
    String interim = HiveNames.interim(name);
    return ownTable(interim)
        .flatMap(
            next -> {
              next.setTableName(name);
              alter(interim, next, Map.of());
              return ownTable(name);
            });
  }

  private void drop(String name) {
    change(thrift -> thrift.drop_table(database, name, false));
  }

  private void alter(String name, Table table, Map<String, String> context) {
    change(
        thrift ->
            thrift.alter_table_with_environment_context(
                database, name, table, new EnvironmentContext(context)));
  }

  private void register(Table table, Scope scope) {
    if (isPartitioned()) {
      registerPartitions(table, scope);
    }
    boolean moved =
        !isPartitioned()
            && (!state.isShown() || !table.getSd().getLocation().equals(tableLocation()));
    if (moved || !stamp().equals(table.getParameters().get(REGISTERED))) {
      table.getSd().setLocation(tableLocation());
      forgetSparksView(table);
      table.getParameters().put(REGISTERED, stamp());
      forgetStatistics(table.getParameters());
      alter(table.getTableName(), table, Map.of());
    }
  }

  /** In a table that Spark made, it would go by its own copy of the columns and of the location. */
  private static void forgetSparksView(Table table) {
    table.getParameters().keySet().removeIf(key -> key.startsWith("spark.sql."));
    table.getSd().getSerdeInfo().getParameters().remove("path");
  }

  /** Hive answers {@code COUNT(*)} from statistics that claim to be accurate. */
  private static void forgetStatistics(Map<String, String> parameters) {
    parameters.keySet().removeIf(key -> STATISTICS.stream().anyMatch(key::startsWith));
  }

  private void registerPartitions(Table table, Scope scope) {
    String name = table.getTableName();
    Map<List<String>, Published.Partition> unregistered = new LinkedHashMap<>();
    state.partitions().forEach(partition -> unregistered.put(partition.values(), partition));
    List<Partition> switched = new ArrayList<>();
    for (Partition found :
        scope == Scope.CHANGED ? touchedPartitions(table) : metastore.partitions(table)) {
      Published.Partition partition = unregistered.remove(found.getValues());
      if (partition == null) {
        dropPartition(name, found.getValues());
      } else if (partition.step() == Published.Step.SHOW
          || !found.getSd().getLocation().equals(location(partition))) {
        found.setSd(definition.storage(location(partition)));
        forgetStatistics(found.getParameters());
        switched.add(found);
      }
    }
    MetastoreClient.inBatches(
        switched,
        batch ->
            change(
                thrift ->
                    thrift.alter_partitions_with_environment_context(
                        database, name, batch, new EnvironmentContext(Map.of()))));
    List<Partition> added =
        unregistered.values().stream()
            .filter(
                partition ->
                    (scope == Scope.ALL || partition.step() == Published.Step.SHOW)
                        && commit.registers(partition))
            .map(
                partition ->
                    new Partition(
                        partition.values(),
                        database,
                        name,
                        0,
                        0,
                        definition.storage(location(partition)),
                        new HashMap<>()))
            .toList();
    MetastoreClient.inBatches(added, batch -> change(thrift -> thrift.add_partitions(batch)));
  }

  private String location(Published.Partition partition) {
    return folder.resolve(partition.folder()).toString();
  }

  private void dropPartition(String name, List<String> values) {
    change(
        thrift -> {
          try {
            thrift.drop_partition(database, name, values, false);
          } catch (NoSuchObjectException e) {
            // It was dropped by an attempt whose answer was lost.
          }
        });
  }

  private List<Partition> touchedPartitions(Table table) {
    List<String> keys = definition.partitionNames();
    return metastore.partitions(
        table,
        Stream.concat(
                state.partitions().stream()
                    .filter(partition -> partition.step() == Published.Step.SHOW)
                    .map(Published.Partition::values),
                state.dropped().stream().map(Published.Replaced::values))
            .map(values -> HiveNames.partitionName(keys, values))
            .distinct()
            .toList());
  }
}
