package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.schema.TableName;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The scripts in docs/examples, and more of Flink's manual, through the real command. */
class RecipesTest {
  private static final String ORDERS =
      """
      CREATE TABLE orders (id BIGINT PRIMARY KEY, status VARCHAR(9), amount DECIMAL(10, 2), created_at DATETIME(6));
      INSERT INTO orders VALUES (1, 'new', 1.5, '2024-03-10 02:30:00.000001'), (2, 'new', 20, NULL), (3, '東京', NULL, NULL)
      """;

  static Path hiveConfDir(Path folder) throws IOException {
    Files.writeString(
        folder.resolve("hive-site.xml"),
        "<configuration><property><name>hive.metastore.uris</name><value>%s</value></property></configuration>"
            .formatted(Servers.metastore().uri()));
    return folder;
  }

  /** A recipe with this test's servers, and checkpoints each second. */
  private static String recipe(String name) throws IOException {
    return Files.readString(Servers.HOME.resolve("docs/examples/" + name + ".sql"))
        .replace("127.0.0.1:9092", Servers.kafka().bootstrapServers())
        .replace("'10 s'", "'1 s'");
  }

  private static Run start(Mirror mirror, String script) throws IOException {
    return mirror.start(
        "sql", "-f", Files.writeString(mirror.folder.resolve("recipe.sql"), script).toString());
  }

  @Test
  void mySqlRecipesRunOnMariaDb() throws IOException {
    runMySqlRecipes(Flavor.MARIADB);
  }

  @Test
  @Tag("full")
  void mySqlRecipesRunOnMySql() throws IOException {
    runMySqlRecipes(Flavor.MYSQL_8_4);
  }

  /**
   * The server is not shared, since mysql-cdc stops at some of what other tests put in a binlog.
   */
  private static void runMySqlRecipes(Flavor flavor) throws IOException {
    String name = "recipe_" + flavor.name().toLowerCase(Locale.ROOT);
    try (MySqlServer server =
        Servers.start(flavor, name + "_server", "--default-time-zone=+05:30")) {
      copyAndResume(new Database(server), name);
    }
  }

  /** Both recipes run in one script, whose second write starts beside its first. */
  private static void copyAndResume(Database mysql, String name) throws IOException {
    mysql.create(name, ORDERS);
    try (Mirror mirror = new Mirror(name, mysql, name);
        Topic topic = new Topic(mirror, name).create(2)) {
      UnaryOperator<String> local =
          script ->
              script
                  .replace("'3306'", "'" + mysql.server().port() + "'")
                  .replace("PASSWORD", Servers.PASSWORD)
                  .replace("'shop'", "'" + name + "'")
                  .replace("'UTC'", "'GMT+05:30'")
                  .replace("'topic' = 'orders'", "'topic' = '" + name + "'")
                  .replace("/data/warehouse", mirror.folder.resolve("warehouse").toString());
      String toIceberg = local.apply(recipe("mysql-to-iceberg"));
      Callable<Boolean> isEqual =
          () ->
              Files.exists(
                      mirror.folder.resolve("warehouse/copies/orders/metadata/version-hint.text"))
                  && Set.copyOf(mirror.spark("SELECT * FROM copies.orders").rows())
                      .equals(
                          Set.copyOf(
                              Contents.expected(mysql, new TableName(name, "orders")).rows()));

      Run both =
          start(mirror, local.apply(recipe("mysql-to-kafka")) + "DROP TABLE orders;" + toIceberg);
      both.until(isEqual);
      mysql.run(
          "USE "
              + name
              + "; UPDATE orders SET status = 'paid' WHERE id = 1; DELETE FROM orders WHERE id = 2; DELETE FROM orders WHERE id = 3");
      both.until(isEqual);
      both.until(() -> upserted(mirror, name).size() == 1);
      assertThat(upserted(mirror, name))
          .containsEntry(
              "{\"id\":1}",
              "{\"id\":1,\"status\":\"paid\",\"amount\":1.5,\"created_at\":\"2024-03-10 02:30:00.000001\"}");

      Matcher resume =
          Pattern.compile("Stopped writing to lake.copies.orders.*: (SET .*)")
              .matcher(both.terminate().exits(0).err());
      assertThat(resume.find()).as(both.err()).isTrue();

      // A new snapshot would miss the delete.
      mysql.run("USE " + name + "; DELETE FROM orders; INSERT INTO orders (id) VALUES (4)");
      Run again = start(mirror, resume.group(1) + toIceberg);
      again.until(isEqual);
      again.terminate().exits(0);
      mirror
          .spark("SELECT * FROM copies.orders")
          .assertEqualTo(Contents.expected(mysql, new TableName(name, "orders")), "the copy");
    }
  }

  private static Map<String, String> upserted(Mirror mirror, String topic) {
    return Topic.upserted(Topic.records(mirror.kafka(), topic));
  }

  @Test
  void kafkaGoesToHivePartitionsThatAreCommittedAsTheirDaysEnd() throws IOException {
    try (Mirror mirror = Mirror.of("recipe_hive", "").withHive();
        Topic topic = new Topic(mirror, "recipe-clicks").create(1)) {
      topic.send(0, click(1, "2025-01-05 23:59:59.999"), click(2, "2025-01-06 08:00:00"));
      Run run =
          start(
              mirror,
              recipe("kafka-to-hive")
                  .replace("'topic' = 'web_clicks'", "'topic' = 'recipe-clicks'")
                  .replace("/etc/hive/conf", hiveConfDir(mirror.folder).toString())
                  .replace(
                      "EXISTS web;",
                      "EXISTS web LOCATION '%s';".formatted(mirror.folder.resolve("web")))
                  .replaceAll("\\bweb\\b(?=[. ])", "recipe_web"));
      Path table = mirror.folder.resolve("web/clicks");

      run.until(() -> Files.exists(table.resolve("dt=2025-01-05/_SUCCESS")));
      assertThat(mirror.hive("SELECT uid, url, dt FROM recipe_web.clicks").lines())
          .containsExactly("1|/a|2025-01-05");
      assertThat(table.resolve("dt=2025-01-06/_SUCCESS")).doesNotExist();

      topic.send(0, click(3, "2025-01-07 00:00:06"));
      run.until(() -> Files.exists(table.resolve("dt=2025-01-06/_SUCCESS")));
      run.terminate().exits(0);
      assertThat(
              mirror
                  .start(
                      "sql",
                      "--format",
                      "csv",
                      "SELECT uid, ts FROM hive.recipe_web.clicks ORDER BY uid")
                  .exits(0)
                  .out()
                  .lines())
          .containsExactly("uid,ts", "1,2025-01-05 23:59:59.999", "2,2025-01-06 08:00:00");
    }
  }

  @Test
  void theConfigsBesideTheRecipesAreValid() throws IOException {
    String page =
        Files.readString(Servers.HOME.resolve("docs/examples/README.md"))
            .replace("${MYSQL_PASSWORD}", "secret");
    List<String> configs =
        Pattern.compile("(?s)```yaml\n(.*?)```")
            .matcher(page)
            .results()
            .map(block -> block.group(1))
            .toList();

    assertThat(configs)
        .hasSize(3)
        .allSatisfy(
            text -> {
              Path file =
                  Files.writeString(Servers.folder("recipe-configs").resolve("lakehop.yaml"), text);
              assertThat(ConfigReader.read(file, ConfigReader.partsIn(file)).kafka()).isNotNull();
            });
  }

  private static String click(int uid, String time) {
    return "{\"uid\": %d, \"url\": \"/a\", \"ts\": \"%s\"}".formatted(uid, time);
  }

  @Test
  void aScriptForFlinksClientRunsWithNoConfig() throws IOException {
    Path folder = Servers.folder("no-config");
    Files.writeString(folder.resolve("more.txt"), "5\n");
    Files.writeString(
        folder.resolve("script.sql"),
        """
        CREATE TABLE numbers (n INT, t TIMESTAMP(3), WATERMARK FOR t AS t)
        WITH ('connector' = 'datagen', 'fields.n.kind' = 'sequence', 'fields.n.start' = '1', 'fields.n.end' = '4');
        CREATE TABLE in_avro (n INT, t TIMESTAMP(3)) WITH ('connector' = 'filesystem', 'path' = '%1$s/avro', 'format' = 'avro');
        CREATE TABLE in_parquet (n INT) WITH ('connector' = 'filesystem', 'path' = '%1$s/parquet', 'format' = 'parquet');
        CREATE VIEW even AS SELECT n FROM numbers WHERE MOD(n, 2) = 0;
        SET table.dml-sync = true;
        BEGIN STATEMENT SET;
        INSERT INTO in_avro SELECT * FROM numbers;
        INSERT INTO in_parquet SELECT n FROM even;
        END;
        CREATE CATALOG hive WITH ('type' = 'hive', 'hive-conf-dir' = '%2$s');
        USE CATALOG hive;
        SET table.sql-dialect = hive;
        SET hivevar:times = 10;
        CREATE TABLE no_config (n INT) STORED AS AVRO;
        CREATE TABLE no_config_loaded (n INT) PARTITIONED BY (p STRING);
        CREATE VIEW no_config_view AS SELECT n FROM no_config_loaded;
        LOAD DATA LOCAL INPATH '%1$s/more.txt' INTO TABLE no_config_loaded PARTITION (p = 'a');
        INSERT INTO no_config SELECT n * ${hivevar:times} FROM default_catalog.default_database.in_parquet
        UNION ALL SELECT n FROM no_config_view;
        SET table.sql-dialect = default;
        SELECT (SELECT SUM(n) FROM default_catalog.default_database.in_avro) AS a, SUM(n) AS b FROM no_config;
        USE CATALOG default_catalog;
        CREATE TABLE misspelt (n INT) WITH ('connector' = 'datagen', 'pasword' = '%3$s');
        SELECT * FROM misspelt;
        """
            .formatted(folder, hiveConfDir(folder), Servers.PASSWORD));

    Run run = new Run(folder, List.of("sql", "--format", "csv", "-f", "script.sql")).exits(1);

    assertThat(run.out().lines()).as(run.err()).containsExactly("a,b", "10,65");
    assertThat(run.err()).contains("Unsupported options: pasword");
    assertThat(folder.resolve("state/logs/sql.log"))
        .content()
        .contains("'pasword'=")
        .doesNotContain(Servers.PASSWORD);
  }
}
