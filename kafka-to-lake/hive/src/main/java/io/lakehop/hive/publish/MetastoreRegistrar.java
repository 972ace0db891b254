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
 * Brings the metastore in line with a {@link PublishedState}. Every step is idempotent.
 *
 * <p>One call switches the locations of all changed partitions, so a row that moves between
 * partitions is always in exactly one. A new partition points to an empty folder before that call,
 * and a dropped partition points there after it.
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

  /** Which partitions to compare with the metastore. */
  enum Scope {
    CHANGED,
    /** The changed partitions and all that the metastore has. Users' drops are not undone. */
    REGISTERED,
    ALL
  }

  /** Registers the table. Until it is stamped as fully registered, the scope is always ALL. */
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
    // Columns are added last, so that a new column never shows without its values.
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
            // The lookup below checks who owns it.
          }
        });
    return ownTable(name).orElseThrow();
  }

  /** The location of an unpartitioned table is the folder of its one partition. */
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

  /** Replaces the table, since a metastore can't alter partition columns or most types. */
  private void swap(Table old) {
    String name = old.getTableName();
    dropSparkMetadata(old);
    dropStatistics(old.getParameters());
    old.getParameters().remove(REGISTERED);
    old.getParameters().remove(HiveComments.DIGEST);
    String interim = HiveNames.interim(name);
    ownTable(interim).ifPresent(leftOver -> drop(interim));
    register(create(interim, old.getOwner(), old.getParameters()), Scope.ALL);
    copyGrants(old, interim);
    drop(name);
    finishSwap(name);
  }

  /** Grants follow a table through a rename, so the successor needs copies of its own. */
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

  /** Renames the successor of a swap to the table's name, if there is a successor. */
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
            && (!state.isPublished() || !table.getSd().getLocation().equals(tableLocation()));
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

  /** Spark would prefer its own copy of the columns and location, in a table that it made. */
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
    // Under `show: complete`, a partition must have its rows as soon as it appears.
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
            // An earlier attempt dropped it, and the answer was lost.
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
