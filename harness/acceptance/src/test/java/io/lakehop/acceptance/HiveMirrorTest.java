package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.junit.jupiter.api.Test;

/** A Hive mirror equals MySQL, a whole partition at a time. */
class HiveMirrorTest {
  private final Database mysql = Servers.mysql();

  @Test
  void onlyChangedPartitionsAreRewrittenAndEachIsAlwaysWhole() {
    try (Mirror mirror =
        Mirror.of(
                "whole",
                "CREATE TABLE t (id INT PRIMARY KEY, day DATE, v INT, pad CHAR(32)); INSERT INTO t SELECT seq, DATE '2024-01-05' + INTERVAL seq % 3 DAY, 0, MD5(seq) FROM seq_1_to_9000")
            .withHive()
            .withoutIceberg()
            .replace("partitions: 2", "partitions: 1")
            .append(
                "tables: {whole.t: {hive: {partition-by: {dt: day(day)}, target-file-size: 32KB}}}")) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      List<Path> quiet = mirror.hiveFiles("t", "dt = '2024-01-06'");
      List<Path> first = mirror.hiveFiles("t", "dt = '2024-01-05'");
      assertThat(first)
          .hasSizeGreaterThan(2)
          .allMatch(
              file -> file.getParent().equals(mirror.hiveFolder("t").resolve("dt=2024-01-05")));

      Set<String> seen = new HashSet<>();
      run.until(
          () -> {
            mysql.run("UPDATE whole.t SET v = v + 1 WHERE id % 300 = 0");
            List<String> answer =
                mirror
                    .hive(
                        "SELECT COUNT(*), COUNT(DISTINCT id), MAX(v) FROM @.t WHERE dt = '2024-01-05'")
                    .rows()
                    .get(0);
            assertThat(answer.subList(0, 2)).containsExactly("3000", "3000");
            seen.add(answer.get(2));
            return seen.size() > 5;
          });
      mysql.run(
          "UPDATE whole.t SET day = '2024-02-01' WHERE id = 3; DELETE FROM whole.t WHERE day = '2024-01-07'");
      mirror.awaitCaughtUp(run);
      mirror.assertEqualInHive("t");
      assertThat(mirror.hive("SHOW PARTITIONS @.t").lines())
          .containsExactly("dt=2024-01-05", "dt=2024-01-06", "dt=2024-02-01");
      assertThat(mirror.hiveFiles("t", "dt = '2024-01-06'")).isEqualTo(quiet);
      assertThat(first).as("replaced files, for running queries").allMatch(Files::exists);
      assertThat(mirror.hiveFolder("t").resolve("dt=2024-01-07/_SUCCESS")).doesNotExist();
      run.terminate().exits(0);

      mirror.inHive("keep-replaced-files: 1ms").sync();
      assertThat(first).noneMatch(Files::exists);
      assertThat(mirror.hiveFolder("t").resolve("dt=2024-01-07")).doesNotExist();
      assertThat(mirror.hiveFolder("t").resolve("dt=2024-01-05/_SUCCESS")).exists();
      assertThat(mirror.hiveFiles("t", "TRUE"))
          .as("at their usual paths again")
          .allMatch(file -> file.getParent().getParent().equals(mirror.hiveFolder("t")));
      mirror.assertEqualInHive("t");
    }
  }

  @Test
  void hiveKeepsToItsOwnIntervalAndVerifySeesIt() throws IOException {
    try (Mirror mirror =
        Mirror.of(
                "slower",
                "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1), (2, 2)")
            .withHive()
            .replace("1000ms", "1h")) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      for (int rows = 3; rows <= 4; rows++) {
        long wanted = rows;
        mysql.run("INSERT INTO slower.t VALUES (" + rows + ", 0)");
        run.until(() -> mirror.reports("t").get(0).rows() == wanted);
      }
      assertThat(mirror.hive("SELECT COUNT(*) FROM @.t").lines()).containsExactly("2");
      assertThat(
              mirror
                  .start("status", "--json")
                  .exits(0)
                  .json()
                  .at("/tables/0/targets/1/lag_records")
                  .asInt())
          .isPositive();
      assertThat(mirror.start("verify", "--wait", "1s").exits(1).out())
          .containsPattern("slower.t +hive .* lagging");
      run.terminate().exits(0);
      mirror.sync();
      mirror.assertEqualInHive("t");

      Path file = mirror.hiveFiles("t", "TRUE").get(0);
      Files.copy(file, file.resolveSibling("stray.parquet"));
      assertThat(mirror.start("verify").exits(1).out())
          .contains("slower.t in Hive (id=1): more than once in the lake");
    }
  }

  @Test
  void levelsAreCutInTheirZoneAndChangeWithTheConfig() {
    try (Mirror mirror =
        Mirror.of(
                "zoned",
                "SET time_zone = '+00:00'; CREATE TABLE t (id INT PRIMARY KEY, ts TIMESTAMP NULL, at DATETIME, `Shop Nr` INT); "
                    + "INSERT INTO t VALUES (1, '2024-01-05 15:59:59', '2024-01-05 23:00:00', -7), (2, '2024-01-05 16:00:00', '2023-12-31 23:59:59', NULL), (3, NULL, NULL, 1)")
            .withHive()
            .withoutIceberg()
            .inHive("zone: Asia/Shanghai")
            .append("tables: {zoned.t: {hive: {partition-by: {dt: day(ts), hr: hour(ts)}}}}")) {
      mirror.sync();
      assertThat(mirror.hive("SELECT id, dt, hr FROM @.t ORDER BY id").lines())
          .containsExactly("1|2024-01-05|23", "2|2024-01-06|00", "3|null|null");

      mirror.replace(
          "{dt: day(ts), hr: hour(ts)}",
          "{y: year(at), m: month(at), h: hour(at), Shop Nr: Shop Nr}");
      mysql.run("ALTER TABLE zoned.t MODIFY id VARCHAR(4)");

      mirror.sync();
      assertThat(
              mirror
                  .hive("SELECT id, y, m, h FROM @.t WHERE shop_nr = -7 OR y = '2023' ORDER BY id")
                  .lines())
          .containsExactly("1|2024|2024-01|2024-01-05-23", "2|2023|2023-12|2023-12-31-23");
      mirror.assertEqualInHive("t");
      assertThat(mirror.hive("SHOW TABLES IN zoned_zoned").rows()).hasSize(1);

      mirror.replace("{y: year(at), m: month(at), h: hour(at), Shop Nr: Shop Nr}", "[]").sync();
      mirror.assertEqualInHive("t");
    }
  }

  @Test
  void whatHiveCannotTakeBlocksItAloneAndWhatIsDeletedComesBack() throws IOException {
    try (Mirror mirror =
        Mirror.of(
                "refused",
                "CREATE TABLE big (id INT PRIMARY KEY, v INT); INSERT INTO big SELECT seq, 0 FROM seq_1_to_300; CREATE TABLE theirs LIKE big; "
                    + "CREATE TABLE dropped LIKE big; CREATE TABLE erased LIKE big; INSERT INTO dropped VALUES (1, 1); INSERT INTO erased VALUES (2, 2); ANALYZE TABLE big")
            .withHive()
            .inHive("max-unpartitioned-rows: 100")) {
      Path conf = Files.createDirectories(mirror.folder.resolve("conf"));
      Files.writeString(
          conf.resolve("hive-site.xml"),
          "<configuration><property><name>hive.metastore.uris</name><value>%s</value></property></configuration>"
              .formatted(Servers.metastore().uri()));
      mirror.replace("metastore: " + Servers.metastore().uri(), "conf-dir: ./conf");
      mirror.hive("CREATE DATABASE refused_refused");
      mirror.hive("CREATE TABLE @.theirs STORED AS PARQUET AS SELECT 5 AS id");
      String tooLarge =
          "refused.big is blocked. In Hive: It has more than 100 rows and no partitions";
      assertThat(mirror.start("check").exits(1).out())
          .contains(tooLarge, "{part: truncate(1000000, id)}");
      assertThat(mirror.catchUp(1).err())
          .contains(tooLarge, "refused_refused.theirs was not created by Lakehop");
      mirror.assertEqual("big");
      assertThat(mirror.hive("SELECT * FROM @.theirs").lines()).containsExactly("5");

      mirror.hive("DROP TABLE @.dropped");
      FileUtils.deleteDirectory(mirror.hiveFolder("erased").toFile());
      mirror.append(
          "tables: {refused.big: {hive: {partition-by: {part: truncate(100, id)}}}, refused.theirs: {targets: [iceberg]}}");
      assertThat(mirror.withoutMySql().start("kafka-to-lake", "--until-caught-up").exits(0).out())
          .as("the two that are rebuilt")
          .contains("To the lake: 301 rows");
      List.of("big", "dropped", "erased").forEach(mirror::assertEqualInHive);

      mirror.hive("ALTER TABLE @.big DROP PARTITION (part = 100)");
      Files.delete(mirror.hiveFiles("big", "part = 200").get(0));
      mirror.sync();
      mirror.assertEqualInHive("big");
    }
  }
}
