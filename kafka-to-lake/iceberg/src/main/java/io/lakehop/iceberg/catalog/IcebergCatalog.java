package io.lakehop.iceberg.catalog;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.storage.S3Settings;
import io.lakehop.iceberg.storage.StorageCheck;
import io.lakehop.iceberg.table.IcebergPartitioning;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Partitioning;
import io.lakehop.model.config.LakeConfig;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.process.JdbcDrivers;
import io.lakehop.model.process.Quietly;
import java.io.Closeable;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.aws.glue.GlueCatalog;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.ResolvingFileIO;
import org.jspecify.annotations.Nullable;

/** The configured Iceberg catalog, and what its type needs beyond Iceberg's own client. */
final class IcebergCatalog implements Warehouse {
  private static final String SETTING = "lake.iceberg.catalog";
  private static final Pattern UNFIT_FOR_A_FOLDER =
      Pattern.compile("|\\.\\.?|.*[/\\\\:\\p{Cntrl}].*", Pattern.DOTALL);

  /** Not for ResolvingFileIO, which would pick Iceberg clients that a vendor's jars lack. */
  private static final Pattern VENDORS = Pattern.compile("(gs|abfss?|wasbs?):.*");

  private static final List<Class<?>> REFUSALS =
      List.of(
          NotAuthorizedException.class,
          ForbiddenException.class,
          BadRequestException.class,
          IllegalArgumentException.class);
  private static final Set<String> NO_SUCH_SQL_TABLE = Set.of("42S02", "42P01");

  private final String type;
  private final Map<String, String> properties;
  private final Configuration hadoop;
  private final boolean readOnly;
  private final @Nullable MetastoreClient metastore;
  private final @Nullable AbandonedLocks locks;
  private final Catalog catalog;

  /** Kept for {@link #close}, because a Hive catalog does not close its FileIO. */
  private volatile @Nullable FileIO hiveFileIo;

  IcebergCatalog(LakeConfig lake, Configuration hadoop, boolean readOnly) {
    this.type = lake.requireIceberg().type();
    this.hadoop = hadoop;
    this.readOnly = readOnly;
    this.properties = S3Settings.forIceberg(lake, hadoop);
    this.metastore =
        type.equals("hive")
            ? new MetastoreClient(properties.get(CatalogProperties.URI), hadoop, SETTING + ".uri")
            : null;
    this.locks = metastore == null ? null : new AbandonedLocks(metastore, hadoop);
    if (metastore != null) {
      properties.put(CatalogProperties.URI, metastore.address());
    }
    if (Set.of("hive", "jdbc", "nessie").contains(type)
        && !VENDORS
            .matcher(properties.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, ""))
            .matches()) {
      properties.putIfAbsent(CatalogProperties.FILE_IO_IMPL, ResolvingFileIO.class.getName());
    }
    if (metastore != null || type.equals("jdbc")) {
      // With the default of two connections, two tables' hung calls would block all others.
      properties.putIfAbsent(CatalogProperties.CLIENT_POOL_SIZE, "16");
    }
    if (type.equals("jdbc")) {
      prepareJdbc(properties, readOnly);
    }
    this.catalog =
        open(properties, metastore == null ? hadoop : CatalogClients.withoutResending(hadoop));
    if (catalog instanceof HiveCatalog hive) {
      CatalogClients.install(hive);
    }
  }

  Catalog catalog() {
    return catalog;
  }

  private static void prepareJdbc(Map<String, String> properties, boolean readOnly) {
    JdbcDrivers.register();
    String uri = requireNonNull(properties.get(CatalogProperties.URI));
    try {
      DriverManager.getDriver(uri);
    } catch (SQLException e) {
      throw LakehopException.usage(
          "No JDBC driver takes %s. Mend %s.uri, or add the driver's jar to lake.jars."
              .formatted(uri, SETTING));
    }
    // Without a timeout, a connection left half open by a failover would block commits for good.
    if (uri.matches("jdbc:(mysql|mariadb|postgresql):.*") && !uri.contains("socketTimeout")) {
      properties.putIfAbsent(
          "jdbc.socketTimeout", uri.startsWith("jdbc:postgresql:") ? "120" : "120000");
    }
    if (uri.startsWith("jdbc:mysql:")) {
      // Otherwise Iceberg would take another database's catalog tables for this database's.
      properties.putIfAbsent("jdbc.nullDatabaseMeansCurrent", "true");
    }
    if (readOnly) {
      properties.put("jdbc.init-catalog-tables", "false");
      properties.remove("jdbc.schema-version");
    }
  }

  private static Catalog open(Map<String, String> properties, Configuration hadoop) {
    try {
      String name = properties.getOrDefault("name", "lake");
      return "hadoop".equals(properties.get("type"))
          ? new FolderCatalog(name, properties, new Configuration(hadoop))
          : CatalogUtil.buildIcebergCatalog(name, properties, new Configuration(hadoop));
    } catch (RuntimeException e) {
      if ("hadoop".equals(properties.get("type"))) {
        checkWarehouse(properties, hadoop);
      }
      throw unusable(properties, e);
    }
  }

  /** Skips a REST catalog, whose warehouse is only a name on its server. */
  private static void checkWarehouse(Map<String, String> properties, Configuration hadoop) {
    String warehouse = properties.get(CatalogProperties.WAREHOUSE_LOCATION);
    if (warehouse != null && !"rest".equals(properties.get("type"))) {
      StorageCheck.check(warehouse, SETTING + ".warehouse", hadoop, properties);
    }
  }

  private static LakehopException unusable(
      Map<String, String> properties, RuntimeException failure) {
    String uri = properties.get(CatalogProperties.URI);
    String message =
        "Can't open the Iceberg catalog%s (%s). Check %s, %s."
            .formatted(
                uri == null ? "" : " at " + uri,
                Causes.summary(failure),
                SETTING,
                Causes.has(failure, NoSuchMethodException.class)
                    ? "and that the classes which it names are in lake.jars"
                    : "its login, and that its server is running");
    return sqlState(failure).matches("(28|3D|42).*")
            || REFUSALS.stream().anyMatch(type -> type.isInstance(failure))
        ? LakehopException.setup(message, failure)
        : LakehopException.outage(ProblemCode.LAKE_AWAY, message, failure);
  }

  private static String sqlState(RuntimeException failure) {
    return Causes.find(failure, SQLException.class).map(SQLException::getSQLState).orElse("");
  }

  @Override
  public String check() {
    if (metastore != null) {
      metastore.check();
      if (metastore.database("@hive#default").isEmpty()) {
        throw LakehopException.setup(
            "The metastore at %s is older than Hive 3, which a catalog of type hive needs. Upgrade it, or use a catalog of type jdbc, rest or hadoop."
                .formatted(metastore.address()));
      }
      if (readOnly && hadoop.getBoolean("iceberg.engine.hive.lock-enabled", true)) {
        checkLocks(metastore);
      }
    }
    checkWarehouse(properties, hadoop);

    return "Iceberg catalog, "
        + type
        + (properties.containsKey(CatalogProperties.URI)
            ? " at " + properties.get(CatalogProperties.URI)
            : "");
  }

  /** A metastore without its transaction tables answers every call except those on locks. */
  private static void checkLocks(MetastoreClient metastore) {
    try {
      metastore.run(thrift -> thrift.show_locks(new ShowLocksRequest()));
    } catch (TableProblem e) {
      throw LakehopException.setup(
          "The metastore at %s keeps no locks, which each commit to a catalog of type hive takes. Give it its transaction tables with Hive's schematool. From Hive 4 on, `hadoop: {iceberg.engine.hive.lock-enabled: false}` under `lake` does without them."
              .formatted(metastore.address()),
          e);
    }
  }

  @Override
  public void ping() {
    try {
      if (metastore == null
          && !type.equals("hadoop")
          && catalog instanceof SupportsNamespaces databases) {
        databases.namespaceExists(Namespace.of("default"));
      }
    } catch (RuntimeException e) {
      throw unusable(properties, e);
    }
  }

  /** A metastore takes only Hive's names, and so does Glue unless its validation is off. */
  @Override
  public LakeTableId place(String database, String name) {
    boolean checkedByGlue =
        catalog instanceof GlueCatalog
            && !Boolean.parseBoolean(properties.get("glue.skip-name-validation"));
    if ((metastore != null || checkedByGlue) && !database.isEmpty() && !name.isEmpty()) {
      return new LakeTableId(Store.ICEBERG, HiveNames.ofTable(database), HiveNames.ofTable(name));
    }
    // Iceberg's S3 client cuts a path off at # and ?, which would give all files one name.
    boolean cutOff =
        !type.equals("hadoop") && Pattern.compile("[#?]").matcher(database + name).find();
    if (cutOff
        || UNFIT_FOR_A_FOLDER.matcher(database).matches()
        || UNFIT_FOR_A_FOLDER.matcher(name).matches()) {
      throw Warehouse.unfitName(database, name);
    }
    return new LakeTableId(Store.ICEBERG, database, name);
  }

  static TableIdentifier identifier(LakeTableId place) {
    return TableIdentifier.of(place.database(), place.name());
  }

  @Override
  public Table load(LakeTableId place) {
    Table table = ReloadingOperations.load(() -> catalog.loadTable(identifier(place)));
    if (metastore != null) {
      hiveFileIo = table.io();
    }
    return table;
  }

  /** Throws a {@link TableProblem} if the name belongs to a table that is not Iceberg's. */
  @Override
  public Optional<Table> find(LakeTableId place) {
    try {
      return Optional.of(load(place));
    } catch (NoSuchTableException e) {
      // If the metastore has an Iceberg table now, it was created after the load above.
      if (metastore != null
          && metastore
              .table(place.database(), place.name())
              .filter(found -> !"iceberg".equalsIgnoreCase(found.getParameters().get("table_type")))
              .isPresent()) {
        throw new TableProblem(
            ProblemCode.FOREIGN_TABLE,
            "The metastore's %s is no Iceberg table. Give this table another `name` or `database` in the config, or else drop that one, and restart."
                .formatted(place));
      }
      return Optional.empty();
    } catch (RuntimeException e) {
      if (readOnly && NO_SUCH_SQL_TABLE.contains(sqlState(e))) {
        return Optional.empty();
      }
      throw e;
    }
  }

  boolean hasStorageHandler(LakeTableId place) {
    return metastore != null
        && metastore
            .table(place.database(), place.name())
            .filter(table -> table.getParameters().containsKey("storage_handler"))
            .isPresent();
  }

  @Override
  public void drop(LakeTableId place) {
    catalog.dropTable(identifier(place), true);
  }

  @Override
  public void willWrite(LakeTableId place) {
    if (locks != null) {
      locks.watch(place);
    }
  }

  @Override
  public Partitioning partitioning() {
    return IcebergPartitioning.INSTANCE;
  }

  @Override
  public Catalog.TableBuilder build(LakeTableId place, Schema schema) {
    Namespace database = identifier(place).namespace();
    if (catalog instanceof SupportsNamespaces databases && !databases.namespaceExists(database)) {
      if (catalog instanceof HiveCatalog hive
          && metastore != null
          && !properties.containsKey(CatalogProperties.WAREHOUSE_LOCATION)) {
        hive.getConf().set(MetastoreClient.WAREHOUSE, metastore.warehouse());
      }
      try {
        databases.createNamespace(database);
      } catch (AlreadyExistsException e) {
        // Another pipeline was first.
      }
    }
    return catalog.buildTable(identifier(place), schema);
  }

  @Override
  public void close() {
    Quietly.close(
        locks, metastore, hiveFileIo, catalog instanceof Closeable closeable ? closeable : null);
  }
}
