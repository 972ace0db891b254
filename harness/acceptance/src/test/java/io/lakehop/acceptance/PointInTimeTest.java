package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.lake.replay.ReplayPlan;
import io.lakehop.lake.replay.Replayer;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

/** {@code replay --until} brings back a table as it was, or says why Kafka no longer can. */
class PointInTimeTest {
  private static final List<String> TABLES =
      List.of("updated", "child", "emptied", "altered", "retyped", "dropped", "log");
  private static final List<String> BEFORE = List.of("1|1", "2|1", "3|0", "4|0");

  /** The test's times lie within one quarter hour, so that no cut is kept between them. */
  private final Instant start =
      Instant.now().minus(Duration.ofHours(2)).truncatedTo(ChronoUnit.HOURS).plusSeconds(60);

  private Mirror mirror;

  private Instant at(int second) {
    return start.plusSeconds(second);
  }

  private Replayer.Outcome replay(String table, int second, String into, String target)
      throws IOException {
    try (Replayer replayer = new Replayer(mirror.read())) {
      ReplayPlan.Request request =
          new ReplayPlan.Request(new StartPoint.Earliest(), at(second), into, false);
      return replayer.replay(new TableName("undone", table), target, request, false).get(0);
    }
  }

  private List<String> rowsAt(String table, int second) throws IOException {
    replay(table, second, table + second, "iceberg");
    return mirror.spark("SELECT * FROM undone." + table + second + " ORDER BY id").lines();
  }

  private void assertRefused(String table, int second, String why) {
    assertThatThrownBy(() -> replay(table, second, "refused", "iceberg")).hasMessageContaining(why);
  }

  @Test
  void aTableComesBackAsItWasBeforeAMistake() throws IOException {
    try (ClockedMySql mysql = new ClockedMySql("undone");
        Mirror pipeline =
            new Mirror("undone", mysql.database, "undone")
                .withHive()
                .append("tables:\n  undone.log: {mode: changelog}")) {
      mirror = pipeline;
      makeMistakes(mysql);
      for (String table : List.of("child", "emptied", "retyped", "dropped")) {
        assertThat(rowsAt(table, 19)).as(table).isEqualTo(BEFORE);
      }
      assertThat(rowsAt("updated", 9)).containsExactly("1|0", "2|0", "3|0", "4|0");
      assertThat(rowsAt("updated", 20)).containsExactly("1|9", "2|9", "3|9", "4|9");
      assertThat(rowsAt("altered", 150)).containsExactly("1", "2", "3", "4", "5");
      replay("altered", 19, "columns", null);
      assertThat(mirror.inBoth("SELECT id, v FROM @.columns ORDER BY id")).isEqualTo(BEFORE);
      replay("log", 19, "changes", null);
      assertThat(mirror.inBoth("SELECT _op, SUM(v), COUNT(*) FROM @.changes GROUP BY 1 ORDER BY 1"))
          .containsExactly("r|0|4", "u|2|2");

      assertNoStateIsGivenThatMySqlNeverHad();
      assertAChangelogCanGoWithoutItsOldestRecords();
      assertTheCommandResumesItsOwnCopyOnly();
      assertRefusals(mysql);
    }
  }

  /**
   * The cascade into {@code child} passes through a table that is not mirrored, so it leaves no
   * record.
   */
  private void makeMistakes(ClockedMySql mysql) {
    mysql.runAt(
        at(0),
        "CREATE DATABASE undone; CREATE DATABASE above; USE above; CREATE TABLE root (id INT PRIMARY KEY); INSERT INTO root SELECT seq FROM seq_1_to_5; "
            + "CREATE TABLE parent (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES root (id) ON DELETE CASCADE); INSERT INTO parent SELECT * FROM root");
    for (String table : TABLES) {
      mysql.runAt(
          at(0),
          "USE undone; CREATE TABLE %1$s (id INT PRIMARY KEY, v INT); INSERT INTO %1$s SELECT seq, 0 FROM seq_1_to_4"
              .formatted(table));
    }
    mysql.runAt(
        at(0),
        "USE undone; ALTER TABLE child ADD FOREIGN KEY (id) REFERENCES above.parent (id) ON DELETE CASCADE");
    mysql.captureAt(at(5), mirror);
    TABLES.forEach(
        table -> mysql.runAt(at(10), "UPDATE undone." + table + " SET v = 1 WHERE id < 3"));
    mysql.runAt(
        at(20),
        "USE undone; UPDATE updated SET v = 9; UPDATE log SET v = 9; TRUNCATE emptied; ALTER TABLE altered DROP v; "
            + "ALTER TABLE retyped MODIFY v TEXT; DROP TABLE dropped; "
            + "BEGIN; UPDATE child SET v = 7 WHERE id = 4; DELETE FROM above.root WHERE id = 1; COMMIT");
    mysql.runAt(
        at(30),
        "USE undone; INSERT INTO child VALUES (5, 5); INSERT INTO emptied VALUES (5, 5); INSERT INTO altered VALUES (5); DELETE FROM updated");
    mysql.captureAt(at(100), mirror);
    mysql.captureAt(at(200), mirror);
  }

  /** What is known of the time just after a change depends on where hop 1 happened to commit. */
  private void assertNoStateIsGivenThatMySqlNeverHad() throws IOException {
    for (String table : List.of("child", "emptied")) {
      try {
        assertThat(replay(table, 40, table + "_late", "iceberg").text())
            .contains("The copy shows it before that");
        assertThat(mirror.spark("SELECT * FROM undone." + table + "_late ORDER BY id").lines())
            .isEqualTo(BEFORE);
      } catch (LakehopException refused) {
        assertThat(refused).hasMessageContaining("it was stale");
      }
    }
  }

  private void assertAChangelogCanGoWithoutItsOldestRecords() throws IOException {
    try (Topic log = new Topic(mirror, "undone.undone.log")) {
      log.expireBelow(0, 1);
    }
    assertRefused("log", 19, "pass --accept-gap");
    try (Replayer replayer = new Replayer(mirror.read())) {
      ReplayPlan.Request request =
          new ReplayPlan.Request(new StartPoint.Earliest(), at(19), "holed", true);
      replayer.replay(new TableName("undone", "log"), "iceberg", request, false);
    }
    assertThat(mirror.spark("SELECT _op, COUNT(*) FROM undone.holed GROUP BY 1 ORDER BY 1").lines())
        .containsExactly("g|1", "r|3", "u|2");
  }

  private Run command(String... options) {
    return mirror.start(("replay --table undone.updated " + String.join(" ", options)).split(" "));
  }

  private void assertTheCommandResumesItsOwnCopyOnly() throws IOException {
    Run withoutInto = command("--until", at(19).toString());
    Run dry = command("--until", at(19).toString(), "--into back --dry-run");
    assertThat(withoutInto.exits(2).err()).contains("--until needs --into");
    assertThat(dry.exits(0).out()).contains("Would read", "It is as of " + at(19));
    assertThat(replay("updated", 19, "back", "iceberg").newTable()).isTrue();
    assertThat(replay("updated", 19, "back", "iceberg").records()).isZero();
    assertThat(mirror.spark("SELECT * FROM undone.back ORDER BY id").lines()).isEqualTo(BEFORE);
    assertThatThrownBy(() -> replay("updated", 25, "back", "iceberg"))
        .hasMessageContaining("exists already");
    try (Replayer replayer = new Replayer(mirror.read())) {
      ReplayPlan.Request toTheEnd =
          new ReplayPlan.Request(new StartPoint.Earliest(), "back", false);
      assertThatThrownBy(
              () -> replayer.replay(new TableName("undone", "updated"), "iceberg", toTheEnd, true))
          .hasMessageContaining("exists already");
    }
  }

  private void assertRefusals(ClockedMySql mysql) {
    assertRefused("updated", -9, "no cut");
    assertRefused("updated", 200, "has read MySQL only up to " + at(200));
    assertRefused("dropped", 150, "it was retired");
    try (Topic updated = new Topic(mirror, "undone.undone.updated");
        Topic emptied = new Topic(mirror, "undone.undone.emptied")) {
      updated.set("min.compaction.lag.ms", "1");
      assertRefused("updated", 19, "may have compacted");
      updated.set("min.compaction.lag.ms", "604800000");

      mirror.append("  undone.updated: {columns: {mask: {v: null}}}");
      assertRefused("updated", 19, "conceals column v");
      mysql.captureAt(at(300), mirror);
      assertRefused("updated", 19, "must not show what is concealed now");

      emptied.expireBelow(0, 1);
      assertRefused("emptied", 19, "Kafka no longer has the records of that time");
    }
    mirror.append(
        "streams: {undone.clicks: {topic: undone-clicks, format: json, columns: {id: int}}}");
    assertRefused("clicks", 19, "a stream does not have");
  }
}
