package io.lakehop.bench;

import static java.util.Objects.requireNonNull;

import io.lakehop.bench.check.BenchSchemas;
import io.lakehop.cdc.preflight.Preflight;
import io.lakehop.hive.files.HiveDefinition;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.metastore.MetastoreClient;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.kafka.topic.Topics;
import io.lakehop.lake.table.Lakes;
import io.lakehop.load.shop.ShopServer;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.model.config.MySqlConfig;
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
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.hadoop.fs.Path;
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
 * A benchmark's settings, and its databases and topics on the servers. It checks every server
 * before anything is created, and on close removes all that it created on a user's servers.
 */
final class BenchEnvironment implements AutoCloseable {

  final BenchNames names;
  final HopConfig configs;
  final BenchServers servers;
  final Bench.Options options;
  final BenchSizes sizes;
  final BooleanSupplier stop;
  final KafkaClients kafka;
  final Admin admin;
  private final @Nullable Lake iceberg;
  private final @Nullable Lake hive;
  private final @Nullable MySqlSession mysql;
  private final List<Database> databases = new ArrayList<>();

  private record Database(ShopServer writer, String name) {}

  BenchEnvironment(
      BenchNames names,
      BenchServers servers,
      Bench.Options options,
      Set<Scenario> scenarios,
      BooleanSupplier stop) {
    this.names = names;
    this.options = options;
    this.sizes = options.sizes();
    this.stop = stop;
    this.configs = new HopConfig(names, servers.config(), sizes.parallelism());
    this.servers = servers;
    this.kafka = new KafkaClients(configs.kafka(), names.topicPrefix());
    boolean readsMySql = scenarios.stream().anyMatch(Scenario::endsInKafka);
    if (readsMySql
        && Stream.of("orders", "orders_1", "customers", "products")
            .flatMap(
                table ->
                    Stream.of(
                        new TableName(names.database(), table),
                        new TableName(names.shardDatabase(), table)))
            .anyMatch(
                table ->
                    servers.config().servers().stream()
                        .anyMatch(server -> server.captures(table)))) {
      throw LakehopException.usage(
          "mysql.tables selects the benchmark's tables, so the config's own pipeline would copy them. Add \"lakehop_bench_*.*\" to mysql.exclude, and restart that pipeline first.");
    }
    kafka.countBrokers();
    this.mysql = readsMySql ? MySqlSession.open(servers.config().servers().get(0)) : null;
    if (mysql != null) {
      new Preflight(mysql, configs.of(Scenario.SNAPSHOT, 1)).checkServer();
    }
    this.iceberg =
        scenarios.stream().anyMatch(Scenario::endsInIceberg)
            ? lake(Scenario.CLICKS, Store.ICEBERG)
            : null;
    this.hive = scenarios.contains(Scenario.HIVE) ? lake(Scenario.HIVE, Store.HIVE) : null;
    this.admin = kafka.admin();
    if (!servers.areLocal()) {
      System.err.printf(
          "It uses the databases %s* and the topics %s*, and removes them at the end.%n",
          names.database(), names.topicPrefix());
    }
  }

  private Lake lake(Scenario scenario, Store store) {
    Lake lake = Lakes.open(configs.of(scenario, 1));
    lake.check(store);
    return lake;
  }

  Optional<MySqlSession> mysql() {
    return Optional.ofNullable(mysql);
  }

  /**
   * Creates an empty shop on one of the servers, and checks that it can be dropped, and read by the
   * config's user.
   */
  void createDatabase(int server, String name, ShopWorkload shop) {
    String grant = "GRANT %s ON `lakehop\\_bench\\_%%`.* TO %s";
    ShopServer writer = servers.writers().get(server);
    MySqlConfig reader = servers.config().servers().get(server);
    Database database = new Database(writer, name);
    try {
      drop(database);
      databases.add(database);
      shop.fill(0, progress -> {});
    } catch (SQLException | LakehopException e) {
      if (!MySqlErrors.isDenial(MySqlSession.errorCode(e))) {
        throw e instanceof SQLException refusal
            ? MySqlErrors.explain(refusal, writer.address(), writer.user())
            : (LakehopException) e;
      }

      throw LakehopException.setup(
          "MySQL's user %s may not write the benchmark's database. Name another with --user and --password-env, or run: %s"
              .formatted(
                  writer.user(),
                  grant.formatted(
                      "CREATE, DROP, ALTER, REFERENCES, SELECT, INSERT, UPDATE, DELETE",
                      writer.user())),
          e);
    }
    try (MySqlSession session = MySqlSession.open(reader)) {
      session.query("SELECT 1 FROM " + new TableName(name, "products").quoted());
    } catch (LakehopException e) {
      throw LakehopException.setup(
          "The config's user can't read the benchmark's database. Run: "
              + grant.formatted("SELECT", reader.user()),
          e);
    }
  }

  /** Creates a peer's topic if it is missing, with the settings of Lakehop's own topics. */
  void ensureTopic(String name, Mode mode) {
    try (Topics topics =
        new Topics(configs.of(iceberg == null ? Scenario.SNAPSHOT : Scenario.CLICKS, 1))) {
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
        .loadTable(TableIdentifier.of(names.database(), name));
  }

  Table ensureTable(String name, Schema schema, PartitionSpec spec) {
    Catalog catalog = requireNonNull(iceberg).icebergCatalog();
    if (catalog instanceof SupportsNamespaces spaces
        && !spaces.namespaceExists(Namespace.of(names.database()))) {
      spaces.createNamespace(Namespace.of(names.database()));
    }
    TableIdentifier id = TableIdentifier.of(names.database(), name);
    return catalog.tableExists(id) ? table(name) : catalog.createTable(id, schema, spec);
  }

  HiveWarehouse hive() {
    return HiveWarehouse.of(requireNonNull(hive));
  }

  LakeTableId hivePlace(String name) {
    return requireNonNull(hive).place(Store.HIVE, names.hiveDatabase(), name);
  }

  /** Creates a peer's Hive table for the orders, partitioned by day. */
  void createHiveTable(String name) {
    String folder = hivePlace(name).requireFolder();
    HiveDefinition definition =
        new HiveDefinition(
            BenchSchemas.hiveColumns().stream()
                .map(column -> new FieldSchema(column.name(), column.hiveType(), null))
                .toList(),
            List.of(new FieldSchema("dt", "string", null)),
            Set.of());
    var table = new org.apache.hadoop.hive.metastore.api.Table();
    table.setDbName(names.hiveDatabase());
    table.setTableName(name);
    table.setTableType("EXTERNAL_TABLE");
    table.setParameters(Map.of("EXTERNAL", "TRUE"));
    table.setSd(definition.storage(folder));
    table.setPartitionKeys(definition.partitionKeys());
    MetastoreClient metastore = hive().metastore();
    metastore.ensureDatabase(names.hiveDatabase(), new Path(folder).getParent());
    metastore.run(thrift -> thrift.create_table(table));
  }

  private interface Removal {
    void run() throws IOException, SQLException;
  }

  @Override
  public void close() {
    if (!servers.areLocal()) {
      databases.forEach(
          database -> remove("MySQL's database " + database.name, () -> drop(database)));
      remove("the topics that begin with " + names.topicPrefix(), this::deleteTopics);
      remove("Iceberg's database " + names.database(), this::dropTables);
      remove("Hive's database " + names.hiveDatabase(), this::dropHiveTables);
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

  private static void drop(Database database) throws SQLException {
    try (Connection connection = database.writer.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("DROP DATABASE IF EXISTS " + TableName.quote(database.name));
    }
  }

  private void deleteTopics() {
    List<String> topics =
        kafka.get(admin.listTopics().names()).stream()
            .filter(topic -> topic.startsWith(names.topicPrefix()))
            .toList();
    kafka.get(admin.deleteTopics(topics).all());
  }

  private void dropTables() {
    Namespace database = Namespace.of(names.database());
    Catalog catalog = iceberg == null ? null : iceberg.icebergCatalog();
    if (catalog instanceof SupportsNamespaces spaces && spaces.namespaceExists(database)) {
      catalog.listTables(database).forEach(table -> catalog.dropTable(table, true));
      spaces.dropNamespace(database);
    }
  }

  private void dropHiveTables() throws IOException {
    if (hive != null) {
      String database = names.hiveDatabase();
      HiveFolder folder = hive().folder(hivePlace("orders"));
      MetastoreClient metastore = hive().metastore();
      if (metastore.database(database).isPresent()) {
        for (String table : metastore.call(thrift -> thrift.get_all_tables(database))) {
          metastore.run(thrift -> thrift.drop_table(database, table, false));
        }
        metastore.run(thrift -> thrift.drop_database(database, false, false));
      }
      Path tables = folder.resolve("").getParent();
      if (tables.getName().startsWith(database)) {
        folder.files().delete(tables, true);
      }
    }
  }
}
