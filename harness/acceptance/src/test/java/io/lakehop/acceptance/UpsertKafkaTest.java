package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.EnvironmentSettings;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.CloseableIterator;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.Test;

/** Flink's own {@code upsert-kafka} connector and JSON format see the table that MySQL has. */
class UpsertKafkaTest {
  private static final String TABLE =
      """
      CREATE TABLE t (id BIGINT UNSIGNED, code VARCHAR(9), n SMALLINT, flag BIT(1), price DECIMAL(38,10),
        f FLOAT, d DOUBLE, day DATE, at DATETIME(6), ts TIMESTAMP(6) NULL, tm TIME, bin VARBINARY(9), PRIMARY KEY (id, code));
      INSERT INTO t VALUES
        (18446744073709551615, '山"水', -7, 1, 8888888888888888888888888888.0000000001, 1.2345678, 0.1e0 + 0.2e0, '0045-06-07', '2024-03-10 02:30:00.000001', '2024-03-10 02:30:00.5', '-838:59:59', 0x00FF),
        (2, 'b', NULL, 0, -0.5, 3e38, 5e-324, '9999-12-31', '1969-12-31 23:59:59.999999', NULL, '00:00:00', ''),
        (3, 'c', 3, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
        (4, 'd', 4, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)
      """;
  private static final String SOURCE =
      """
      CREATE TABLE t (id DECIMAL(20,0), code STRING, n INT, flag BOOLEAN, price DECIMAL(38,10), f FLOAT, d DOUBLE,
        `day` DATE, `at` TIMESTAMP(6), ts TIMESTAMP_LTZ(6), tm STRING, bin BYTES, PRIMARY KEY (%s) NOT ENFORCED)
      WITH ('connector' = 'upsert-kafka', 'topic' = 'stock.stock.t', 'key.format' = 'json', 'value.format' = 'json',
        'properties.bootstrap.servers' = '%s', 'properties.isolation.level' = 'read_committed', 'scan.bounded.mode' = 'latest-offset')
      """;

  @Test
  void upsertKafkaSeesInsertsUpdatesDeletesATruncateAndANewKey() throws Exception {
    Database mysql = Servers.mysql();
    try (Mirror mirror = Mirror.of("stock", TABLE)) {
      InProcess.catchUp(mirror);
      mysql.run(
          "USE stock; UPDATE t SET n = 9 WHERE id = 2; DELETE FROM t WHERE id = 3; UPDATE t SET code = 'moved' WHERE id > 3");
      InProcess.catchUp(mirror);
      assertThat(readWithFlinkSql("id, code"))
          .hasSize(3)
          .containsExactlyInAnyOrderElementsOf(
              Contents.expected(mysql, new TableName("stock", "t")).rows());

      mysql.run("USE stock; TRUNCATE t; INSERT INTO t (id, code) VALUES (2, 'b')");
      assertThat(mirror.start("cdc-to-kafka", "--until-caught-up").exits(0).out())
          .as("one row and two tombstones")
          .contains("To Kafka: 3 rows");
      assertThat(readWithFlinkSql("id, code"))
          .isEqualTo(Contents.expected(mysql, new TableName("stock", "t")).rows());

      mysql.run(
          "USE stock; INSERT INTO t (id, code) VALUES (7, 'x'), (8, 'y'); ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (code); DELETE FROM t WHERE id = 7; UPDATE t SET id = 9 WHERE id = 8");
      InProcess.catchUp(mirror);
      assertThat(readWithFlinkSql("code"))
          .hasSize(2)
          .containsExactlyInAnyOrderElementsOf(
              Contents.expected(mysql, new TableName("stock", "t")).rows());
      try (Admin admin = mirror.kafka().admin()) {
        assertThat(mirror.kafka().settings(admin, "stock.stock.t").apply("cleanup.policy"))
            .isEqualTo("compact");
      }
    }
  }

  private static List<List<String>> readWithFlinkSql(String key) throws Exception {
    Configuration options =
        Configuration.fromMap(
            Map.of(
                "parallelism.default",
                "1",
                "rest.bind-address",
                "127.0.0.1",
                "jobmanager.bind-host",
                "127.0.0.1",
                "taskmanager.bind-host",
                "127.0.0.1"));
    TableEnvironment flink =
        TableEnvironment.create(
            EnvironmentSettings.newInstance().inStreamingMode().withConfiguration(options).build());
    flink.executeSql(SOURCE.formatted(key, Servers.kafka().bootstrapServers()));
    List<List<String>> rows = new ArrayList<>();
    try (CloseableIterator<Row> changes = flink.executeSql("SELECT * FROM t").collect()) {
      changes.forEachRemaining(
          change -> {
            List<String> row =
                IntStream.range(0, change.getArity())
                    .mapToObj(i -> Sql.text(change.getField(i)))
                    .toList();
            if (change.getKind() == RowKind.INSERT || change.getKind() == RowKind.UPDATE_AFTER) {
              rows.add(row);
            } else {
              rows.remove(row);
            }
          });
    }
    return rows;
  }
}
