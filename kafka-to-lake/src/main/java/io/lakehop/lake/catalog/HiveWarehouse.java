package io.lakehop.lake.catalog;

import io.lakehop.contract.config.LakeConfig;
import io.lakehop.contract.wire.Store;
import io.lakehop.lake.hive.Alphabet;
import io.lakehop.lake.hive.HiveFolder;
import io.lakehop.lake.hive.HiveNames;
import io.lakehop.lake.hive.MetastoreClient;
import io.lakehop.lake.storage.S3Access;
import io.lakehop.lake.storage.S3Settings;
import io.lakehop.lake.storage.Warehouses;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.util.IOUtils;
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

/** The Hive target: its metastore, each table's folder, and the ledger in that. */
final class HiveWarehouse implements AutoCloseable {
  private static final TableIdentifier LEDGER = TableIdentifier.of(HiveFolder.PRIVATE, "ledger");

  private final @Nullable String warehouse;
  private final MetastoreClient metastore;
  private final Alphabet alphabet;
  private final Map<String, String> s3;
  private final S3Access access;
  private final Configuration hadoop;

  HiveWarehouse(LakeConfig lake, Configuration base) {
    this.warehouse = lake.requireHive().warehouse();
    this.metastore =
        new MetastoreClient(lake.requireHive().metastore(), base, "lake.hive.metastore");
    this.alphabet = new Alphabet(metastore);
    this.s3 = S3Settings.forHive(lake, base);
    this.access = new S3Access(s3, base);
    this.hadoop = access.hadoop();
  }

  /** Throws unless the metastore and the warehouse answer, and gives the metastore's address. */
  String check() {
    if (warehouse != null) {
      Warehouses.check(warehouse, "lake.hive.warehouse", hadoop, s3);
    }
    metastore.check();
    return metastore.address();
  }

  MetastoreClient metastore() {
    return metastore;
  }

  boolean keeps(String partitionValue, Place place) {
    return alphabet.has(
        partitionValue, place.database(), place.name(), () -> folder(place.requireFolder()));
  }

  HiveFolder folder(String location) {
    return new HiveFolder(location, hadoop);
  }

  Place place(String database, String name) {
    if (database.isEmpty() || name.isEmpty()) {
      throw Lake.unfitName(database, name);
    }
    String hiveDatabase = HiveNames.ofTable(database);
    String hiveName = HiveNames.ofTable(name);
    // A crash can come between the drop of a table and the rename of its successor.
    var table =
        metastore
            .table(hiveDatabase, hiveName)
            .or(() -> metastore.table(hiveDatabase, HiveNames.interim(hiveName)));
    return new Place(
        Store.HIVE,
        hiveDatabase,
        hiveName,
        table.flatMap(this::folderOf).orElseGet(() -> newFolder(hiveDatabase, hiveName)),
        table.map(HiveClaim::givenKeys).orElse(List.of()));
  }

  /**
   * A table that users made keeps its location, unless their files are there, which then stay as
   * they are.
   */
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

  private Catalog ledgers(Place place) {
    return new FolderCatalog(
        "hadoop", Map.of(CatalogProperties.WAREHOUSE_LOCATION, place.requireFolder()), hadoop);
  }

  Catalog.TableBuilder buildLedger(Place place, Schema schema) {
    folder(place.requireFolder()).checkCommitsAreSafe();
    return ledgers(place).buildTable(LEDGER, schema);
  }

  Table loadLedger(Place place) {
    return LastingOperations.load(() -> ledgers(place).loadTable(LEDGER));
  }

  Optional<Table> findLedger(Place place) {
    try {
      return Optional.of(loadLedger(place));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(metastore, access);
  }
}
