package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.bench.check.Layouts;
import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.hive.files.HiveDefinition;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.lake.table.Lakes;
import io.lakehop.load.Server;
import io.lakehop.load.ShopWorkload;
import io.lakehop.model.config.Store;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.connect.MySqlSession;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.kafka.clients.admin.Admin;
import org.jspecify.annotations.Nullable;

/**
 * A benchmark's place on the servers. It reaches each before anything is made, and takes all away
 * at the end.
 */
final class BenchEnvironment implements AutoCloseable {
  private static final Set<Integer> PRIVILEGE_ERRORS = Set.of(1044, 1142);

  final Scope scope;
  final HopConfig configs;
  final Servers servers;
  final KafkaClients kafka;
  final Admin admin;
  private final @Nullable Lake iceberg;
  private final @Nullable Lake hive;
  private final @Nullable MySqlSession mysql;
  private boolean hasDatabase;

  BenchEnvironment(HopConfig configs, Servers servers, Set<Work> works) {
    this.scope = configs.scope();
    this.configs = configs;
    this.servers = servers;
    this.kafka = new KafkaClients(configs.kafka(), scope.topicPrefix());
    if (works.contains(Work.SNAPSHOT)
        && Stream.of("orders", "customers", "products")
            .anyMatch(
                table ->
                    servers
                        .config()
                        .requireMysql()
                        .captures(new TableName(scope.database(), table)))) {
      throw LakehopException.usage(
          "mysql.tables selects the benchmark's tables, so the config's own pipeline would copy them. Add \"lakehop_bench_*.*\" to mysql.exclude, and restart that pipeline first.");
    }
    kafka.countBrokers();
    this.mysql =
        works.contains(Work.SNAPSHOT) ? MySqlSession.open(servers.config().requireMysql()) : null;
    if (mysql != null) {
      new Preflight(mysql, configs.of(Work.SNAPSHOT, 1)).checkServer();
    }
    this.iceberg =
        works.contains(Work.SEQUENTIAL) || works.contains(Work.CLICKS)
            ? lake(Work.CLICKS, Store.ICEBERG)
            : null;
    this.hive = works.contains(Work.HIVE) ? lake(Work.HIVE, Store.HIVE) : null;
    this.admin = kafka.admin();
    if (!servers.areLocal()) {
      System.err.printf(
          "It uses the databases %s* and the topics %s*, and removes them at the end.%n",
          scope.database(), scope.topicPrefix());
    }
  }

  private Lake lake(Work work, Store store) {
    Lake lake = Lakes.open(configs.of(work, 1));
    lake.check(store);
    return lake;
  }

  Optional<MySqlSession> mysql() {
    return Optional.ofNullable(mysql);
  }

  /** Finds out first whether it can be dropped again, and read by the config's user. */
  void createDatabase(ShopWorkload shop) {
    String grant = "GRANT %s ON `lakehop\\_bench\\_%%`.* TO %s";
    Server writer = servers.writer();
    try {
      dropDatabase();
      hasDatabase = true;
      shop.fill(0, progress -> {});
    } catch (SQLException | LakehopException e) {
      if (!PRIVILEGE_ERRORS.contains(MySqlSession.errorCode(e))) {
        throw e instanceof SQLException refusal
            ? MySqlErrors.explain(refusal, writer.address(), writer.user())
            : (LakehopException) e;
      }

      throw LakehopException.setup(
          "MySQL's user %s may not write the benchmark's database. Name another with --user and --password-env, or run: %s"
              .formatted(
                  writer.user(),
                  grant.formatted("CREATE, DROP, SELECT, INSERT, UPDATE", writer.user())),
          e);
    }
    try {
      mysql().orElseThrow().query("SELECT 1 FROM " + scope.orders().quoted());
    } catch (LakehopException e) {
      throw LakehopException.setup(
          "The config's user can't read the benchmark's database. Run: "
              + grant.formatted("SELECT", servers.config().requireMysql().user()),
          e);
    }
  }

  /** With the settings of Lakehop's own. */
  void ensureTopic(String name, Mode mode) {
    try (Topics topics = new Topics(configs.of(iceberg == null ? Work.SNAPSHOT : Work.CLICKS, 1))) {
      Topics.Found topic = topics.find(name, mode).orElseGet(() -> topics.create(name, mode));
      topics.endOffsets(name, topic.partitions());
    }
  }

  List<Long> ends(String topic) {
    return TopicRange.of(kafka, admin, topic).map(TopicRange::ends).orElse(List.of());
  }

  Table table(String name) {
    return requireNonNull(iceberg)
        .icebergCatalog()
        .loadTable(TableIdentifier.of(scope.database(), name));
  }

  Table ensureTable(String name, Schema schema, PartitionSpec spec) {
    Catalog catalog = requireNonNull(iceberg).icebergCatalog();
    if (catalog instanceof SupportsNamespaces spaces
        && !spaces.namespaceExists(Namespace.of(scope.database()))) {
      spaces.createNamespace(Namespace.of(scope.database()));
    }
    TableIdentifier id = TableIdentifier.of(scope.database(), name);
    return catalog.tableExists(id) ? table(name) : catalog.createTable(id, schema, spec);
  }

  Lake hive() {
    return requireNonNull(hive);
  }

  LakeTableId hivePlace(String name) {
    return hive().place(Store.HIVE, scope.hiveDatabase(), name);
  }

  /** For the orders, by day. */
  void createHiveTable(String name) {
    String folder = hivePlace(name).requireFolder();
    HiveDefinition definition =
        new HiveDefinition(
            Layouts.hiveColumns().stream()
                .map(column -> new FieldSchema(column.name(), column.hiveType(), null))
                .toList(),
            List.of(new FieldSchema("dt", "string", null)),
            Set.of());
    var table = new org.apache.hadoop.hive.metastore.api.Table();
    table.setDbName(scope.hiveDatabase());
    table.setTableName(name);
    table.setTableType("EXTERNAL_TABLE");
    table.setParameters(Map.of("EXTERNAL", "TRUE"));
    table.setSd(definition.storage(folder));
    table.setPartitionKeys(definition.partitionKeys());
    HiveWarehouse.of(hive())
        .metastore()
        .ensureDatabase(scope.hiveDatabase(), new org.apache.hadoop.fs.Path(folder).getParent());
    HiveWarehouse.of(hive()).metastore().run(thrift -> thrift.create_table(table));
  }

  private interface Removal {
    void run() throws IOException, SQLException;
  }

  @Override
  public void close() {
    if (!servers.areLocal()) {
      if (hasDatabase) {
        remove("MySQL's database " + scope.database(), this::dropDatabase);
      }
      remove(
          "the topics that begin with " + scope.topicPrefix(),
          () ->
              kafka.get(
                  admin
                      .deleteTopics(
                          kafka.get(admin.listTopics().names()).stream()
                              .filter(topic -> topic.startsWith(scope.topicPrefix()))
                              .toList())
                      .all()));
      remove("Iceberg's database " + scope.database(), this::dropTables);
      remove("Hive's database " + scope.hiveDatabase(), this::dropHiveTables);
    }
    Quietly.close(iceberg, hive, mysql, () -> admin.close(Duration.ZERO));
  }

  private static void remove(String what, Removal removal) {
    try {
      removal.run();
    } catch (IOException | SQLException | RuntimeException e) {
      System.err.printf("Could not remove %s (%s). Remove it yourself.%n", what, Causes.summary(e));
    }
  }

  private void dropDatabase() throws SQLException {
    try (Connection connection = servers.writer().connect();
        Statement statement = connection.createStatement()) {
      statement.execute("DROP DATABASE IF EXISTS " + TableName.quote(scope.database()));
    }
  }

  private void dropTables() {
    Namespace database = Namespace.of(scope.database());
    Catalog catalog = iceberg == null ? null : iceberg.icebergCatalog();
    if (catalog instanceof SupportsNamespaces spaces && spaces.namespaceExists(database)) {
      catalog.listTables(database).forEach(table -> catalog.dropTable(table, true));
      spaces.dropNamespace(database);
    }
  }

  private void dropHiveTables() throws IOException {
    if (hive != null) {
      HiveFolder folder = HiveWarehouse.of(hive).folder(hivePlace("orders"));
      if (HiveWarehouse.of(hive).metastore().database(scope.hiveDatabase()).isPresent()) {
        for (String table :
            HiveWarehouse.of(hive)
                .metastore()
                .call(thrift -> thrift.get_all_tables(scope.hiveDatabase()))) {
          HiveWarehouse.of(hive)
              .metastore()
              .run(thrift -> thrift.drop_table(scope.hiveDatabase(), table, false));
        }
        HiveWarehouse.of(hive)
            .metastore()
            .run(thrift -> thrift.drop_database(scope.hiveDatabase(), false, false));
      }
      var tables = folder.resolve("").getParent();
      if (tables.getName().startsWith(scope.hiveDatabase())) {
        folder.files().delete(tables, true);
      }
    }
  }
}
