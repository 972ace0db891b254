package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Store;
import io.lakehop.sql.derive.DerivedTables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A derived table stays right through crashes, lost checkpoints, and changes to its query and its
 * source.
 */
class DerivedTest {
  private static final String SCORES =
      """
      CREATE TABLE scores (id INT PRIMARY KEY, class VARCHAR(9), score INT);
      INSERT INTO scores VALUES (1, 'class1', 80), (2, 'class1', 85), (3, 'class2', 85), (4, 'class2', 90)
      """;

  private final Database mysql = Servers.mysql();

  private static Mirror mirror(String name, String query) {
    return Mirror.of(name, SCORES)
        .append("derived:\n  %s.result:\n    key: [class]\n    sql: %s".formatted(name, query));
  }

  private static List<String> result(Mirror mirror) {
    return mirror
        .spark("SELECT * FROM %s.result ORDER BY class".formatted(mirror.read().name()))
        .lines();
  }

  @Test
  void averagesFollowDeletesAndUpdatesAndGoOnAfterACrash() {
    try (Mirror mirror =
        mirror(
            "school", "SELECT class, AVG(score) AS avg_score FROM school.scores GROUP BY class")) {
      Run run = mirror.start("run");
      Derived.await(mirror, run::until);
      assertThat(result(mirror)).containsExactly("class1|82", "class2|87");

      mysql.run(
          "DELETE FROM school.scores WHERE id = 1; UPDATE school.scores SET score = 100 WHERE id = 3");
      Derived.await(mirror, run::until);
      assertThat(result(mirror)).containsExactly("class1|85", "class2|95");

      mysql.run("DELETE FROM school.scores WHERE id = 2");
      mirror.awaitCaughtUp(run);
      run.close();
      mirror.withoutMySql().write(mirror.config().replaceAll("(?s)kafka:.*?lake:", "lake:"));
      assertThat(mirror.start("derive", "--until-caught-up").exits(0).err())
          .isEqualTo("school.result is up to date, with 1 row.\n");
      assertThat(mirror.spark("SELECT * FROM school.result").lines()).containsExactly("class2|95");
      assertThat(
              mirror
                  .spark("SELECT file_path FROM school.result.all_delete_files WHERE content = 2")
                  .rows())
          .as("equality deletes")
          .isEmpty();
    }
  }

  @Test
  void itIsComputedAfreshJustWhenItMustBe() throws IOException {
    try (Mirror mirror =
        mirror("afresh", "SELECT class, SUM(score) AS total FROM scores GROUP BY class")) {
      assertThat(step(mirror, "DO 0")).contains("because it is new");

      mirror.resync("scores");
      assertThat(
              step(
                  mirror,
                  "ALTER TABLE scores ADD note INT; UPDATE scores SET score = 1 WHERE id = 1"))
          .doesNotContain("because");
      assertThat(result(mirror)).containsExactly("class1|86", "class2|175");

      assertThat(
              step(
                  mirror,
                  "UPDATE scores SET note = 0; ALTER TABLE scores DROP PRIMARY KEY, ADD PRIMARY KEY (id, note); DELETE FROM scores WHERE id = 2"))
          .as("after a rebuild of its source")
          .doesNotContain("because");
      assertThat(result(mirror)).containsExactly("class1|1", "class2|175");

      try (Stream<Path> files = Files.walk(mirror.folder.resolve("state/checkpoints"))) {
        for (Path file : files.filter(Files::isRegularFile).toList()) {
          Files.writeString(file, "damaged");
        }
      }
      assertThat(step(mirror, "UPDATE scores SET class = NULL WHERE id = 1"))
          .contains("because it could not go on from its checkpoint");
      assertThat(result(mirror)).containsExactly("null|1", "class2|175");

      mysql.run("DELETE FROM afresh.scores WHERE id = 3");
      Derived.syncSources(mirror);
      try (Lake lake = Lakes.open(mirror.read())) {
        lake.find(lake.place(Store.ICEBERG, "afresh", "scores"))
            .orElseThrow()
            .expireSnapshots()
            .expireOlderThan(Long.MAX_VALUE)
            .commit();
      }
      assertThat(Derived.catchUp(mirror))
          .contains("because the snapshot of afresh.scores that it had reached has expired");
      assertThat(result(mirror)).containsExactly("null|1", "class2|90");

      mirror.replace("SUM(score) AS total", "CAST(MAX(score) AS STRING) AS total, COUNT(*) AS n");
      assertThat(Derived.catchUp(mirror))
          .contains("because its query, or a column that it reads, has changed");
      assertThat(result(mirror)).containsExactly("null|1|1", "class2|90|1");

      PathUtils.deleteDirectory(mirror.folder.resolve("state"));
      assertThat(Derived.catchUp(mirror)).contains("because it has no checkpoint");
      assertThat(
              mirror
                  .spark(
                      "SELECT DISTINCT s.summary['total-records'] - s.summary['total-position-deletes'] FROM afresh.result.snapshots s JOIN afresh.result.history h USING (snapshot_id)")
                  .lines())
          .as("the rows of each state that readers could see")
          .containsExactly("2.0");
    }
  }

  private String step(Mirror mirror, String script) {
    mysql.run("USE afresh; " + script);
    Derived.syncSources(mirror);
    return Derived.catchUp(mirror);
  }

  @Test
  void aWrongQueryIsRefusedAndAKeyThatClashesBlocksItsTableAlone() {
    try (Mirror mirror =
        mirror("clash", "SELECT class, score FROM scores WHERE score > 84 AND id <> 4")) {
      String right = mirror.config();
      Map.of(
              "SELECT class, scor FROM scores",
              "From line 1, column 15 to line 1, column 18: Column 'scor' not found",
              "SELECT class FROM clash.score",
              "reads clash.score, which the Iceberg catalog does not have, and the pipeline does not bring, or is blocked on. Did you mean clash.scores?",
              "SELECT class, COUNT(*) FROM scores GROUP BY class",
              "Column 2 of its query has no name of its own",
              "SELECT id AS klass FROM scores",
              "Its `key` names class, which its query does not give. Did you mean klass?",
              "SELECT class, ARRAY[id] AS ids FROM scores",
              "which a derived table can't hold",
              "SELECT class, NOW() AS seen FROM scores",
              "non-deterministic",
              "SELECT class FROM `result`",
              "may read only the derived tables that stand above it",
              "SELECT class FROM scores WHERE id IN (1, 2.5)",
              "can't hold 2.5",
              "DELETE FROM scores",
              "Mend its `sql`",
              "SELECT class FROM scores ORDER BY id LIMIT 3 OFFSET 1",
              "skips the first rows of an order")
          .forEach(
              (query, message) ->
                  assertThat(mirror.write(right.replaceAll("sql: .*", "sql: " + query)).problems())
                      .as(query)
                      .singleElement()
                      .asString()
                      .contains(message));

      mirror
          .write(right)
          .append(
              "  clash.count: {key: one, sql: 'SELECT 1 AS `one`, COUNT(*) AS n, SUM(IF(id = 2, 1e20, 1e0)) AS ones FROM scores'}")
          .sync();
      mysql.run("INSERT INTO clash.scores VALUES (5, 'class1', 99)");
      Derived.syncSources(mirror);
      mirror.append("  clash.late: {key: class, sql: 'SELECT class, id FROM scores'}");
      assertThat(Derived.catchUp(mirror))
          .contains(
              "clash.late is blocked",
              "clash.result is blocked. Its query gives 2 rows for the key {\"class\":\"class1\"}",
              "clash.count is up to date");
      assertThat(mirror.spark("SHOW TABLES IN clash").lines().toString())
          .as("a table that has had no result")
          .contains("result")
          .doesNotContain("late");
      mirror.replace("{key: class, sql: 'SELECT class, id", "{key: id, sql: 'SELECT class, id");
      assertThat(result(mirror)).containsExactly("class1|85", "class2|85");
      assertThat(mirror.spark("SELECT n FROM clash.count").lines()).containsExactly("5");
      assertThat(Status.of(mirror.read(), mirror.log(), Map.of()).tables())
          .extracting(TableStatus::phase)
          .containsSequence("live", "blocked");

      mysql.run("DELETE FROM clash.scores WHERE id = 2");
      mirror.sync();
      assertThat(result(mirror)).containsExactly("class1|99", "class2|85");
      assertThat(mirror.spark("SELECT ones FROM clash.count").lines())
          .as("a sum of floats, once a huge one has gone")
          .containsExactly("4.0");

      mysql.run("DELETE FROM clash.scores");
      mirror.sync();
      assertThat(mirror.spark("SELECT n, ones FROM clash.count").lines())
          .as("an aggregate of no rows")
          .containsExactly("0|null");

      DerivedTables.retireOthers(mirror.write(right).read());
      assertThat(Status.of(mirror.read().withoutDerived(), mirror.log(), Map.of()).tables())
          .as("from Kafka alone")
          .extracting(table -> table.table() + " " + table.phase())
          .contains("clash.count retired")
          .hasSize(4);
    }
  }

  @Test
  @Tag("full")
  void groupsThatOutgrowTheirMemoryInOneStepAreStillRight() {
    try (Mirror mirror =
        Mirror.of(
                "outgrown",
                "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t SELECT seq FROM seq_0_to_299999")
            .append(
                "derived: {outgrown.groups: {key: [g], sql: 'SELECT MOD(id, 100000) AS g, SUM(id) AS total, MAX(id) AS most FROM t GROUP BY MOD(id, 100000)'}}")) {
      String sums = "SELECT COUNT(*), SUM(total), SUM(most - g) FROM outgrown.groups";
      mirror.startWith("-Xmx320m", "run", "--until-caught-up").exits(0);
      assertThat(mirror.spark(sums).lines()).containsExactly("100000|44999850000|20000000000");

      Servers.mysql().run("DELETE FROM outgrown.t WHERE id >= 100000");
      mirror.startWith("-Xmx320m", "run", "--until-caught-up").exits(0);
      assertThat(mirror.spark(sums).lines()).containsExactly("100000|4999950000|0");
    }
  }
}
