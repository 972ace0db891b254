package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cli.run.LocalPipeline;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.StreamEnds;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.ResyncRequest;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.KafkaBroker;
import io.lakehop.stack.Metastore;
import io.lakehop.verify.check.Plan;
import io.lakehop.verify.compare.Verifier;
import io.lakehop.verify.compare.VerifyReport;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;

/**
 * A pipeline under test: its folder, its config file, and the ways to run it and to read what it
 * wrote. A test edits the config as text, runs the real command ({@link #start}) or the same code
 * in this process ({@link #sync}), and reads the lake with Spark.
 *
 * <p>Tests share the servers, so the pipeline's name and its databases' names must be unique among
 * all test classes. Methods that take a bare table name expect a database that is named as the
 * pipeline. Closing kills the commands that still run.
 */
final class Mirror implements AutoCloseable {
  final Path folder;

  /** The servers by their keys in {@code mysql.servers}. A lone one has the key null. */
  final Map<String, Database> servers = new LinkedHashMap<>();

  private final String name;
  private final Database mysql;
  private final List<Run> runs = new ArrayList<>();
  private final KafkaClients clients;
  private final ControlLog log;
  private Metastore metastore;
  private Map<String, String> catalog;

  /** Mirrors every table of the databases that match a glob. */
  Mirror(String name, Database mysql, String databases) {
    this(name, mysql, databases, Servers.kafka());
  }

  Mirror(String name, Database mysql, String databases, KafkaBroker kafka) {
    this.name = name;
    this.mysql = mysql;
    servers.put(null, mysql);
    this.folder = Servers.folder(name);
    this.catalog = Map.of("type", "hadoop", "warehouse", folder.resolve("warehouse").toString());
    write(
        """
        name: %s
        mysql:
          host: 127.0.0.1
          port: %d
          user: cdc
          password: %s
          tables: ["%s.*"]
          snapshot: {chunk-rows: 100000}
        kafka:
          bootstrap-servers: %s
          topics: {partitions: 2}
        lake:
          commit-interval: 1s
          iceberg:
            catalog: {type: hadoop, warehouse: ./warehouse}
        """
            .formatted(
                name,
                mysql.server().port(),
                Servers.PASSWORD,
                databases,
                kafka.bootstrapServers()));
    this.clients =
        new KafkaClients(ConfigReader.read(folder.resolve("lakehop.yaml"), ConfigPart.KAFKA));
    this.log = new ControlLog(clients);
  }

  /** Creates a database, and a pipeline of the same name for it. */
  static Mirror of(String database, String script) {
    Servers.mysql().create(database, script);
    return new Mirror(database, Servers.mysql(), database);
  }

  /**
   * A pipeline with both targets and no MySQL. The caller appends the entries of {@code streams}.
   */
  static Mirror ofStreams(String name) {
    Mirror mirror = new Mirror(name, Servers.mysql(), name);
    return mirror.withoutMySql().withHive().append("streams:");
  }

  Mirror withoutMySql() {
    return write(config().replaceAll("(?s)mysql:.*?kafka:", "kafka:"));
  }

  /** Reads the server as "east", and another at some port as "west". */
  Mirror withWest(Database west, int port) {
    servers.clear();
    servers.put("east", mysql);
    servers.put("west", west);
    return replace(
        "  user: cdc\n", "  user: cdc\n  servers: {east: {}, west: {port: %d}}\n".formatted(port));
  }

  Mirror withHive() {
    return withHive(Servers.metastore());
  }

  /**
   * Adds the Hive target. Pipelines share the metastore, so the pipeline's name prefixes each Hive
   * database.
   */
  Mirror withHive(Metastore server) {
    metastore = server;
    return replace(
        "  iceberg:\n    catalog",
        "  hive:\n    metastore: %s\n    warehouse: ./hive\n    database: %s_{db}\n    commit-interval: 1000ms\n  iceberg:\n    catalog"
            .formatted(server.uri(), name));
  }

  /** Adds a line to {@code lake.hive}. */
  Mirror inHive(String setting) {
    return replace("    warehouse: ./hive\n", "    warehouse: ./hive\n    " + setting + "\n");
  }

  /** Adds a line to {@code lake}. */
  Mirror inLake(String setting) {
    return replace("\nlake:\n", "\nlake:\n  " + setting + "\n");
  }

  Mirror onS3() {
    S3 s3 = Servers.s3();
    return inLake(
        "s3: {endpoint: '%s', access-key-id: %s, secret-access-key: %s}"
            .formatted(s3.endpoint(), s3.accessKey(), s3.secretKey()));
  }

  Mirror inCatalog(Map<String, String> properties) {
    catalog = new HashMap<>(properties);
    catalog.remove("name");
    return replace(
        "{type: hadoop, warehouse: ./warehouse}",
        properties.entrySet().stream()
            .map(entry -> entry.getKey() + ": '" + entry.getValue() + "'")
            .collect(Collectors.joining(", ", "{", "}")));
  }

  Mirror inHiveCatalog(String uri, String warehouse) {
    return inCatalog(Map.of("type", "hive", "uri", uri, "warehouse", warehouse));
  }

  Mirror withoutIceberg() {
    return replace("  iceberg:\n    catalog: {type: hadoop, warehouse: ./warehouse}\n", "");
  }

  Mirror replace(String from, String to) {
    assertThat(config()).contains(from);
    return write(config().replace(from, to));
  }

  Mirror append(String yaml) {
    return write(config() + yaml + "\n");
  }

  String config() {
    try {
      return Files.readString(folder.resolve("lakehop.yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Mirror write(String yaml) {
    try {
      Files.writeString(folder.resolve("lakehop.yaml"), yaml);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Starts the real {@code lakehop} command in the pipeline's folder. */
  Run start(String... arguments) {
    Run run = new Run(folder, List.of(arguments));
    runs.add(run);
    return run;
  }

  /** Starts the command with the optimizing compiler on, which only a long run gains from. */
  Run startOptimized(String... arguments) {
    return startWith("", arguments);
  }

  Run startWith(String javaOptions, String... arguments) {
    Run run = new Run(folder, List.of(arguments), javaOptions);
    runs.add(run);
    return run;
  }

  /** Runs {@code lakehop run --until-caught-up}, which must end with this exit code. */
  Run catchUp(int exitCode) {
    return start("run", "--until-caught-up").exits(exitCode);
  }

  Config read() {
    Path file = folder.resolve("lakehop.yaml");
    return ConfigReader.read(file, ConfigReader.partsIn(file));
  }

  /**
   * Does what {@code run --until-caught-up} does, but in this process, which spares a start of
   * Java. Fails if a table ends up blocked.
   */
  void sync() {
    syncAllowingBlocks();
    assertThat(status().tables()).extracting(TableStatus::problem).containsOnlyNulls();
  }

  void syncAllowingBlocks() {
    long deadline = System.nanoTime() + Run.PATIENCE.toNanos();
    try (LocalPipeline pipeline = new LocalPipeline(read())) {
      assertThat(pipeline.catchUp(() -> System.nanoTime() > deadline))
          .as("caught up in time")
          .isTrue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What {@code lakehop status} prints, except that its lags leave out hop 2's part. */
  Status status() {
    Config config = read();
    return Status.of(config, log(), StreamEnds.of(config, log.streams(config)));
  }

  /** The plan that {@code lakehop check} prints. */
  Plan plan() {
    return Plan.make(read());
  }

  List<String> problems() {
    return plan().tables().stream().map(Plan.Table::problem).filter(Objects::nonNull).toList();
  }

  /** The results that {@code lakehop verify} prints. */
  VerifyReport verdicts() {
    try {
      return Verifier.verify(read(), all -> all, Run.PATIENCE, 5);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Asks for a new snapshot of a table. Unlike {@code lakehop resync}, it never rebuilds. */
  void resync(String table) {
    try (KafkaProducer<byte[], byte[]> producer = clients.plainProducer()) {
      clients.get(
          producer.send(
              ControlCodec.encode(
                  clients.controlTopic(),
                  new ResyncRequest(
                      new TableName(name, table), UUID.randomUUID().toString(), false))));
    }
  }

  /** The control topic, read to its end. It holds both hops' reports on each table. */
  ControlLog log() {
    return log.refresh();
  }

  KafkaClients kafka() {
    return clients;
  }

  /** Hop 1's last state of a table. */
  TableState state(String table) {
    return log().tables().stream()
        .filter(state -> state.table().table().equals(table))
        .findFirst()
        .orElseThrow();
  }

  /**
   * Waits until each table of a running pipeline either shows all that MySQL has now, or is
   * blocked.
   */
  void awaitCaughtUp(Run run) {
    awaitCaughtUp(run::until);
  }

  void awaitCaughtUp(Consumer<Callable<Boolean>> until) {
    awaitCaptured(until);
    List<TableState> sent = log.tables();
    Config config = ConfigReader.read(folder.resolve("lakehop.yaml"), ConfigPart.LAKE);
    Progress lake = new Progress(log);
    until.accept(
        () -> {
          log.refresh();
          return sent.stream()
                  .allMatch(
                      state ->
                          config.mergeOf(state.table()).isPresent()
                              || lake.isApplied(state, config))
              && config.mergedTables().stream().allMatch(merged -> lake.isMerged(merged, config));
        });
  }

  /** Waits until Kafka has all that MySQL has now. */
  void awaitCaptured(Consumer<Callable<Boolean>> until) {
    Map<String, BinlogPosition> ends = new HashMap<>();
    servers.forEach((key, server) -> ends.put(key, server.position()));
    until.accept(() -> new Progress(log()).isCaptured(ends));
  }

  /** Hop 2's last report on a table or a stream, for each target. */
  List<LakeState> reports(String table) {
    return log().lakeStates(new TableName(name, table));
  }

  /** Waits until both targets report exactly this many rows in a table. */
  void awaitRows(Run run, String table, long rows) {
    awaitRows(run, new TableName(name, table), rows);
  }

  void awaitRows(Run run, TableName table, long rows) {
    run.until(
        () ->
            log().lakeStates(table).stream().filter(report -> report.rows() == rows).count() == 2);
  }

  /**
   * Queries Hive with Spark. In the SQL, {@code @db.} stands for the Hive database of MySQL's
   * database {@code db}, and {@code @.} for the Hive database of the one that is named as the
   * pipeline.
   */
  Contents hive(String sql) {
    return Spark.hive(
        metastore, sql.replace("@.", "@" + name + ".").replaceAll("@(\\w+)\\.", name + "_$1."));
  }

  /**
   * Runs a query in Iceberg and in Hive, which must agree, and returns the rows with their cells
   * joined by bars. The SQL names tables as {@code @.table}.
   */
  List<String> inBoth(String sql) {
    List<String> inIceberg = spark(sql.replace("@.", name + ".")).lines();
    assertThat(hive(sql).lines()).as("Hive's answer to %s", sql).isEqualTo(inIceberg);
    return inIceberg;
  }

  Path hiveFolder(String table) {
    return folder.resolve("hive/%s_%s.db/%s".formatted(name, name, table));
  }

  /** The files that Spark reads of a Hive table. */
  List<Path> hiveFiles(String table, String condition) {
    return hive(
            "SELECT DISTINCT input_file_name() FROM @."
                + table
                + " WHERE "
                + condition
                + " ORDER BY 1")
        .lines()
        .stream()
        .map(file -> Path.of(URI.create(file)))
        .toList();
  }

  void assertEqualInHive(TableName table) {
    assertEqualInHive(table, Contents.expected(mysql, table), table);
  }

  void assertEqualInHive(TableName table, Contents expected, Object what) {
    Contents inHive = expected.inHive();
    hive("SELECT %s FROM @%s.`%s`"
            .formatted(inHive.selection(), table.database(), Contents.hiveName(table.table())))
        .assertEqualTo(inHive, what + " in Hive");
  }

  void assertEqualInHive(String table) {
    assertEqualInHive(new TableName(name, table));
  }

  /** Queries the pipeline's Iceberg catalog with Spark. */
  Contents spark(String sql) {
    return Spark.catalog(catalog, sql);
  }

  /** Asserts that Spark reads MySQL's columns and rows from the Iceberg table. */
  void assertEqual(TableName table) {
    spark("SELECT * FROM " + table.quoted()).assertEqualTo(Contents.expected(mysql, table), table);
  }

  void assertEqual(String table) {
    assertEqual(new TableName(name, table));
  }

  /** Every committed record of a table's topic, in order within each partition. */
  List<ConsumerRecord<byte[], byte[]>> records(TableName table) {
    return Topic.records(clients, TopicNames.of(name, table));
  }

  /** The topic's latest value for each key that is not deleted. */
  Map<String, String> upserted(TableName table) {
    return Topic.upserted(records(table));
  }

  @Override
  public void close() {
    runs.forEach(Run::close);
    log.close();
  }
}
