package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.lake.replay.ReplayPlan;
import io.lakehop.lake.replay.Replayer;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.config.Store;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.verify.check.Plan;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/**
 * What readers and operators see during schema evolution. {@link CasesTest} checks the end result
 * of each kind of change.
 */
class SchemaChangeTest {
  private final Database mysql = Servers.mysql();

  @Test
  void readersKeepTheOldTableUntilARebuildIsWholeAndALargeOneWaitsForResync() {
    try (Mirror mirror =
        Mirror.of(
                "swapped",
                "CREATE TABLE t (id INT PRIMARY KEY, v INT); CREATE TABLE other LIKE t; CREATE TABLE gone LIKE t; "
                    + "INSERT INTO t SELECT seq, seq FROM seq_1_to_2000; INSERT INTO gone VALUES (1, 1); ANALYZE TABLE t")
            .withHive()
            .replace("chunk-rows: 100000", "auto-resync-rows: 1000")) {
      mirror.sync();
      mysql.run(
          "USE swapped; ALTER TABLE t ADD z INT; UPDATE t SET z = 1 WHERE id = 1; ALTER TABLE t MODIFY v TEXT; ANALYZE TABLE t; DROP TABLE gone");
      mirror.replace("auto-resync-rows: 1000", "auto-resync-rows: 1000, rows-per-second: 5");
      String sums = "SELECT COUNT(*), SUM(z), TYPEOF(MAX(v)) FROM @.t";
      try (Run run = mirror.start("run")) {
        mirror.awaitCaughtUp(run);
        assertThat(mirror.state("t").note())
            .contains(
                "its key or a column's type changed",
                "more than mysql.snapshot.auto-resync-rows",
                "`lakehop resync --table swapped.t`");
        assertThat(mirror.inBoth("SELECT * FROM @.gone")).containsExactly("1|1");

        mirror.resync("t");
        mysql.run("INSERT INTO swapped.other VALUES (1, 1)");
        mirror.awaitRows(run, "other", 1);
        run.until(() -> isBuilding(mirror));
        mysql.run("USE swapped; ALTER TABLE t RENAME COLUMN v TO w; DELETE FROM t WHERE id = 2");
        run.until(() -> mirror.log().schemas(new TableName("swapped", "t")).size() == 4);
        assertThat(mirror.inBoth(sums)).containsExactly("2000|1|int");
      }
      mirror.replace(", rows-per-second: 5", "").sync();

      mirror.assertEqual("t");
      mirror.assertEqualInHive("t");
      assertThat(mirror.state("t").counts().read())
          .as("no row is read twice")
          .isBetween(3999L, 4000L);
      List<String> refs = mirror.spark("SELECT name FROM swapped.t.refs ORDER BY name").lines();
      assertThat(refs).hasSize(2).endsWith("main");
      assertThat(
              mirror
                  .spark(sums.replace("@.", "swapped.") + " VERSION AS OF '" + refs.get(0) + "'")
                  .lines())
          .containsExactly("2000|1|int");
      assertThat(mirror.folder.resolve("warehouse/swapped/t/metadata"))
          .isDirectoryNotContaining("glob:**/next-*");
    }
  }

  private static boolean isBuilding(Mirror mirror) {
    TableState state = mirror.state("t");
    return !state.feed().loaded()
        && mirror.log().lakeStates(state).stream()
            .anyMatch(
                lake ->
                    lake.store() == Store.ICEBERG
                        && !lake.offsets().equals(state.feed().firstOffsets()));
  }

  @Test
  void ddlDuringTheFirstLoadIsFollowedAndAReplayCrossesIt() throws IOException {
    try (Mirror mirror =
        Mirror.of(
                "crossed",
                "CREATE TABLE t (id VARCHAR(9) PRIMARY KEY, a INT, b FLOAT, c INT); INSERT INTO t SELECT CONCAT(IF(seq % 2, 'k', 'K'), seq), seq, 0.1, 1 FROM seq_1_to_600")
            .replace("chunk-rows: 100000", "rows-per-second: 20")) {
      try (Capture capture = InProcess.capture(mirror, false)) {
        for (String ddl :
            List.of(
                "RENAME COLUMN a TO c, DROP c, MODIFY b DOUBLE",
                "MODIFY id VARCHAR(9) COLLATE utf8mb4_bin",
                "MODIFY c BIGINT FIRST, ADD a INT")) {
          long read = rowsRead(mirror);
          InProcess.step(capture, () -> rowsRead(mirror) > read);
          assertThat(mirror.state("t").phase()).isEqualTo(TableState.Phase.LOADING);
          mysql.run(
              "USE crossed; ALTER TABLE t " + ddl + "; UPDATE t SET c = c + 1 WHERE id LIKE '%7'");
        }
      }
      mirror.replace("{rows-per-second: 20}", "{}").sync();
      mirror.assertEqual("t");

      mysql.run(
          "USE crossed; ALTER TABLE t CHANGE c d BIGINT AFTER b, DROP a; UPDATE t SET d = 5000000000 WHERE id = 'k1'");
      assertThat(mirror.plan().tables())
          .extracting(Plan.Table::action)
          .containsExactly("follow DDL");
      mirror.sync();
      mirror.spark("DELETE FROM crossed.t WHERE d < 100");
      try (Replayer replayer = new Replayer(mirror.read())) {
        replayer.replay(
            new TableName("crossed", "t"),
            null,
            new ReplayPlan.Request(new StartPoint.Earliest(), null, false),
            false);
      }
      mirror.assertEqual("t");
    }
  }

  @Test
  void aTableThatIsTruncatedAgainAndAgainKeepsOneGenerationAndGetsItsCommits() {
    try (Mirror mirror =
        Mirror.of("churned", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (0)")
            .withHive()) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      AtomicInteger round = new AtomicInteger();
      Set<String> generations = new HashSet<>();
      Set<Long> commits = new HashSet<>();
      String first = mirror.state("t").feed().generation();
      run.until(
          () -> {
            mysql.run(
                "USE churned; TRUNCATE t; INSERT INTO t SELECT seq + %d FROM seq_1_to_200"
                    .formatted(100 * round.incrementAndGet()));
            TableState state = mirror.state("t");
            if (!state.feed().generation().equals(first)) {
              generations.add(state.feed().generation());
              mirror.log().lakeStates(state).stream()
                  .filter(lake -> lake.store() == Store.ICEBERG && lake.shownVersion() > 0)
                  .forEach(lake -> commits.add(lake.committedAt()));
            }
            return commits.size() > 2 && state.phase() == TableState.Phase.LIVE;
          });
      assertThat(generations).hasSize(1);
      mirror.awaitCaughtUp(run);
      mirror.assertEqual("t");
      mirror.assertEqualInHive("t");
    }
  }

  @Test
  void aColumnThatIsDroppedOutsideTheBinlogIsNoticedOnAnIdleTable() {
    try (Mirror mirror =
        Mirror.of(
            "unlogged",
            "CREATE TABLE t (id INT PRIMARY KEY, gone INT, later INT); INSERT INTO t VALUES (1, 1, 1)")) {
      mirror.sync();
      mysql.run("SET sql_log_bin = 0; ALTER TABLE unlogged.t DROP gone");
      assertThat(mirror.verdicts().equal()).isFalse();
      try (Capture capture = InProcess.capture(mirror, false)) {
        InProcess.step(
            capture,
            () ->
                mirror.state("t").feed().schemaVersion() == 2 && mirror.state("t").read() == null);
        mysql.run("SET sql_log_bin = 0; ALTER TABLE unlogged.t DROP later");
        InProcess.step(capture, () -> mirror.state("t").feed().schemaVersion() == 3);
      }
      mirror.sync();
      mirror.assertEqual("t");
    }
  }

  private static long rowsRead(Mirror mirror) {
    return mirror.log().tables().stream().mapToLong(state -> state.counts().read()).sum();
  }

  @Test
  void checkSaysWhatAChangedConfigWillDoAndTheRunDoesIt() {
    try (Mirror mirror =
        Mirror.of(
                "replanned",
                "CREATE TABLE cut (id INT PRIMARY KEY, p INT); CREATE TABLE joins LIKE cut; CREATE TABLE leaves LIKE cut; CREATE TABLE logged LIKE cut; CREATE TABLE _cut_gho LIKE cut; "
                    + "CREATE TABLE child (id INT PRIMARY KEY, cut INT, FOREIGN KEY (cut) REFERENCES cut (id) ON DELETE CASCADE); "
                    + "INSERT INTO cut VALUES (1, 1), (2, 2); INSERT INTO joins VALUES (1, 1); INSERT INTO logged VALUES (1, 1)")
            .replace("  user: cdc", "  user: cdc\n  exclude: [replanned.joins]")) {
      mirror.sync();
      String earlier = mirror.config();
      mirror
          .replace("replanned.joins", "replanned.leaves")
          .append(
              "tables: {replanned.cut: {iceberg: {partition-by: [p]}}, replanned.logged: {mode: changelog}}");

      Plan plan = mirror.plan();
      assertThat(plan.findings())
          .anyMatch(line -> line.startsWith("replanned._cut_gho is left out"));
      assertThat(plan.tables())
          .extracting(table -> table.table() + " " + table.action() + " " + table.notes())
          .satisfiesExactly(
              line ->
                  assertThat(line)
                      .contains("child resume", "(cut) to replanned.cut is followed by key."),
              line -> assertThat(line).contains("cut resume", "goes from [] to [p]", "replay"),
              line -> assertThat(line).contains("joins load"),
              line -> assertThat(line).contains("logged rebuild"),
              line -> assertThat(line).contains("leaves retire"));

      mysql.run("USE replanned; INSERT INTO cut VALUES (3, 3)");
      InProcess.catchUp(mirror);
      String later = mirror.config();
      InProcess.apply(mirror.write(earlier));
      assertThat(mirror.spark("SELECT * FROM replanned.logged").lines())
          .as("when hop 1 gets the config first")
          .containsExactly("1|1");
      mirror.write(later).sync();
      mirror.assertEqual("cut");
      mirror.assertEqual("joins");
      assertThat(mirror.spark("SELECT id, _op FROM replanned.logged").lines())
          .containsExactly("1|r");

      mirror.replace("mode: changelog", "mode: mirror");
      assertThat(mirror.problems())
          .singleElement()
          .asString()
          .contains("was written as a changelog");

      mysql.run("USE replanned; ALTER TABLE cut DROP p");
      mirror
          .replace(
              "mode: mirror}",
              "name: mirrored}, replanned.joins: {name: masked, columns: {mask: {p: null}}}")
          .replace("partition-by: [p]", "partition-by: []");
      InProcess.apply(mirror);
      assertThat(mirror.spark("SHOW TABLES IN replanned").lines())
          .as("when hop 2 gets the config first")
          .noneMatch(table -> table.matches(".*(mirrored|masked).*"));
      assertThat(mirror.reports("logged").get(0).problem().message())
          .contains("its topic is a changelog", "restart the one");
      assertThat(mirror.reports("joins").get(0).problem().message()).contains("conceals column p");
      try (Replayer replayer = new Replayer(mirror.read())) {
        ReplayPlan.Request copy =
            new ReplayPlan.Request(new StartPoint.Earliest(), "copied", false);
        assertThatThrownBy(
                () -> replayer.replay(new TableName("replanned", "joins"), null, copy, false))
            .hasMessageContaining("conceals column p");
      }
      mirror.sync();
      mirror.assertEqual("cut");
      assertThat(mirror.spark("SELECT * FROM replanned.masked").lines()).containsExactly("1|null");
      assertThat(mirror.spark("SELECT * FROM replanned.mirrored").lines()).containsExactly("1|1");
    }
  }
}
