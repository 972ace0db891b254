package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.verify.compare.VerifyReport;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Change columns, kept rows and history, in both targets. */
class HistoryTest {
  private static final String VERSIONS =
      "SELECT id, name, _op, _valid_to IS NULL FROM @.t_history ORDER BY id, _valid_from";
  private static final String ROWS =
      "SELECT id, name, _op, _deleted_at IS NOT NULL FROM @.t ORDER BY id";

  private final Database mysql = Servers.mysql();

  private static Mirror tracked(String name) {
    return Mirror.of(
            name,
            "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9), price INT, fax VARCHAR(9)); INSERT INTO t VALUES (1, 'a', 10, 'f1'), (2, 'b', 20, 'f2'), (3, 'c', 30, 'f3')")
        .withHive()
        .append(
            "tables: {%s.t: {change-columns: true, deletes: keep, history: true}}".formatted(name));
  }

  private static void assertVerified(Mirror mirror) {
    assertThat(mirror.verdicts().tables())
        .allMatch(table -> table.result().equals("equal"))
        .extracting(VerifyReport.Table::target)
        .containsExactlyInAnyOrder("iceberg", "hive", "iceberg-history", "hive-history");
  }

  @Test
  void theySurviveAKillARebuildAReplayAndATruncate() {
    try (Mirror mirror = tracked("past")) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      mysql.run(
          "USE past; UPDATE t SET name = 'a2' WHERE id = 1; UPDATE t SET name = 'a3' WHERE id = 1; BEGIN; UPDATE t SET name = 'never' WHERE id = 2; UPDATE t SET name = 'b2' WHERE id = 2; COMMIT; DELETE FROM t WHERE id = 2");
      mirror.awaitCaughtUp(run);
      mysql.run("USE past; DELETE FROM t WHERE id = 3; INSERT INTO t (id, name) VALUES (3, 'c2')");
      run.close();
      mirror.sync();
      List<String> versions =
          List.of(
              "1|a|r|false",
              "1|a2|u|false",
              "1|a3|u|true",
              "2|b|r|false",
              "2|b2|u|false",
              "3|c|r|false",
              "3|c2|c|true");
      assertThat(mirror.inBoth(VERSIONS)).isEqualTo(versions);
      assertThat(mirror.inBoth(ROWS))
          .containsExactly("1|a3|u|false", "2|b2|d|true", "3|c2|c|false");
      assertThat(
              mirror.inBoth(
                  "SELECT count(*) FROM @.t JOIN @.t_history h USING (id) WHERE t._time IN (h._valid_from, h._valid_to) AND h.name = t.name AND t._position LIKE '%:%'"))
          .containsExactly("3");
      assertVerified(mirror);

      mirror.start("resync", "--table", "past.t", "--rebuild").exits(0);
      mirror.sync();
      mirror.start("replay", "--table", "past.t", "--from", "earliest").exits(0);
      assertThat(mirror.inBoth(VERSIONS)).isEqualTo(versions);
      assertThat(mirror.inBoth(ROWS))
          .containsExactly("1|a3|r|false", "2|b2|d|true", "3|c2|r|false");

      mysql.run(
          "USE past; UPDATE t SET name = 'last' WHERE id = 1; TRUNCATE t; INSERT INTO t (id, name) VALUES (3, 'c3')");
      mirror.sync();
      assertThat(mirror.inBoth(ROWS))
          .containsExactly("1|last|d|true", "2|b2|d|true", "3|c3|c|false");
      assertThat(
              mirror.inBoth(
                  "SELECT count(*), count(DISTINCT _valid_to) FROM @.t_history WHERE name IN ('last', 'c2')"))
          .as("both end at the TRUNCATE")
          .containsExactly("2|1");
      assertVerified(mirror);
    }
  }

  @Test
  void pastRowsKeepTheirValuesThroughDdlUnlessThoseAreConcealed() {
    try (Mirror mirror = tracked("pastddl")) {
      mirror.sync();
      mysql.run(
          "USE pastddl; DELETE FROM t WHERE id > 1; ALTER TABLE t RENAME COLUMN name TO title; ALTER TABLE t MODIFY price VARCHAR(9); ALTER TABLE t DROP fax");
      mirror.sync();
      assertThat(
              mirror.inBoth("SELECT id, title, price, price_v2 FROM @.t WHERE id < 3 ORDER BY id"))
          .containsExactly("1|a|10|null", "2|b|null|20");
      assertThat(mirror.spark("SELECT * FROM pastddl.t").columns())
          .noneMatch(column -> column.startsWith("fax"));
      String fax =
          mirror.spark("SELECT * FROM pastddl.t_history").columns().stream()
              .filter(column -> column.startsWith("fax_v"))
              .findFirst()
              .orElseThrow()
              .split(" ", -1)[0];
      assertThat(mirror.inBoth("SELECT " + fax + " FROM @.t_history WHERE id = 2"))
          .containsExactly("f2");

      mirror
          .replace(
              "history: true", "history: true, columns: {exclude: [price], mask: {title: 'null'}}")
          .sync();
      for (String table : List.of("t", "t_history")) {
        assertThat(mirror.inBoth("SELECT count(DISTINCT id), count(title) FROM @." + table))
            .containsExactly("3|0");
        assertThat(mirror.spark("SELECT * FROM pastddl." + table).columns())
            .noneMatch(column -> column.startsWith("price"));
      }

      mirror.spark("DELETE FROM pastddl.t_history WHERE id = 2");
      mirror.spark("DELETE FROM pastddl.t WHERE id = 2");
      mysql.run("UPDATE pastddl.t SET title = 'z'");
      mirror.sync();
      assertThat(
              mirror
                  .spark(
                      "SELECT DISTINCT id FROM pastddl.t JOIN pastddl.t_history USING (id) ORDER BY id")
                  .lines())
          .containsExactly("1", "3");

      mysql.run(
          "USE pastddl; ALTER TABLE t ADD code INT NOT NULL DEFAULT 7; ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (code)");
      mirror.syncAllowingBlocks();
      assertThat(mirror.reports("t"))
          .hasSize(4)
          .allMatch(report -> report.problem().message().contains("new key"));
      assertThat(mirror.inBoth("SELECT id FROM @.t WHERE id <> 2 ORDER BY id"))
          .containsExactly("1", "3");
    }
  }

  @Test
  @Tag("full")
  void theOptionsComeAndGoOnATableThatHasRows() {
    try (Mirror mirror =
        Mirror.of(
                "pastlater",
                "CREATE TABLE t (id INT PRIMARY KEY, name VARCHAR(9) NOT NULL); INSERT INTO t VALUES (1, 'a'), (2, 'b')")
            .withHive()) {
      mirror.sync();
      mysql.run("USE pastlater; UPDATE t SET name = 'a2' WHERE id = 1; DELETE FROM t WHERE id = 2");
      mirror.append("tables: {pastlater.t: {deletes: keep, history: true}}").sync();
      mirror.replace("deletes: keep", "deletes: keep, change-columns: true").sync();
      mysql.run(
          "USE pastlater; ALTER TABLE t DROP PRIMARY KEY, ADD PRIMARY KEY (id, name); INSERT INTO t VALUES (1, 'z')");
      mirror.sync();
      assertThat(mirror.inBoth(ROWS + ", name")).hasSize(3).contains("1|a2|r|false", "2|b|d|true");
      assertThat(mirror.inBoth(VERSIONS))
          .hasSize(4)
          .startsWith("1|a|r|false", "1|a2|u|true")
          .endsWith("2|b|r|false");
      assertVerified(mirror);

      mirror.replace("deletes: keep, change-columns: true, history: true", "change-columns: true");
      assertThat(mirror.problems()).singleElement().asString().contains("deletes: remove");
      mirror.replace("change-columns: true", "change-columns: true, deletes: remove").sync();
      assertThat(mirror.inBoth("SELECT count(*), count(_time) FROM @.t")).containsExactly("2|2");
      mirror.replace("change-columns: true, ", "").sync();
      mirror.assertEqual("t");
      mirror.assertEqualInHive("t");
      assertThat(mirror.reports("t")).hasSize(2);
    }
  }
}
