package io.lakehop.sql.catalog;

import static io.lakehop.sql.check.SqlErrors.badQuery;

import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.model.config.Config;
import io.lakehop.sql.changelog.FlinkRows;
import io.lakehop.sql.changelog.SourceFactory;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.hadoop.hive.metastore.api.Table;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/** The metastore as a read-only Flink SQL catalog, for the Hive tables that pipelines write. */
public final class HiveSqlCatalog extends ReadOnlyCatalog {
  private final Config config;
  private final Lake lake;

  public HiveSqlCatalog(String name, Config config, Lake lake) {
    super(
        name,
        "A pipeline's Hive tables can only be read, since it alone may change them. Write to another table.");
    this.config = config;
    this.lake = lake;
  }

  private MetastoreClient metastore() {
    return HiveWarehouse.of(lake).metastore();
  }

  @Override
  public List<String> listDatabases() {
    return metastore().call(thrift -> thrift.get_all_databases());
  }

  @Override
  public boolean databaseExists(String name) {
    return metastore().database(HiveNames.ofTable(name)).isPresent();
  }

  @Override
  public List<String> listTables(String database) {
    return metastore().call(thrift -> thrift.get_all_tables(HiveNames.ofTable(database)));
  }

  private Optional<Table> find(ObjectPath path) {
    return metastore()
        .table(HiveNames.ofTable(path.getDatabaseName()), HiveNames.ofTable(path.getObjectName()));
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return find(path).isPresent();
  }

  /** Whether a pipeline writes this table, so that this catalog can read it. */
  public boolean isLakehops(ObjectPath path) {
    return find(path).filter(HiveSqlCatalog::isLakehops).isPresent();
  }

  private static boolean isLakehops(Table table) {
    return table.getParameters().containsKey(MetastoreClient.FOLDER);
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    Table table = find(path).orElseThrow(() -> new TableNotExistException(getName(), path));
    if (!isLakehops(table)) {
      throw badQuery(
          "The metastore's %s is not a Hive table that Lakehop writes. Read it with `lakehop sql`, or through Flink's Hive connector."
              .formatted(path));
    }
    return FlinkRows.table(columnsOf(table))
        .partitionKeys(table.getPartitionKeys().stream().map(FieldSchema::getName).toList())
        .build();
  }

  private static List<Types.NestedField> columnsOf(Table table) {
    List<FieldSchema> all = new ArrayList<>(table.getSd().getCols());
    all.addAll(table.getPartitionKeys());
    List<Types.NestedField> columns = new ArrayList<>();
    for (FieldSchema field : all) {
      Type type = Types.fromPrimitiveString(field.getType().replace("bigint", "long"));
      columns.add(Types.NestedField.optional(columns.size() + 1, field.getName(), type));
    }
    return List.copyOf(columns);
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path, long epochMillis) {
    throw badQuery("A Hive table has no history. Ask the Iceberg table for an earlier time.");
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new TableFactory());
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath path) throws TableNotExistException {
    return foldersOf(find(path).orElseThrow(() -> new TableNotExistException(getName(), path)))
        .stream()
        .map(folder -> new CatalogPartitionSpec(folder.values()))
        .toList();
  }

  private List<HiveSource.Folder> foldersOf(Table table) {
    List<FieldSchema> keys = table.getPartitionKeys();
    if (keys.isEmpty()) {
      return List.of(new HiveSource.Folder(table.getSd().getLocation(), Map.of()));
    }
    return metastore().partitions(table).stream()
        .map(
            partition -> {
              Map<String, String> values = new LinkedHashMap<>();
              IntStream.range(0, keys.size())
                  .forEach(i -> values.put(keys.get(i).getName(), partition.getValues().get(i)));
              return new HiveSource.Folder(partition.getSd().getLocation(), values);
            })
        .toList();
  }

  @Override
  public void close() {
    lake.close();
  }

  private final class TableFactory implements SourceFactory, DynamicTableSinkFactory {
    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
      SourceFactory.checkHints(context, Set.of(), List.of());
      Table table = find(context.getObjectIdentifier().toObjectPath()).orElseThrow();
      return new HiveSource(config, lake, columnsOf(table), foldersOf(table));
    }

    @Override
    public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
      throw readOnly();
    }
  }
}
