package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import io.lakehop.stack.MySqlServer.Flavor;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A changelog has each change once, in both stores. */
class ChangelogTest {
  private final Database mysql = Servers.mysql();

  @Test
  void everyKindOfChangeHasItsRowAndAGapIsNeverSilent() {
    try (Mirror mirror =
        Mirror.of(
                "history",
                "CREATE TABLE t (id INT PRIMARY KEY, v INT, _op TEXT); INSERT INTO t VALUES (1, 10, 'mine'); CREATE TABLE bare (a INT, b TEXT); INSERT INTO bare VALUES (1, 'x'), (1, 'x')")
            .withHive()
            .replace("partitions: 2", "partitions: 1")
            .append("tables: {history.*: {mode: changelog}}")) {
      mirror.sync();
      mysql.run(
          "USE history; CREATE TABLE IF NOT EXISTS t (id INT); INSERT INTO t VALUES (2, 20, NULL); UPDATE t SET v = 21 WHERE id = 2; UPDATE t SET v = 22 WHERE id = 2; UPDATE t SET id = 3 WHERE id = 2; DELETE FROM t WHERE id = 1; "
              + "UPDATE bare SET b = NULL LIMIT 1; DELETE FROM bare WHERE b = 'x'; INSERT INTO bare VALUES (1, NULL)");
      mirror.sync();
      String history = "SELECT _op, id, v, _op_, _before FROM @.t ORDER BY _kafka_offset";
      assertThat(mirror.inBoth(history))
          .containsExactly(
              "r|1|10|mine|null",
              "c|2|20|null|null",
              "u|2|21|null|{\"id\":2,\"v\":20,\"_op\":null}",
              "u|2|22|null|{\"id\":2,\"v\":21,\"_op\":null}",
              "d|2|22|null|null",
              "c|3|22|null|null",
              "d|1|10|mine|null");
      assertThat(mirror.inBoth("SELECT _op, a, b, _before FROM @.bare ORDER BY _kafka_offset"))
          .containsExactly(
              "r|1|x|null",
              "r|1|x|null",
              "u|1|null|{\"a\":1,\"b\":\"x\"}",
              "d|1|x|null",
              "c|1|null|null");
      assertThat(
              mirror.inBoth(
                  "SELECT COUNT(DISTINCT _position), MIN(_time) > current_timestamp() - INTERVAL 1 HOUR, MAX(_time) <= current_timestamp() FROM @.t WHERE _op <> 'r'"))
          .containsExactly("5|true|true");

      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      mysql.run(
          "USE history; INSERT INTO t VALUES (4, 40, NULL); ALTER TABLE t MODIFY v TEXT, ADD w INT DEFAULT 9; DELETE FROM t WHERE id = 3; "
              + "ALTER TABLE t RENAME COLUMN w TO x; INSERT INTO t (id) VALUES (5); TRUNCATE t; "
              + "CREATE TABLE _t_gho LIKE t; ALTER TABLE _t_gho ADD y INT; RENAME TABLE t TO _t_del, _t_gho TO t; INSERT INTO t (id, y) VALUES (6, 1); "
              + "ALTER TABLE bare PARTITION BY HASH (a) PARTITIONS 2; ALTER TABLE bare TRUNCATE PARTITION ALL");
      mirror.awaitCaughtUp(run);
      assertThat(run.terminate().exits(1).err())
          .contains("history.bare is blocked. Its changelog would have a gap")
          .doesNotContain("try again", "history.t is blocked");
      assertThat(mirror.inBoth("SELECT _op, id, v, v_v2, w, x, y FROM @.t ORDER BY _kafka_offset"))
          .hasSize(12)
          .endsWith(
              "c|4|40|null|null|null|null",
              "d|3|null|22|9|null|null",
              "c|5|null|null|9|9|null",
              "t|null|null|null|null|null|null",
              "c|6|null|null|9|9|1");
      assertThat(mirror.catchUp(1).err())
          .as("a restart does not paper over it")
          .contains("history.bare is blocked. Its changelog would have a gap");
      mysql.run(
          "USE history; INSERT INTO bare VALUES (7, 'a'), (7, 'a'); CREATE TABLE loose (a INT) ENGINE=MyISAM");
      mirror.start("resync", "--table", "history.bare").exits(0);
      assertThat(mirror.catchUp(1).err())
          .contains("history.loose is blocked. It has no key, and its engine, MyISAM,");
      assertThat(mirror.inBoth("SELECT _op, a FROM @.bare ORDER BY _kafka_offset"))
          .hasSize(8)
          .endsWith("g|null", "r|7", "r|7");
      assertTheGapIsARowThatVerifyReports(mirror);
      assertThat(mirror.start("verify", "--table", "history.t").exits(0).out())
          .contains("each of Kafka's records once, in 1 table and 12 records");
    }
  }

  private static void assertTheGapIsARowThatVerifyReports(Mirror mirror) {
    assertThat(mirror.inBoth("SELECT _before FROM @.bare WHERE _op = 'g'"))
        .singleElement()
        .asString()
        .contains("{\"cause\":\"Changes are missing because ")
        .doesNotContain("resync");
    assertThat(mirror.verdicts().tables())
        .filteredOn(table -> table.table().equals("history.bare"))
        .hasSize(2)
        .allSatisfy(
            table -> {
              assertThat(table.result()).isEqualTo("has gaps");
              assertThat(table.gaps()).hasSize(1);
            });
  }

  @Test
  void recordsThatExpiredUnreadLeaveAGapInEachTableThatLacksThem() {
    try (Mirror mirror =
        Mirror.of("lapsed", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
            .withHive()
            .replace("partitions: 2", "partitions: 1")
            .append(
                "tables: {lapsed.t: {mode: changelog, hive: {partition-by: {dt: day(_time)}}}}")) {
      mirror.sync();
      mysql.run("INSERT INTO lapsed.t VALUES (2), (3), (4)");
      InProcess.catchUp(mirror);
      try (Topic topic = new Topic(mirror, mirror.state("t").feed().topic())) {
        topic.expireBelow(0, mirror.records(new TableName("lapsed", "t")).get(3).offset());
      }
      String[] replay = {"replay", "--table", "lapsed.t", "--from", "earliest", "--accept-gap"};
      assertThat(mirror.start(replay).exits(0).err()).contains("lakehop resync --table lapsed.t");
      assertThat(mirror.start(replay).exits(0).err()).doesNotContain("gap");
      assertThat(mirror.inBoth("SELECT _op, id FROM @.t ORDER BY _kafka_offset"))
          .containsExactly("r|1", "g|null", "c|4");
      assertThat(mirror.verdicts().tables())
          .extracting(table -> table.result() + " " + table.gaps().size())
          .containsExactly("has gaps 1", "has gaps 1");
    }
  }

  @Test
  void aChangelogThatCanNoLongerBeMirroredIsBlockedWithThatCause() {
    try (Mirror mirror =
        Mirror.of("unsteady", "CREATE TABLE t (id INT PRIMARY KEY, at TIMESTAMP NULL)")
            .append("tables: {unsteady.t: {mode: changelog}}")) {
      InProcess.catchUp(mirror);
      mysql.run("ALTER TABLE unsteady.t ADD day DATE AS (DATE(at)) VIRTUAL");
      InProcess.catchUp(mirror);
      assertThat(mirror.state("t").note()).contains("Virtual column day", "lakehop resync");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL_8_4"})
  void aChangeHasItsCommitTimeWhateverItsSessionSays(Flavor flavor) {
    Database server = Servers.mysql(flavor);
    String name = "timed_" + flavor.name().toLowerCase(Locale.ROOT);
    server.create(name, "CREATE TABLE t (id INT PRIMARY KEY, at DATETIME(6))");
    try (Mirror mirror =
        new Mirror(name, server, name).append("tables: {" + name + ".t: {mode: changelog}}")) {
      InProcess.catchUp(mirror);
      String insert = "INSERT INTO t VALUES (%d, SYSDATE(6)); ";
      server.run(
          "USE "
              + name
              + "; SET time_zone = '+00:00'; BEGIN; "
              + insert.formatted(1)
              + "DO SLEEP(2); "
              + insert.formatted(2)
              + "COMMIT; "
              + "SET timestamp = 2000000000; "
              + insert.formatted(3)
              + "SET timestamp = 1000000000; "
              + insert.formatted(4)
              + "SET timestamp = DEFAULT; "
              + insert.formatted(5));
      long after = System.currentTimeMillis() * 1000;
      mirror.sync();
      List<List<String>> rows =
          mirror.spark("SELECT unix_micros(_time) FROM " + name + ".t ORDER BY id").rows();
      List<Long> times = rows.stream().map(row -> Long.parseLong(row.get(0))).toList();
      long lastWrite =
          Long.parseLong(
              server
                  .query(
                      "SELECT CAST(UNIX_TIMESTAMP(at) * 1000000 AS UNSIGNED) FROM "
                          + name
                          + ".t WHERE id = 2")
                  .get(0)
                  .get(0));
      long earliest = flavor == Flavor.MARIADB ? lastWrite / 1_000_000 * 1_000_000 : lastWrite;
      assertThat(times)
          .hasSize(5)
          .isSorted()
          .allSatisfy(time -> assertThat(time).isBetween(earliest, after + 1000));
      assertThat(times.get(0)).isEqualTo(times.get(1));
      if (flavor != Flavor.MARIADB) {
        assertThat(times.subList(1, 5)).doesNotHaveDuplicates().anyMatch(time -> time % 1000 != 0);
      }
    }
  }

  @Test
  void aKeylessTableThatIsWrittenThroughKillsHasEachRowOnce() {
    writeAKeylessTableThroughKills(Flavor.MARIADB);
  }

  @Test
  @Tag("full")
  void aKeylessTableThatIsWrittenThroughKillsHasEachRowOnceOnMySql8() {
    writeAKeylessTableThroughKills(Flavor.MYSQL_8_4);
  }

  private void writeAKeylessTableThroughKills(Flavor flavor) {
    Database server = Servers.mysql(flavor);
    String name = "keyless_" + flavor.name().toLowerCase(Locale.ROOT);
    int doublings = flavor == Flavor.MARIADB ? 16 : 12;
    server.create(
        name,
        "CREATE TABLE t (n INT, pad CHAR(200)); INSERT INTO t VALUES (0, REPEAT('p', 200)); "
            + "INSERT INTO t SELECT * FROM t; ".repeat(doublings));
    AtomicBoolean stop = new AtomicBoolean();
    CompletableFuture<Void> writes =
        CompletableFuture.runAsync(
            () -> {
              for (int n = 1; !stop.get(); n += 5) {
                server.run(
                    IntStream.range(n, n + 5)
                        .mapToObj(each -> "INSERT INTO " + name + ".t VALUES (" + each + ", ''); ")
                        .collect(Collectors.joining("", "", "DO SLEEP(0.01)")));
              }
            });
    try (Mirror mirror =
        new Mirror(name, server, name)
            .replace("chunk-rows: 100000", "rows-per-second: 2000")
            .withHive()
            .append("tables: {" + name + ".t: {mode: changelog}}")) {
      try (Run run = mirror.start("run")) {
        run.until(() -> !mirror.log().tables().isEmpty() && mirror.state("t").counts().read() > 0);
      }
      if (flavor == Flavor.MARIADB) {
        assertThat(mirror.state("t").feed().draft()).as("killed within the read").isTrue();
      }
      mirror.replace("rows-per-second: 2000", "rows-per-second: 20000");
      try (Run run = mirror.start("run")) {
        run.until(() -> mirror.reports("t").stream().anyMatch(report -> report.rows() > 0));
      }
      stop.set(true);
      writes.join();
      mirror.sync();
      String sums = "SELECT COUNT(*), COUNT(DISTINCT n), SUM(n) FROM ";
      assertThat(mirror.inBoth(sums + "@.t"))
          .containsExactly(String.join("|", server.query(sums + name + ".t").get(0)));
      assertThat(mirror.inBoth("SELECT _op FROM @.t WHERE n > 0 GROUP BY _op ORDER BY _op"))
          .containsExactly("c", "r");
    } finally {
      stop.set(true);
    }
  }
}
