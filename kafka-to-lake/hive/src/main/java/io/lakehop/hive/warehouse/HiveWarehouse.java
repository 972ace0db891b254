package io.lakehop.hive.warehouse;

import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.files.LedgerPartitioning;
import io.lakehop.iceberg.catalog.FolderCatalog;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.ReloadingOperations;
import io.lakehop.iceberg.catalog.Warehouse;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.storage.S3Access;
import io.lakehop.iceberg.storage.S3Settings;
import io.lakehop.iceberg.storage.StorageCheck;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Partitioning;
import io.lakehop.model.config.HiveConfig;
import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.process.Quietly;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/** The Hive target: the metastore, each table's folder, and the ledger in that folder. */
public final class HiveWarehouse implements Warehouse {
  private static final TableIdentifier LEDGER = TableIdentifier.of(HiveFolder.PRIVATE, "ledger");

  private final HiveConfig config;
  private final @Nullable String warehouse;
  private final MetastoreClient metastore;
  private final MetastoreCharset charset;
  private final Map<String, String> s3;
  private final S3Access access;
  private final Configuration hadoop;

  public HiveWarehouse(LakeConfig lake, Configuration base) {
    this.config = lake.requireHive();
    this.warehouse = lake.requireHive().warehouse();
    this.metastore =
        new MetastoreClient(lake.requireHive().metastore(), base, "lake.hive.metastore");
    this.charset = new MetastoreCharset(metastore);
    this.s3 = S3Settings.forHive(lake, base);
    this.access = new S3Access(s3, base);
    this.hadoop = access.hadoop();
  }

  /** The lake's config must have the Hive target. */
  public static HiveWarehouse of(Lake lake) {
    return (HiveWarehouse) lake.warehouse(Store.HIVE);
  }

  public HiveConfig config() {
    return config;
  }

  @Override
  public String check() {
    if (warehouse != null) {
      StorageCheck.check(warehouse, "lake.hive.warehouse", hadoop, s3);
    }
    metastore.check();
    return "Hive metastore at " + metastore.address();
  }

  /** The Hadoop settings through which the tables' folders are reached. */
  public Configuration hadoop() {
    return hadoop;
  }

  public MetastoreClient metastore() {
    return metastore;
  }

  /** Whether the metastore can hold this partition value of a table. */
  public boolean keeps(String partitionValue, LakeTableId place) {
    return charset.canStore(
        partitionValue, place.database(), place.name(), () -> folder(place.requireFolder()));
  }

  public HiveFolder folder(LakeTableId place) {
    return folder(place.requireFolder());
  }

  public HiveFolder folder(String location) {
    return new HiveFolder(location, hadoop);
  }

  @Override
  public Partitioning partitioning() {
    return LedgerPartitioning.INSTANCE;
  }

  @Override
  public Optional<Runnable> takeover(Destination wanted) {
    return HiveClaim.check(this, wanted)
        .filter(table -> !Ownership.isOurs(wanted, table.getParameters()))
        .map(table -> () -> HiveClaim.make(this, wanted, table));
  }

  @Override
  public void checkVacant(LakeTableId place) {
    if (folder(place).holdsData()) {
      throw new TableProblem(
          ProblemCode.FOREIGN_TABLE,
          "Folder %s holds files that Lakehop has no record of. Move them away, or give the table another `name`, and restart."
              .formatted(place.folder()));
    }
  }

  @Override
  public LakeTableId place(String database, String name) {
    if (database.isEmpty() || name.isEmpty()) {
      throw Warehouse.unfitName(database, name);
    }
    String hiveDatabase = HiveNames.ofTable(database);
    String hiveName = HiveNames.ofTable(name);
    // A crash can come between the drop of a table and the rename of its successor.
    var table =
        metastore
            .table(hiveDatabase, hiveName)
            .or(() -> metastore.table(hiveDatabase, HiveNames.interim(hiveName)));
    return new LakeTableId(
        Store.HIVE,
        hiveDatabase,
        hiveName,
        table.flatMap(this::folderOf).orElseGet(() -> newFolder(hiveDatabase, hiveName)),
        table.map(HiveClaim::userPartitionKeys).orElse(List.of()));
  }

  /** A user's table keeps its location, unless it holds files: those are left untouched. */
  private Optional<String> folderOf(org.apache.hadoop.hive.metastore.api.Table table) {
    if (table.getParameters().containsKey(MetastoreClient.FOLDER) || !HiveClaim.isPlain(table)) {
      return Optional.ofNullable(table.getParameters().get(MetastoreClient.FOLDER));
    }
    String location = new Path(table.getSd().getLocation()).toString();
    return Optional.of(folder(location).holdsData() ? location + "-lakehop" : location);
  }

  private String newFolder(String database, String name) {
    Optional<Database> existing =
        warehouse == null ? metastore.database(database) : Optional.empty();
    Path parent =
        existing
            .map(found -> new Path(found.getLocationUri()))
            .orElseGet(
                () ->
                    new Path(
                        warehouse == null ? metastore.warehouse() : warehouse, database + ".db"));
    // Engines skip a folder whose name starts with an underscore.
    Path folder = new Path(parent, name.startsWith("_") ? "t-" + name : name);
    return folder(folder.toString()).files().makeQualified(folder).toString();
  }

  private Catalog ledgers(LakeTableId place) {
    return new FolderCatalog(
        "hadoop", Map.of(CatalogProperties.WAREHOUSE_LOCATION, place.requireFolder()), hadoop);
  }

  @Override
  public Catalog.TableBuilder build(LakeTableId place, Schema schema) {
    folder(place.requireFolder()).checkCommitsAreSafe();
    return ledgers(place).buildTable(LEDGER, schema);
  }

  @Override
  public void drop(LakeTableId place) {
    if (metastore
        .table(place.database(), place.name())
        .filter(
            table ->
                place.requireFolder().equals(table.getParameters().get(MetastoreClient.FOLDER)))
        .isPresent()) {
      metastore.run(thrift -> thrift.drop_table(place.database(), place.name(), false));
    }
    try {
      folder(place).files().delete(folder(place).resolve(""), true);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Table load(LakeTableId place) {
    return ReloadingOperations.load(() -> ledgers(place).loadTable(LEDGER));
  }

  @Override
  public Optional<Table> find(LakeTableId place) {
    try {
      return Optional.of(load(place));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    Quietly.close(metastore, access);
  }
}
