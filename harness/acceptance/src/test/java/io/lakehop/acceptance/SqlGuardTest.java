package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * No connector, catalog or dialect of {@code lakehop sql} changes what a pipeline owns, and each
 * writes elsewhere.
 */
class SqlGuardTest {
  private static final String OWNED = "belongs to pipeline guarded";

  private static Mirror mirror;
  private static Sql sql;

  @BeforeAll
  static void mirrorATable() throws IOException {
    mirror =
        Mirror.of("guarded", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
            .withHive();
    mirror.sync();
    sql = new Sql(mirror);
    sql.run(
        """
        CREATE CATALOG stock_iceberg WITH ('type' = 'iceberg', 'catalog-type' = 'hadoop', 'warehouse' = '%s');
        CREATE CATALOG stock_hive WITH ('type' = 'hive', 'hive-conf-dir' = '%s')
        """
            .formatted(mirror.folder.resolve("warehouse"), RecipesTest.hiveConfDir(mirror.folder)));
  }

  @AfterAll
  static void nothingHasChanged() {
    sql.close();
    mirror.sync();
    mirror.assertEqual("t");
    mirror.assertEqualInHive("t");
    assertThat(mirror.records(new TableName("guarded", "t"))).hasSize(2);
    mirror.close();
  }

  @Test
  void stockCatalogs() {
    for (String table :
        List.of(
            "stock_iceberg.guarded.t", "stock_hive.guarded_guarded.t", "hive.guarded_guarded.t")) {
      Stream.of(
              "INSERT INTO %s VALUES (3)",
              "INSERT OVERWRITE %s VALUES (3)",
              "EXECUTE STATEMENT SET BEGIN INSERT INTO %s VALUES (3); END",
              "TRUNCATE TABLE %s",
              "DROP TABLE %s",
              "ALTER TABLE %s ADD x INT",
              "ALTER TABLE %1$s RENAME TO %1$s2",
              "CREATE TABLE IF NOT EXISTS %s AS SELECT 3 AS id")
          .forEach(statement -> sql.assertRefuses(statement.formatted(table), OWNED));
    }
    sql.assertRefuses("DROP DATABASE stock_hive.guarded_guarded CASCADE", OWNED);
    sql.assertRefuses("ALTER TABLE stock_iceberg.guarded.t RESET ('lakehop.owner')", OWNED);
    sql.assertRefuses(
        "CREATE TABLE stock_iceberg.guarded.twin LIKE stock_iceberg.guarded.t",
        "EXCLUDING OPTIONS");
    sql.assertRefuses("EXECUTE PLAN 'plan.json'", "Run the INSERT itself");

    assertThat(
            sql.run(
                """
        CREATE TABLE stock_iceberg.guarded.mine LIKE stock_iceberg.guarded.t (EXCLUDING OPTIONS);
        INSERT INTO stock_iceberg.guarded.mine SELECT * FROM hive.guarded_guarded.t;
        CREATE TABLE hive.guarded_guarded.mine AS SELECT * FROM guarded.mine;
                CREATE TABLE hive.guarded_guarded.alike LIKE hive.guarded_guarded.t;
                INSERT INTO hive.guarded_guarded.alike SELECT * FROM hive.guarded_guarded.mine;
                SELECT SUM(id) FROM hive.guarded_guarded.alike
        """))
        .containsExactly("3");
  }

  @Test
  void icebergsConnector() {
    sql.run(
        """
        CREATE TABLE by_connector (id INT) WITH ('connector' = 'iceberg', 'catalog-name' = 'c', 'catalog-type' = 'hadoop',
          'warehouse' = '%s', 'catalog-database' = 'guarded');
        INSERT INTO by_connector VALUES (5);
        CREATE TABLE default_catalog.default_database.alike LIKE stock_iceberg.guarded.by_connector
        """
            .formatted(mirror.folder.resolve("warehouse")));

    sql.assertRefuses(
        "INSERT INTO by_connector /*+ OPTIONS('catalog-table' = 't') */ VALUES (3)", OWNED);
    sql.assertRefuses(
        "INSERT INTO default_catalog.default_database.alike VALUES (3)",
        "it is unclear which tables");
    assertThat(mirror.spark("SELECT * FROM guarded.by_connector").lines()).containsExactly("5");
  }

  @Test
  void folders() throws IOException {
    Path own = mirror.folder.resolve("own");
    sql.run(
        "CREATE TABLE files (id INT) WITH ('connector' = 'filesystem', 'format' = 'json', 'path' = '%s'); INSERT OVERWRITE files VALUES (6)"
            .formatted(own));
    Path link = Files.createSymbolicLink(mirror.folder.resolve("link"), mirror.hiveFolder("t"));

    for (Path folder :
        List.of(
            mirror.hiveFolder("t").resolve("data"),
            mirror.folder.resolve("warehouse/guarded/t/data/new"),
            mirror.folder.resolve("warehouse"),
            link.resolve("data"))) {
      sql.assertRefuses(
          "INSERT OVERWRITE files /*+ OPTIONS('path' = '%s') */ VALUES (3)".formatted(folder),
          OWNED);
      sql.assertRefuses(
          "CREATE TABLE hive.`default`.guarded_over (id INT) WITH ('connector' = 'hive', 'hive.location-uri' = '%s')"
              .formatted(folder),
          OWNED);
    }
    for (String option : List.of("location", "write.data.path")) {
      sql.assertRefuses(
          "CREATE TABLE guarded.inside (id INT) WITH ('%s' = '%s')"
              .formatted(option, mirror.folder.resolve("warehouse/guarded/t/data")),
          OWNED);
    }
    assertThat(sql.run("SELECT * FROM files")).containsExactly("6");
  }

  @Test
  void topicsOfThisPipelineAndOfAnother() {
    String table =
        "CREATE TABLE topic (id INT) WITH ('connector' = 'kafka', 'format' = 'json', 'topic' = 'guarded.free', 'properties.bootstrap.servers' = '%s',"
                .formatted(Servers.kafka().bootstrapServers())
            + " 'scan.startup.mode' = 'earliest-offset', 'scan.bounded.mode' = 'latest-offset')";
    try (Topic free = new Topic(mirror, "guarded.free").create(1);
        Topic control = new Topic(mirror, "unguarded.control").create(1).send(0, "not Lakehop's");
        Topic alike = new Topic(mirror, "unguarded.a.b").create(1);
        Mirror stranger = new Mirror("stranger", Servers.mysql(), "guarded");
        Sql other = new Sql(stranger)) {
      for (Sql session : List.of(sql, other)) {
        session.run(table);
        for (String topic :
            List.of("guarded.control", "guarded.guarded.t", "guarded.free;guarded.later.table")) {
          session.assertRefuses(
              "INSERT INTO topic /*+ OPTIONS('topic' = '%s') */ VALUES (3)".formatted(topic),
              OWNED);
        }
      }
      sql.assertRefuses(
          "INSERT INTO topic /*+ OPTIONS('topic-pattern' = 'g.*') */ VALUES (3)",
          "List its topics");
      sql.assertRefuses(
          "INSERT INTO topic /*+ OPTIONS('sink.delivery-guarantee' = 'exactly-once') */ VALUES (3)",
          "aborts all of its rows");

      assertThat(
              sql.run(
                  "INSERT INTO topic VALUES (7); INSERT INTO topic /*+ OPTIONS('topic' = 'unguarded.a.b') */ VALUES (8); SELECT * FROM topic"))
          .containsExactly("7");
      assertThat(Topic.records(mirror.kafka(), "unguarded.a.b")).hasSize(1);
    }
  }

  @Test
  void theHiveDialect() {
    String hive = "USE CATALOG hive; SET table.sql-dialect = hive; ";
    Path data = mirror.hiveFolder("t").resolve("data");
    for (String statement :
        List.of(
            "INSERT OVERWRITE DIRECTORY '%s' SELECT 3".formatted(data),
            "CREATE TABLE guarded_loaded (id INT); LOAD DATA INPATH '%s' INTO TABLE guarded_loaded"
                .formatted(data))) {
      assertThat(mirror.start("sql", hive + statement).exits(1).err())
          .contains(OWNED)
          .doesNotContain("Hive Session");
    }
  }
}
