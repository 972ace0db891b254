package io.lakehop.hive.publish;

import com.google.common.collect.Lists;
import io.lakehop.hive.files.FileColumns;
import io.lakehop.hive.files.HiveDefinition;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.model.config.HiveOptions;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.AlreadyExistsException;
import org.apache.hadoop.hive.metastore.api.EnvironmentContext;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.HiveObjectPrivilege;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.hadoop.hive.metastore.api.PrivilegeBag;
import org.apache.hadoop.hive.metastore.api.Table;

/**
 * Makes the metastore say what a {@link PublishedState} state says. Every step can be done twice.
 *
 * <p>One call switches all partitions, so a row that moves between two is always in just one. Those
 * that come or go point to an empty folder on the other side of that call.
 */
final class MetastoreRegistrar {
  private static final String REGISTERED = "lakehop.registered";

  private static final int MOST_SWITCHED_AT_ONCE = 5_000;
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
  private final PublishedState state;
  private final String database;
  private final Runnable fence;
  private HiveDefinition definition;

  MetastoreRegistrar(
      HiveWarehouse hive,
      Destination destination,
      PartitionCommit commit,
      PublishedState state,
      Runnable fence) {
    this.fence = fence;
    this.metastore = hive.metastore();
    this.destination = destination;
    this.folder = hive.folder(destination.place());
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
    Table table =
        ownTable(name)
            .or(() -> finishSwap(name))
            .orElseGet(() -> create(name, metastore.user(), Map.of()));
    definition = definition.within(table);
    HiveDefinition found = HiveDefinition.of(table);
    boolean grows = !definition.describes(table);
    if (!HiveDefinition.isParquet(table) || (grows && !definition.continues(found))) {
      swap(table);
      return;
    }
    register(table, stamp().equals(table.getParameters().get(REGISTERED)) ? scope : Scope.ALL);
    // The files come first, so that a new column never shows without its values.
    if (grows && state.fits(FileColumns.of(commit.layout(), definition), commit.layout())) {
      List<FieldSchema> columns = table.getSd().getCols();
      columns.addAll(definition.columns().subList(columns.size(), definition.columns().size()));
      dropSparkMetadata(table);
      alter(name, table, Map.of("CASCADE", "true"));
    }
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

  private Table create(String name, String owner, Map<String, String> inherited) {
    metastore.ensureDatabase(database, folder.resolve("").getParent());
    Table table = definition.table(database, name, owner, tableLocation());
    inherited.forEach(table.getParameters()::putIfAbsent);
    HiveDefinition.disableAutomation(table.getParameters());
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
    return isPartitioned()
        ? folder.resolve("").toString()
        : state.partitions().isEmpty()
            ? folder.ensure(HiveFolder.usual(""))
            : location(state.partitions().get(0));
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
    dropSparkMetadata(old);
    dropStatistics(old.getParameters());
    old.getParameters().remove(REGISTERED);
    String interim = HiveNames.interim(name);
    ownTable(interim).ifPresent(leftOver -> drop(interim));
    register(create(interim, old.getOwner(), old.getParameters()), Scope.ALL);
    copyGrants(old, interim);
    drop(name);
    finishSwap(name);
  }

  /** They go with a table through its rename, and not with its name. */
  private void copyGrants(Table old, String successor) {
    Set<String> names =
        Stream.concat(definition.columns().stream(), definition.partitionKeys().stream())
            .map(FieldSchema::getName)
            .collect(Collectors.toSet());
    List<HiveObjectPrivilege> grants =
        metastore.grants(
            old,
            Stream.concat(old.getSd().getCols().stream(), old.getPartitionKeys().stream())
                .filter(column -> names.contains(column.getName()))
                .toList());
    grants.forEach(grant -> grant.getHiveObject().setObjectName(successor));
    if (!grants.isEmpty()) {
      change(thrift -> thrift.grant_privileges(new PrivilegeBag(grants)));
    }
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
    if (HiveDefinition.disableAutomation(table.getParameters())
        || moved
        || !stamp().equals(table.getParameters().get(REGISTERED))) {
      table.getSd().setLocation(tableLocation());
      dropSparkMetadata(table);
      table.getParameters().put(REGISTERED, stamp());
      dropStatistics(table.getParameters());
      alter(table.getTableName(), table, Map.of());
    }
  }

  /** In a table that Spark made, it would go by its own copy of the columns and of the location. */
  private static void dropSparkMetadata(Table table) {
    table.getParameters().keySet().removeIf(key -> key.startsWith("spark.sql."));
    table.getSd().getSerdeInfo().getParameters().remove("path");
  }

  /** Hive answers {@code COUNT(*)} from statistics that claim to be accurate. */
  private static void dropStatistics(Map<String, String> parameters) {
    parameters.keySet().removeIf(key -> STATISTICS.stream().anyMatch(key::startsWith));
  }

  private void registerPartitions(Table table, Scope scope) {
    String name = table.getTableName();
    Map<List<String>, PublishedState.Partition> unregistered = new LinkedHashMap<>();
    state.partitions().forEach(partition -> unregistered.put(partition.values(), partition));
    List<Partition> switched = new ArrayList<>();
    List<Partition> dropped = new ArrayList<>();
    for (Partition found :
        scope == Scope.CHANGED ? touchedPartitions(table) : metastore.partitions(table)) {
      PublishedState.Partition partition = unregistered.remove(found.getValues());
      if (partition == null) {
        dropped.add(found);
      } else if (partition.step() == PublishedState.Step.SHOW
          || !found.getSd().getLocation().equals(location(partition))) {
        switched.add(pointed(found, location(partition)));
      }
    }
    List<Partition> added =
        unregistered.values().stream()
            .filter(
                partition ->
                    (scope == Scope.ALL
                            || (partition.step() == PublishedState.Step.SHOW && !partition.quiet()))
                        && commit.registers(partition))
            .map(partition -> definition.partition(table, partition.values(), location(partition)))
            .toList();
    boolean rowsMayMove =
        !destination.isAppendOnly()
            && Stream.of(switched, dropped, added).filter(some -> !some.isEmpty()).count() > 1;
    String empty = rowsMayMove ? folder.ensure(HiveFolder.EMPTY) : "";
    // Under `show: complete`, a partition's coming tells readers that it has its rows.
    boolean addsFirst = rowsMayMove && commit.show() == HiveOptions.Show.FIRST_ROWS;
    if (addsFirst) {
      add(added.stream().map(each -> pointed(each.deepCopy(), empty)).toList());
      switched.addAll(added);
    }
    if (rowsMayMove) {
      dropped.forEach(each -> switched.add(pointed(each, empty)));
    }
    for (List<Partition> batch : Lists.partition(switched, MOST_SWITCHED_AT_ONCE)) {
      change(
          thrift ->
              thrift.alter_partitions_with_environment_context(
                  database, name, batch, new EnvironmentContext(Map.of())));
    }
    dropped.forEach(each -> dropPartition(name, each.getValues()));
    if (!addsFirst) {
      add(added);
    }
  }

  private void add(List<Partition> partitions) {
    for (List<Partition> batch : Lists.partition(partitions, MetastoreClient.BATCH)) {
      change(thrift -> thrift.add_partitions(batch));
    }
  }

  private Partition pointed(Partition partition, String location) {
    partition.setSd(definition.storage(location));
    dropStatistics(partition.getParameters());
    return partition;
  }

  private String location(PublishedState.Partition partition) {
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
                    .filter(partition -> partition.step() == PublishedState.Step.SHOW)
                    .map(PublishedState.Partition::values),
                state.dropped().stream().map(PublishedState.Replaced::values))
            .map(values -> HiveNames.partitionName(keys, values))
            .distinct()
            .toList());
  }
}
