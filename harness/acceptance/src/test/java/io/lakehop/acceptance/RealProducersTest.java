package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.bench.Contender;
import io.lakehop.bench.Peers;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.schema.TableName;
import io.lakehop.stack.JavaProgram;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.kafka.clients.admin.Admin;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What Debezium and Flink SQL themselves write becomes the table that they read. */
@Tag("full")
class RealProducersTest {
  private static final String COLUMNS =
      "id INT NOT NULL, n BIGINT, price DECIMAL(10,2), d DOUBLE, name STRING, bin BYTES, `day` DATE, `at` TIMESTAMP(6), ts TIMESTAMP_LTZ(3)";
  private static final String CHANGES =
      """
      INSERT INTO `%s` SELECT id, COUNT(*), CAST(SUM(price) AS DECIMAL(10,2)), CAST(0.1 AS DOUBLE) * id, MAX(name), x'00ff', DATE '0045-06-07', TIMESTAMP '2024-03-10 02:30:00.000001', TO_TIMESTAMP_LTZ(1500, 3)
      FROM (VALUES (1, 60.00, 'a'), (2, 1.00, 'b'), (1, 40.00, '山"水'), (2, 1.00, 'b'), (2, 1.00, 'b')) AS v (id, price, name) GROUP BY id HAVING COUNT(*) < 3""";

  /** Debezium can't read this case at all. */
  private static final String UNREADABLE = "type_zero_dates_as_text";

  /**
   * By case, the columns whose values Debezium does not send as MySQL has them. The guide lists the
   * kinds.
   */
  private static final Map<String, String> NOT_SENT =
      Map.of(
          "type_decimals_and_floats",
          "f",
          "type_display_options",
          "b",
          "type_enum_labels",
          "e|s",
          "type_json",
          "j",
          "type_time_and_year",
          "a|y",
          "type_virtual_zone",
          "stored_day|is_set",
          "type_zero_dates",
          "a|c");

  @Test
  void flinkSqlsFourFormatsGiveTheSameMirror() throws Exception {
    TableEnvironment flink =
        TableEnvironment.create(
            Configuration.fromMap(
                Map.of(
                    "parallelism.default",
                    "1",
                    "rest.bind-address",
                    "127.0.0.1",
                    "jobmanager.bind-host",
                    "127.0.0.1",
                    "taskmanager.bind-host",
                    "127.0.0.1")));
    List<String> formats = List.of("json", "debezium-json", "canal-json", "maxwell-json");
    try (Mirror mirror = Mirror.ofStreams("stocksql")) {
      for (String format : formats) {
        String name = "t_" + format.replace('-', '_');
        new Topic(mirror, name).create(1).close();
        flink.executeSql(
            "CREATE TABLE %1$s (%2$s, PRIMARY KEY (id) NOT ENFORCED) WITH ('topic' = '%1$s', 'properties.bootstrap.servers' = '%3$s', 'value.format' = '%4$s', %5$s)"
                .formatted(
                    name,
                    COLUMNS,
                    Servers.kafka().bootstrapServers(),
                    format,
                    format.equals("json")
                        ? "'connector' = 'upsert-kafka', 'key.format' = 'json'"
                        : "'connector' = 'kafka'"));
        flink.executeSql(CHANGES.formatted(name)).await();
        mirror.append(
            "  stocksql.%1$s: {topic: %1$s, format: %2$s, mode: mirror, key: [id], columns: {id: int, n: bigint, price: 'decimal(10,2)', d: double, name: string, bin: binary, day: date, at: timestamp, ts: timestamptz}}"
                .formatted(name, format));
      }
      mirror.sync();
      for (String format : formats) {
        assertThat(
                mirror.inBoth(
                    "SELECT id, n, price, d, name, bin, day, CAST(at AS STRING), unix_millis(ts) FROM @.t_"
                        + format.replace('-', '_')))
            .as(format)
            .containsExactly("1|2|100.00|0.1|山\"水|00ff|0045-06-07|2024-03-10 02:30:00.000001|1500");
      }
      assertThat(mirror.verdicts().equal()).isTrue();
    }
  }

  @Test
  void debeziumsTopicsOfTheTypeCasesBecomeMySqlsTables() throws IOException {
    // The shared server has these databases from CasesTest.
    try (MySqlServer server =
        Servers.start(Flavor.MYSQL_8_4, "debezium-mysql", "--default-time-zone=+05:30")) {
      assertTypeCasesArrive(new Database(server));
    }
  }

  private static void assertTypeCasesArrive(Database mysql) throws IOException {
    mysql.defineSummerZone();
    List<Case> cases =
        Case.fromFiles().stream()
            .filter(
                each ->
                    each.name().startsWith("type_")
                        && !each.name().equals(UNREADABLE)
                        && each.runsOn(mysql.server()))
            .toList();
    for (Case each : cases) {
      mysql.create(each.database(), "");
      each.steps().get(0).accept(mysql);
    }
    mysql.create("case_zz", "CREATE TABLE done (id INT PRIMARY KEY); INSERT INTO done VALUES (1)");
    try (Mirror mirror =
            Mirror.ofStreams("realdbz")
                .append(
                    "  '*.*': {topic-pattern: 'realdbz-source.*', format: debezium-json, mode: mirror}");
        JavaProgram debezium = debezium(mysql, mirror.folder)) {
      awaitDone(mirror, debezium, 1);
      cases.forEach(each -> each.steps().stream().skip(1).forEach(step -> step.accept(mysql)));
      mysql.run("INSERT INTO case_zz.done VALUES (2)");
      awaitDone(mirror, debezium, 2);
      mirror.syncAllowingBlocks();
      SoftAssertions failures = new SoftAssertions();
      failures
          .assertThat(mirror.status().tables())
          .extracting(TableStatus::problem)
          .containsOnlyNulls();
      for (Case each : cases) {
        for (TableName table : mysql.tables(each.database())) {
          Contents expected =
              without(Contents.expected(mysql, table), NOT_SENT.getOrDefault(each.name(), ""));
          failures.check(
              () ->
                  mirror
                      .spark("SELECT " + expected.selection() + " FROM " + table.quoted())
                      .assertEqualTo(expected, table));
        }
      }
      failures.assertThat(mirror.verdicts().findings()).isEmpty();
      failures.assertAll();
    }
  }

  private static Contents without(Contents all, String names) {
    int[] kept =
        IntStream.range(0, all.columns().size())
            .filter(i -> !all.columns().get(i).matches("(" + names + ") \\S+"))
            .toArray();
    UnaryOperator<List<String>> pick = cells -> IntStream.of(kept).mapToObj(cells::get).toList();
    return new Contents(pick.apply(all.columns()), all.rows().stream().map(pick).toList());
  }

  private static void awaitDone(Mirror mirror, JavaProgram debezium, int records) {
    String topic = "realdbz-source.case_zz.done";
    Flink.until(
        () -> {
          assertThat(debezium.awaitExit(Duration.ZERO)).as(debezium.output()).isEmpty();
          try (Admin admin = mirror.kafka().admin()) {
            return TopicRange.of(mirror.kafka(), admin, topic)
                .filter(range -> range.ends().get(0) >= records)
                .isPresent();
          }
        });
  }

  /** Debezium with its own defaults, but for the settings that the guide asks for. */
  private static JavaProgram debezium(Database mysql, Path folder) throws IOException {
    Properties task = new Properties();
    task.load(
        new StringReader(
            """
        name=realdbz-source
        database=case_.*
        parallelism=1
        server-id=7001
        kafka.bootstrap.servers=%s
        mysql.mariadb=false
        mysql.host=127.0.0.1
        mysql.port=%d
        mysql.user=cdc
        mysql.password=%s
        worker.key.converter.schemas.enable=true
        worker.value.converter.schemas.enable=true
        worker.value.converter.replace.null.with.default=false
        worker.producer.max.in.flight.requests.per.connection=1
        connector.table.include.list=case_.*
        connector.include.schema.changes=true
        connector.decimal.handling.mode=precise
        connector.bigint.unsigned.handling.mode=precise
        connector.skipped.operations=none
        connector.enable.time.adjuster=false
        connector.topic.creation.default.partitions=1
        connector.topic.creation.default.replication.factor=1
        """
                .formatted(
                    Servers.kafka().bootstrapServers(), mysql.server().port(), Servers.PASSWORD)));
    System.setProperty("lakehop.home", Servers.HOME.toString());
    Peers.build(folder);
    return new JavaProgram(
        Peers.launch(Contender.DEBEZIUM, task, folder), folder, folder.resolve("debezium.log"));
  }
}
