package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** {@code lakehop sql} over a pipeline's tables in both targets. */
class SqlTest {
  private static final String TABLE =
      """
      CREATE TABLE t (id INT PRIMARY KEY, city VARCHAR(9), price DECIMAL(5,2), sold DATETIME(6));
      INSERT INTO t VALUES (1, 'Oslo', 1.5, '0045-06-07 02:30:00.000001'), (2, NULL, -2, '2024-03-10 02:30:00'), (3, '東京', NULL, NULL)
      """;

  private static Mirror mirror;
  private static String beforeTheChange;

  @BeforeAll
  static void mirrorATableAndChangeIt() {
    mirror =
        Mirror.of("asked", TABLE)
            .withHive()
            .append(
                "tables: {asked.t: {iceberg: {partition-by: [month(sold)]}, hive: {partition-by: [city]}}}");
    mirror.sync();
    beforeTheChange =
        LocalDateTime.now(ZoneOffset.UTC)
            .format(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSS"));
    Servers.mysql()
        .run(
            "USE asked; ALTER TABLE t CHANGE price cost DECIMAL(5,2); UPDATE t SET cost = 9 WHERE id = 3");
    mirror.sync();
  }

  @AfterAll
  static void stop() {
    mirror.close();
  }

  @Test
  void aFileReadsBothTargetsAndThePastAndWritesTablesThatSparkReads() throws IOException {
    Path script =
        Files.writeString(
            mirror.folder.resolve("script.sql"),
            """
        USE asked;
        SELECT * FROM t ORDER BY id;
        SELECT id, cost, sold FROM hive.asked_asked.t WHERE city IS NULL OR city = 'Oslo' ORDER BY id;
        SELECT price FROM t FOR SYSTEM_TIME AS OF TIMESTAMP '%s' WHERE id > 1 ORDER BY id;
        CREATE TABLE copied LIKE t;
        INSERT INTO copied SELECT * FROM t;
        CREATE TABLE few (id INT, city STRING);
        INSERT INTO few VALUES (7, 'gone');
        INSERT OVERWRITE few SELECT id, city FROM copied WHERE id > 3.5;
        SELECT COUNT(*) AS remaining FROM few;
        SELECT LAG(cost, 1, 0) OVER (ORDER BY id) AS a, LEAD(YEAR(sold), 1, 0) OVER (ORDER BY id) AS b, ABS(-id) * ROUND(id * -7, -1) / -1 AS c FROM t ORDER BY id;
        SELECT cost FROM t /*+ OPTIONS('as-of-timestamp'='%d') */ WHERE cost < 0;
        INSERT OVERWRITE few SELECT id, city FROM copied WHERE cost > 0;
        INSERT INTO t SELECT * FROM copied;
        """
                .formatted(
                    beforeTheChange,
                    LocalDateTime.parse(beforeTheChange.replace(' ', 'T'))
                        .toInstant(ZoneOffset.UTC)
                        .toEpochMilli()));
    Run run = mirror.start("sql", "-f", script.toString(), "--format", "csv").exits(1);

    assertThat(run.out().lines())
        .containsExactly(
            "id,city,cost,sold",
            "1,Oslo,1.50,0045-06-07 02:30:00.000001",
            "2,,-2.00,2024-03-10 02:30:00",
            "3,東京,9.00,",
            "id,cost,sold",
            "1,1.50,0045-06-07 02:30:00.000001",
            "2,-2.00,2024-03-10 02:30:00",
            "price",
            "-2.00",
            "",
            "remaining",
            "0",
            "a,b,c",
            "0.00,2024,10",
            "1.50,,20",
            "-2.00,0,60",
            "cost",
            "-2.00");
    assertThat(run.err())
        .contains("error: In the statement at line 14: asked.t belongs to pipeline asked");
    mirror
        .spark("SELECT * FROM asked.copied")
        .assertEqualTo(mirror.spark("SELECT * FROM asked.t"), "the copy");
    assertThat(mirror.spark("SELECT DISTINCT partition.sold_month FROM asked.copied.files").rows())
        .hasSize(3);
    assertThat(mirror.spark("SELECT * FROM asked.few ORDER BY id").lines())
        .containsExactly("1|Oslo", "3|東京");
  }

  /** Once Flink's connector gives NULL here, {@code HiveSource} may no longer be needed. */
  @Test
  void onlyLakehopsOwnHiveSourceReadsANullPartition() throws IOException {
    try (Sql sql = new Sql(mirror)) {
      sql.run(
          "CREATE CATALOG stock WITH ('type' = 'hive', 'hive-conf-dir' = '%s')"
              .formatted(RecipesTest.hiveConfDir(mirror.folder)));
      String query = "SELECT city IS NULL, city FROM %s.asked_asked.t WHERE id = 2";
      assertThat(sql.run(query.formatted("hive"))).containsExactly("true|null");
      assertThat(sql.run(query.formatted("stock")))
          .containsExactly("false|__HIVE_DEFAULT_PARTITION__");
    }
  }

  @Test
  void theHiveCatalogReadsSparksTablesOnS3AndRefusesWhatItWouldGetWrong() {
    try (Mirror remote =
        Mirror.of("sql_s3", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
            .withHive()
            .onS3()
            .replace("./hive", "s3a://lake/sql_s3")) {
      remote.sync();
      remote.hive(
          "CREATE TABLE @.sparks (id INT, ts TIMESTAMP) PARTITIONED BY (p STRING) STORED AS PARQUET");
      remote.hive(
          "INSERT INTO @.sparks PARTITION (p = 'a') VALUES (1, TIMESTAMP '1969-03-10 02:30:00')");
      remote.hive(
          "CREATE TABLE @.other_format (id INT) STORED AS PARQUET TBLPROPERTIES ('table_type' = 'ICEBERG')");

      Run run =
          remote
              .start(
                  "sql",
                  "--format",
                  "csv",
                  "USE hive.sql_s3_sql_s3; SELECT ts, p FROM sparks JOIN t USING (id); INSERT INTO sparks SELECT * FROM sparks")
              .exits(1);

      assertThat(run.out().lines()).as(run.err()).containsExactly("ts,p", "1969-03-10 02:30:00,a");
      assertThat(run.err()).contains("can't write to S3");
      try (Sql sql = new Sql(remote)) {
        sql.assertRefuses(
            "SELECT * FROM hive.sql_s3_sql_s3.other_format", "Use a catalog of that format");
      }
    }
  }

  @Test
  void tryCastGivesNullAndConstantsAreRightAndPushedDown() {
    String sql =
        "SELECT TRY_CAST(cost * 20 AS DECIMAL(3, 1)) AS a, try_cast(id * 50 as tinyint) AS b, cost / 10000 AS c, HOUR(TIMESTAMP '1969-12-31 23:00:00') AS d, ROUND(cost, 1 + 0) AS e, FLOOR(sold + INTERVAL '23' DAY TO MONTH) AS f, TRY_CAST(CAST(id AS STRING) || 'k' AS DECIMAL(5, 1)) AS g FROM asked.t ORDER BY id; "
            + "EXPLAIN SELECT id FROM asked.t WHERE id > 1 + 1 AND cost > ROUND(1.55, 1) * 2";
    assertThat(mirror.start("sql", "--format", "csv", sql).exits(0).out())
        .contains(
            "30.0,50,0.0001500000000,23,1.50,0045-06-01 00:00:00,\n",
            "-40.0,100,-0.0002000000000,23,-2.00",
            ",,0.0009000000000,23,9.00")
        .contains("filter=[and(>(id, 2), >(cost, 3.2");
  }

  @Test
  void whatWouldChangeAPipelinesTableOrGiveWrongRowsIsRefused() throws Exception {
    try (Sql session = new Sql(mirror)) {
      BiConsumer<String, String> refuses = session::assertRefuses;
      Stream.of(
              "INSERT OVERWRITE asked.t SELECT * FROM asked.t",
              "DELETE FROM asked.t",
              "TRUNCATE TABLE asked.t",
              "DROP TABLE asked.t",
              "ALTER TABLE asked.t ADD x INT",
              "ALTER TABLE asked.t RENAME TO asked.u",
              "ALTER TABLE asked.t SET ('a' = 'b')")
          .forEach(sql -> refuses.accept(sql, "asked.t belongs to pipeline asked"));
      Stream.of(
              "INSERT INTO hive.asked_asked.t SELECT * FROM hive.asked_asked.t",
              "DROP TABLE hive.asked_asked.t")
          .forEach(sql -> refuses.accept(sql, "asked_asked.t belongs to pipeline asked"));
      refuses.accept(
          "SELECT id FROM asked.t FOR SYSTEM_TIME AS OF TIMESTAMP '2001-01-01 00:00:00'",
          "has no snapshot as old as 2001-01-01T00:00:00Z");
      refuses.accept(
          "SELECT id FROM asked.t FOR SYSTEM_TIME AS OF TIMESTAMP '"
              + beforeTheChange
              + "' UNION ALL SELECT id FROM asked.t",
          "at two times in one statement");
      String then = " FOR SYSTEM_TIME AS OF TIMESTAMP '" + beforeTheChange + "'";
      refuses.accept("SELECT o.id FROM asked.t" + then + " AS o", "can't give asked.t an alias");
      session.run("CREATE TEMPORARY VIEW asked.v AS SELECT id FROM asked.t");
      refuses.accept("SELECT id FROM asked.v" + then, "which v is not");
      refuses.accept(
          "SELECT id FROM asked.t FOR SYSTEM_TIME AS OF CURRENT_TIMESTAMP - INTERVAL '1' MINUTE",
          "a time that is written out");
      refuses.accept(
          "SELECT id FROM asked.t /*+ OPTIONS('snapshot_id'='1') */", "Did you mean snapshot-id?");
      refuses.accept(
          "SELECT id FROM hive.asked_asked.t /*+ OPTIONS('snapshot-id'='1') */",
          "takes no hint snapshot-id");
      refuses.accept("SELECT id FROM t", "choose a database with USE");
      refuses.accept("SELECT id AS running FROM asked.t", "put it in backticks");
      assertWrongValuesAreRefused(refuses);
      refuses.accept(
          "// note\nCREATE OR REPLACE TABLE asked.t AS SELECT 1 AS id", "Use INSERT OVERWRITE");
      refuses.accept(
          "CREATE TABLE asked.failed AS SELECT 1 / (id - 1) AS n FROM asked.t",
          "/ by zero. To get NULL");
      refuses.accept("DESCRIBE asked.failed", "doesn't exist");
      session.run(
"""
              CREATE TABLE asked.priced (price DECIMAL(5, 2));
CREATE TABLE asked.kept (id INT) WITH ('format-version' = '1');
INSERT OVERWRITE asked.kept SELECT 1;
INSERT OVERWRITE asked.kept /*+ OPTIONS('branch' = 'side') */ SELECT 2;
EXPLAIN INSERT OVERWRITE asked.kept SELECT 3
""");
      refuses.accept(
          "INSERT INTO asked.priced SELECT id * 1000 FROM asked.t WHERE id = 1",
          "1000 has too many digits for DECIMAL(5, 2)");
      assertThat(mirror.spark("SELECT id FROM asked.kept").lines())
          .as("after an overwrite of a branch, and one that was only planned")
          .containsExactly("1");
      assertThat(mirror.spark("SELECT id FROM asked.kept VERSION AS OF 'side'").lines())
          .containsExactly("2");
      refuses.accept(
          "SELECT id FROM asked.t /*+ OPTIONS('streaming'='true') */",
          "would leave out updates and deletes");
    }
    mirror.assertEqual("t");
  }

  private static void assertWrongValuesAreRefused(BiConsumer<String, String> refuses) {
    refuses.accept(
        "SELECT SUM(id * 1000000000) FROM asked.t",
        "3 * 1000000000 is too large for 32 bits. CAST its first operand to BIGINT");
    refuses.accept(
        "SELECT a.id FROM asked.t a JOIN asked.t b ON a.id = b.id AND a.id * -4000000000000000000 < b.id",
        "too large for 64 bits");
    refuses.accept(
        "SELECT CAST(id AS DECIMAL(38, 0)) * CAST('5e37' AS DECIMAL(38, 0)) FROM asked.t",
        "To multiply two decimals gives more digits");
    refuses.accept(
        "SELECT TIMESTAMPDIFF(SECOND, TIMESTAMP '1950-01-01 00:00:00', sold) FROM asked.t WHERE id > 1",
        "2341189800 is too large for 32 bits");
    Map.of(
            "-(id - 2147483647 - 2)",
            "0 - -2147483648 is too large",
            "(id - 2147483647 - 2) / -1",
            "-2147483648 / -1 is too large",
            "ABS(id - 2147483647 - 2)",
            "ABS of -2147483648 is too large",
            "ROUND(id + 2147483644, -1)",
            "when rounded, is too large for INT",
            "CAST(cost * 20 AS TINYINT)",
            "180.00 is too large for 8 bits",
            "CAST(id * 4e18 AS BIGINT)",
            "1.2E19 is too large for 64 bits",
            "CAST(cost * 20 AS DECIMAL(3, 1))",
            "180.00 has too many digits for DECIMAL(3, 1)",
            "30 * 86400 * 1000",
            "2592000 * 1000 is too large for 32 bits")
        .forEach((value, message) -> refuses.accept("SELECT " + value + " FROM asked.t", message));
    refuses.accept(
        "SELECT EXISTS (SELECT 1 FROM asked.t WHERE id > 9), EXISTS (SELECT 1 FROM asked.t b WHERE b.id = a.id + 1) FROM asked.t a",
        "an EXISTS of no rows for true");
  }

  @Test
  void aStreamingReadGivesUpdatesAndDeletesUntilItIsStopped() throws Exception {
    try (Mirror live = Mirror.of("streamed", TABLE)) {
      live.sync();
      Run run =
          live.start(
              "sql",
              "--json",
              "SET 'execution.runtime-mode' = 'streaming'; SELECT id, city FROM streamed.t");
      run.until(() -> run.out().lines().count() == 3);
      Servers.mysql()
          .run(
              "USE streamed; BEGIN; UPDATE t SET price = 0; UPDATE t SET city = 'Lima' WHERE id = 1; DELETE FROM t WHERE id = 2; COMMIT");
      Derived.syncSources(live);
      run.until(() -> run.out().contains("Lima"));
      assertThat(run.terminate().exits(0).out().lines().skip(3))
          .containsExactlyInAnyOrder(
              "{\"_op\":\"-D\",\"id\":1,\"city\":\"Oslo\"}",
              "{\"_op\":\"-D\",\"id\":2,\"city\":null}",
              "{\"_op\":\"+I\",\"id\":1,\"city\":\"Lima\"}");

      try (Sql session = new Sql(live)) {
        session.run("ALTER TABLE streamed.t RESET ('lakehop.owner'); DROP TABLE streamed.t");
      }
      assertThat(live.spark("SHOW TABLES IN streamed").rows())
          .as("once its table is released and dropped")
          .isEmpty();
    }
  }
}
