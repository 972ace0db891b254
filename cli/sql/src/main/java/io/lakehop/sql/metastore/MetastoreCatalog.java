package io.lakehop.sql.metastore;

import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.model.config.Config;
import io.lakehop.sql.catalog.HiveSqlCatalog;
import io.lakehop.sql.changelog.SourceFactory;
import io.lakehop.sql.check.SqlErrors;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.catalog.hive.HiveCatalog;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableFactory;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.Factory;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.conf.HiveConf;

/**
 * Flink's own Hive catalog on the config's metastore, except that {@link HiveSqlCatalog} reads the
 * tables that pipelines write. Flink's connector reads a NULL in a text partition column as {@code
 * __HIVE_DEFAULT_PARTITION__}, and its client does not work with a metastore 2.3.
 */
public final class MetastoreCatalog extends HiveCatalog {
  private static final String CLIENT_VERSION = "3.1.3";

  private final HiveSqlCatalog lakehops;

  private MetastoreCatalog(String name, HiveConf settings, HiveSqlCatalog lakehops) {
    super(name, DEFAULT_DB, settings, CLIENT_VERSION);
    this.lakehops = lakehops;
  }

  public static Catalog of(String name, Config config, Lake lake, Configuration hadoop) {
    HiveWarehouse hive = HiveWarehouse.of(lake);
    // Hive's client would retry for long, and then fail with less to go on.
    hive.metastore().check();
    HiveConf settings = new HiveConf(hadoop, HiveConf.class);
    settings.set("hive.metastore.uris", hive.metastore().address());
    return new MetastoreCatalog(name, settings, new HiveSqlCatalog(name, config, lake));
  }

  @Override
  public List<String> listDatabases() {
    return lakehops.listDatabases();
  }

  @Override
  public boolean databaseExists(String name) {
    return lakehops.databaseExists(name);
  }

  @Override
  public List<String> listTables(String database) {
    return lakehops.listTables(database);
  }

  @Override
  public boolean tableExists(ObjectPath path) {
    return lakehops.tableExists(path);
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path) throws TableNotExistException {
    return lakehops.isLakehops(path) ? lakehops.getTable(path) : super.getTable(path);
  }

  @Override
  public CatalogBaseTable getTable(ObjectPath path, long epochMillis) {
    return lakehops.getTable(path, epochMillis);
  }

  @Override
  @SuppressWarnings("deprecation") // Flink would take a table with no connector for a managed one.
  public boolean supportsManagedTable() {
    return false;
  }

  /** A table with no connector is a Hive table. */
  @Override
  public void createTable(ObjectPath path, CatalogBaseTable table, boolean ifAbsent)
      throws TableAlreadyExistException, DatabaseNotExistException {
    Map<String, String> options = new HashMap<>(table.getOptions());
    options.merge(
        "connector", "hive", (given, hive) -> given.equals(SourceFactory.NAME) ? hive : given);
    super.createTable(
        path, table instanceof CatalogTable plain ? plain.copy(options) : table, ifAbsent);
  }

  @Override
  public List<CatalogPartitionSpec> listPartitions(ObjectPath path)
      throws TableNotExistException, TableNotPartitionedException {
    return lakehops.isLakehops(path) ? lakehops.listPartitions(path) : super.listPartitions(path);
  }

  @Override
  public CatalogTableStatistics getTableStatistics(ObjectPath path) throws TableNotExistException {
    return lakehops.isLakehops(path)
        ? CatalogTableStatistics.UNKNOWN
        : super.getTableStatistics(path);
  }

  @Override
  public CatalogColumnStatistics getTableColumnStatistics(ObjectPath path)
      throws TableNotExistException {
    return lakehops.isLakehops(path)
        ? CatalogColumnStatistics.UNKNOWN
        : super.getTableColumnStatistics(path);
  }

  @Override
  public List<CatalogTableStatistics> bulkGetPartitionStatistics(
      ObjectPath path, List<CatalogPartitionSpec> partitions) throws PartitionNotExistException {
    return lakehops.isLakehops(path)
        ? Collections.nCopies(partitions.size(), CatalogTableStatistics.UNKNOWN)
        : super.bulkGetPartitionStatistics(path, partitions);
  }

  @Override
  public List<CatalogColumnStatistics> bulkGetPartitionColumnStatistics(
      ObjectPath path, List<CatalogPartitionSpec> partitions) throws PartitionNotExistException {
    return lakehops.isLakehops(path)
        ? Collections.nCopies(partitions.size(), CatalogColumnStatistics.UNKNOWN)
        : super.bulkGetPartitionColumnStatistics(path, partitions);
  }

  @Override
  public Optional<Factory> getFactory() {
    return Optional.of(new TableFactory(super.getFactory().orElseThrow()));
  }

  private final class TableFactory implements SourceFactory, DynamicTableSinkFactory {
    private final Factory flinks;

    TableFactory(Factory flinks) {
      this.flinks = flinks;
    }

    @Override
    public DynamicTableSource createDynamicTableSource(DynamicTableFactory.Context context) {
      return ((DynamicTableSourceFactory) factoryOf(context)).createDynamicTableSource(context);
    }

    @Override
    public DynamicTableSink createDynamicTableSink(DynamicTableFactory.Context context) {
      return ((DynamicTableSinkFactory) factoryOf(context)).createDynamicTableSink(context);
    }

    private Factory factoryOf(DynamicTableFactory.Context context) {
      ObjectPath path = context.getObjectIdentifier().toObjectPath();
      if (context.isTemporary()) {
        return flinks;
      }
      if (lakehops.isLakehops(path)) {
        return lakehops.getFactory().orElseThrow();
      }
      Map<String, String> options = context.getCatalogTable().getOptions();
      String format =
          options.getOrDefault(
              "table_type", options.getOrDefault("spark.sql.sources.provider", ""));
      if (format.matches("(?i)iceberg|delta|hudi|paimon")) {
        throw SqlErrors.badQuery(
            "%s is a table of format %s, whose files are not simply its rows. Use a catalog of that format."
                .formatted(path, format));
      }
      return flinks;
    }
  }
}
