package io.lakehop.lake.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.HiveConfig;
import io.lakehop.contract.config.LakeConfig;
import io.lakehop.contract.error.Causes;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Store;
import io.lakehop.contract.wire.TableName;
import io.lakehop.lake.hive.HiveFolder;
import io.lakehop.lake.hive.HiveNames;
import io.lakehop.lake.hive.MetastoreClient;
import java.io.Closeable;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.flink.util.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.jspecify.annotations.Nullable;

/** The configured stores, and where each table goes in them. */
public final class Lake implements AutoCloseable {
  private static final Pattern UNFIT_FOR_A_FOLDER =
      Pattern.compile("|\\.\\.?|.*[/\\\\:\\p{Cntrl}].*", Pattern.DOTALL);
  private static final TableIdentifier LEDGER = TableIdentifier.of(HiveFolder.PRIVATE, "ledger");

  private final LakeConfig config;
  private final Configuration hadoop = new Configuration();
  private final @Nullable Catalog iceberg;
  private final @Nullable MetastoreClient metastore;

  /** The metastore is not contacted until it is needed. */
  public Lake(Config pipeline) {
    this.config = pipeline.requireLake();
    hadoop.set("fs.file.impl", LocalDisk.class.getName());
    hadoop.setBoolean("fs.file.impl.disable.cache", true);
    this.iceberg =
        config.iceberg() == null
            ? null
            : open(config.iceberg().catalog().reveal(), new Configuration(hadoop));
    this.metastore = config.hive() == null ? null : new MetastoreClient(config.hive(), hadoop);
  }

  private static Catalog open(Map<String, String> properties, Configuration hadoop) {
    try {
      return CatalogUtil.buildIcebergCatalog("lake", properties, hadoop);
    } catch (RuntimeException e) {
      // A URI can hold a password, so neither it nor the cause is passed on.
      String uri = properties.getOrDefault("uri", "its URI");
      throw LakehopException.setup(
          "Can't open the Iceberg catalog (%s). Check lake.iceberg.catalog."
              .formatted(Causes.summary(e).replace(uri, "its URI")));
    }
  }

  /** Throws if a warehouse is a local folder that could not be written to. Changes nothing. */
  public void checkWritable() {
    if (config.iceberg() != null) {
      checkWritable(
          config.iceberg().catalog().reveal().get("warehouse"), "lake.iceberg.catalog.warehouse");
    }
    if (config.hive() != null) {
      checkWritable(config.hive().warehouse(), "lake.hive.warehouse");
    }
  }

  private static void checkWritable(@Nullable String warehouse, String setting) {
    if (warehouse == null || !warehouse.startsWith("file:")) {
      return;
    }
    Path folder = Path.of(new org.apache.hadoop.fs.Path(warehouse).toUri().getPath());
    while (!Files.exists(folder) && folder.getParent() != null) {
      folder = folder.getParent();
    }
    if (!Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw LakehopException.setup(
          "Can't write the warehouse: %s is not a writable folder. Mend that, or change %s."
              .formatted(folder, setting));
    }
  }

  public HiveConfig hive() {
    return config.requireHive();
  }

  public MetastoreClient metastore() {
    return requireNonNull(metastore);
  }

  public HiveFolder folder(Place place) {
    return new HiveFolder(place.requireFolder(), hadoop);
  }

  /**
   * Where a table goes.
   *
   * @param configured its {@code name} in the config
   * @throws TableProblem if that would lead out of the table's own folder
   */
  public Place place(Store store, TableName table, @Nullable String configured) {
    String database =
        (store == Store.HIVE ? hive().database() : config.requireIceberg().database())
            .replace("{db}", table.database());
    String name = table.table();
    if (configured != null) {
      int dot = configured.indexOf('.');
      database = dot < 0 ? database : configured.substring(0, dot);
      name = configured.substring(dot + 1);
    }
    return place(store, database, name);
  }

  public Place place(Store store, String database, String name) {
    if (store == Store.HIVE && !database.isEmpty() && !name.isEmpty()) {
      String hiveDatabase = HiveNames.ofTable(database);
      String hiveName = HiveNames.ofTable(name);
      return new Place(
          store, hiveDatabase, hiveName, metastore().folderFor(hiveDatabase, hiveName));
    }
    if (UNFIT_FOR_A_FOLDER.matcher(database).matches()
        || UNFIT_FOR_A_FOLDER.matcher(name).matches()) {
      throw new TableProblem(
          "%s.%s can't name a folder in the lake. Give the table another name in the config, with `name: database.table`, and restart."
              .formatted(database, name));
    }
    return new Place(store, database, name, null);
  }

  Catalog catalog(Place place) {
    return place.isHive()
        ? new HadoopCatalog(hadoop, place.requireFolder())
        : requireNonNull(iceberg);
  }

  static TableIdentifier identifier(Place place) {
    return place.isHive() ? LEDGER : TableIdentifier.of(place.database(), place.name());
  }

  /** The Iceberg table at a place, or the ledger of the Hive table there. */
  public Optional<Table> find(Place place) {
    try {
      return Optional.of(load(place));
    } catch (NoSuchTableException e) {
      return Optional.empty();
    }
  }

  public Table load(Place place) {
    return LastingOperations.load(() -> catalog(place).loadTable(identifier(place)));
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(metastore, iceberg instanceof Closeable closeable ? closeable : null);
  }
}
