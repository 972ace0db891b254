package io.lakehop.peer.flink;

import static java.util.stream.Collectors.joining;

import io.lakehop.peer.Task;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.catalog.CatalogDescriptor;
import org.apache.flink.table.catalog.hive.HiveCatalog;
import org.apache.hadoop.hive.conf.HiveConf;

/** Runs one INSERT with Flink's stock connectors, on a Flink cluster within this process. */
public final class FlinkSql {
  private static final String COLUMNS =
      """
      id BIGINT NOT NULL, customer_id BIGINT, product_id BIGINT, status STRING, quantity INT,
      amount DECIMAL(10, 2), shipping_address STRING, note STRING, created_at TIMESTAMP(6),
      updated_at TIMESTAMP_LTZ(6)""";
  private static final String KEYED = COLUMNS + ", PRIMARY KEY (id) NOT ENFORCED";

  private final Task task;
  private final TableEnvironment sql;

  private FlinkSql(Task task) {
    Map<String, String> options = new HashMap<>();
    for (String host :
        List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.bind-host",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      options.put(host, "127.0.0.1");
    }
    options.put("parallelism.default", task.get("parallelism"));
    options.put("execution.checkpointing.interval", "10 s");
    options.put("execution.checkpointing.dir", Path.of("checkpoints").toUri().toString());
    options.put("restart-strategy.type", "none");
    options.put("classloader.check-leaked-classloader", "false");
    options.put("pipeline.object-reuse", "true");
    options.put("table.local-time-zone", "UTC");
    options.put("table.exec.sink.upsert-materialize", "NONE");
    options.put("table.exec.hive.fallback-mapred-writer", "false");
    this.task = task;
    this.sql = TableEnvironment.create(Configuration.fromMap(options));
  }

  public static void main(String[] arguments)
      throws IOException, ExecutionException, InterruptedException {
    Task task = new Task();
    FlinkSql flink = new FlinkSql(task);
    TableResult job =
        switch (task.get("work")) {
          case "snapshot" -> flink.toKafka(Map.of());
          case "binlog" ->
              flink.toKafka(
                  Map.of(
                      "scan.startup.mode",
                      "specific-offset",
                      "scan.startup.specific-offset.file",
                      task.get("binlog.file"),
                      "scan.startup.specific-offset.pos",
                      task.get("binlog.offset")));
          case "hive" -> flink.toHive();
          case "debezium" -> flink.fromDebezium();
          default -> flink.toIceberg();
        };
    task.started();
    job.await();
    System.out.println("The job has ended.");
    System.exit(0);
  }

  private TableResult toKafka(Map<String, String> start) {
    long serverId = Long.parseLong(task.get("server-id"));
    Map<String, String> source = new HashMap<>(start);
    source.put("connector", "mysql-cdc");
    source.put("hostname", task.get("mysql.host"));
    source.put("port", task.get("mysql.port"));
    source.put("username", task.get("mysql.user"));
    source.put("password", task.get("mysql.password"));
    source.put("database-name", task.get("database"));
    source.put("table-name", "orders");
    source.put("server-id", serverId + "-" + (serverId + task.parallelism()));
    source.put("server-time-zone", task.get("mysql.zone"));
    source.put("scan.incremental.snapshot.chunk.size", "100000");
    source.put("debezium.poll.interval.ms", "10");
    source.put("debezium.max.batch.size", "8192");
    source.put("debezium.max.queue.size", "32768");
    // The connector gives a TIMESTAMP as text. Parsing and printing it again would cost a fifth.
    String asText = KEYED.replace("TIMESTAMP_LTZ(6)", "STRING");
    create("source", asText, source);
    create("sink", asText, upsertKafka(Task.PRODUCER));
    return sql.executeSql("INSERT INTO sink SELECT * FROM source");
  }

  private Map<String, String> upsertKafka(Map<String, String> tuning) {
    Map<String, String> options = task.kafka("properties.", tuning);
    options.putAll(
        Map.of(
            "connector",
            "upsert-kafka",
            "topic",
            task.get("topic"),
            "key.format",
            "json",
            "value.format",
            "json",
            "value.json.timestamp-format.standard",
            "ISO-8601"));
    return options;
  }

  private TableResult toIceberg() {
    Map<String, String> source = upsertKafka(Task.CONSUMER);
    source.put("scan.bounded.mode", "latest-offset");
    create("source", KEYED, source);
    return upsert("*");
  }

  /** Debezium writes a DATETIME with a Z, which Flink reads only as an instant. */
  private TableResult fromDebezium() {
    create(
        "source", KEYED.replace("TIMESTAMP(6)", "TIMESTAMP_LTZ(6)"), boundedKafka("debezium-json"));
    return upsert(
        "id, customer_id, product_id, status, quantity, amount, shipping_address, note, CAST(created_at AS TIMESTAMP(6)), updated_at");
  }

  private Map<String, String> boundedKafka(String format) {
    Map<String, String> source = task.kafka("properties.", Task.CONSUMER);
    source.putAll(
        Map.of(
            "connector",
            "kafka",
            "topic",
            task.get("topic"),
            "format",
            format,
            format + ".timestamp-format.standard",
            "ISO-8601",
            "scan.startup.mode",
            "earliest-offset",
            "scan.bounded.mode",
            "latest-offset"));
    return source;
  }

  private TableResult upsert(String columns) {
    Map<String, String> catalog = task.catalog("");
    Optional.ofNullable(catalog.put("type", "iceberg"))
        .ifPresent(type -> catalog.put("catalog-type", type));
    sql.createCatalog("lake", CatalogDescriptor.of("lake", Configuration.fromMap(catalog)));
    return sql.executeSql(
        "INSERT INTO lake.%s /*+ OPTIONS('upsert-enabled'='true') */ SELECT %s FROM source"
            .formatted(table(), columns));
  }

  @SuppressWarnings("deprecation") // The replacement needs a hive-site.xml.
  private TableResult toHive() {
    create("source", COLUMNS, boundedKafka("json"));
    HiveConf hive = new HiveConf();
    hive.set("hive.metastore.uris", task.get("metastore"));
    sql.registerCatalog("lake", new HiveCatalog("lake", "default", hive, "3.1.3"));
    return sql.executeSql(
        """
        INSERT INTO lake.%s /*+ OPTIONS('sink.partition-commit.policy.kind'='metastore,success-file') */
        SELECT id, customer_id, product_id, status, quantity, amount, shipping_address, note, created_at,
          CAST(updated_at AS TIMESTAMP(6)), CAST(CAST(created_at AS DATE) AS STRING)
        FROM source"""
            .formatted(table()));
  }

  private String table() {
    return "`%s`.`%s`".formatted(task.get("database"), task.get("table"));
  }

  private void create(String table, String columns, Map<String, String> options) {
    sql.executeSql(
        options.entrySet().stream()
            .map(option -> quote(option.getKey()) + " = " + quote(option.getValue()))
            .collect(
                joining(
                    ", ", "CREATE TEMPORARY TABLE %s (%s) WITH (".formatted(table, columns), ")")));
  }

  private static String quote(String text) {
    return "'" + text.replace("'", "''") + "'";
  }
}
