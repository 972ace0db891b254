package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.state.TableState;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** When a Hive partition counts as complete, and what its commit policies then do. */
class PartitionCommitTest {
  private static final String POLICY = GatedPolicy.class.getName();

  private final Database mysql = Servers.mysql();

  private static Path marker(Mirror mirror, String table, String partition) {
    return mirror.hiveFolder(table).resolve(partition).resolve("_SUCCESS");
  }

  private static List<String> calls(Mirror mirror) throws IOException {
    Path calls = mirror.folder.resolve("calls");
    return Files.exists(calls) ? Files.readAllLines(calls) : List.of();
  }

  @Test
  void anIdleTablesPartitionCompletesOnceItsTriggersTimeAndDelayHavePassed() throws IOException {
    Instant midnight = Instant.parse("2024-01-06T00:00:00Z");
    String table =
        "CREATE TABLE %s (id INT PRIMARY KEY, d DATE); INSERT INTO %1$s VALUES (1, '2024-01-04'), (2, '2024-01-05'), (3, '2024-01-06'), (4, NULL); ";
    try (Mirror mirror =
        Mirror.of(
                "idle",
                Stream.of("by_time", "by_process", "late_shown", "unlisted", "unmarked")
                    .map(table::formatted)
                    .collect(Collectors.joining()))
            .withHive()
            .withoutIceberg()) {
      Instant due = Instant.now().plusSeconds(20).truncatedTo(ChronoUnit.SECONDS);
      mirror
          .inHive("partition-commit: {delay: " + Duration.between(midnight, due).toSeconds() + "s}")
          .append(
              """
              tables:
                idle.*: {hive: {partition-by: {dt: day(d)}}}
                idle.by_process: {hive: {partition-commit: {trigger: process-time, delay: 6s}}}
                idle.late_shown: {hive: {partition-commit: {show: complete}}}
                idle.unlisted: {hive: {partition-commit: {policies: [success-file]}}}
                idle.unmarked: {hive: {partition-commit: {policies: [metastore]}}}
              """);
      Instant started = Instant.now();
      Run run = mirror.start("run");
      run.until(
          () ->
              Stream.of("by_time", "late_shown", "unlisted")
                  .allMatch(name -> Files.exists(marker(mirror, name, "dt=2024-01-05"))));
      run.until(() -> Files.exists(marker(mirror, "by_process", "dt=2024-01-06")));
      assertThat(Files.getLastModifiedTime(marker(mirror, "by_time", "dt=2024-01-05")).toInstant())
          .isAfter(due.minusMillis(50));
      assertThat(
              Files.getLastModifiedTime(marker(mirror, "by_process", "dt=2024-01-06")).toInstant())
          .isAfter(started.plusSeconds(6));
      assertThat(marker(mirror, "by_time", "dt=2024-01-06")).doesNotExist();
      assertThat(marker(mirror, "unmarked", "dt=2024-01-04")).doesNotExist();
      List.of("by_time", "by_process", "unmarked").forEach(mirror::assertEqualInHive);
      assertThat(mirror.hive("SELECT id FROM @.late_shown ORDER BY id").lines())
          .containsExactly("1", "2", "4");
      assertThat(mirror.hive("SHOW PARTITIONS @.unlisted").rows()).isEmpty();
      assertThat(
              mirror
                  .hive(
                      "SELECT id FROM parquet.`"
                          + mirror.hiveFolder("unlisted").resolve("dt=2024-01-05")
                          + "`")
                  .lines())
          .containsExactly("2");

      mysql.run("INSERT INTO idle.by_time VALUES (5, '2024-01-04')");
      mirror.awaitCaughtUp(run);
      mirror.assertEqualInHive("by_time");
      assertThat(marker(mirror, "by_time", "dt=2024-01-04")).exists();
    }
  }

  @Test
  void nothingCompletesDuringTheFirstLoadOrWhileHopTwoIsBehind() throws IOException {
    try (Mirror mirror =
            Mirror.of(
                    "early",
                    "CREATE TABLE log (id INT PRIMARY KEY, d DATE); INSERT INTO log SELECT seq, '2024-01-05' FROM seq_1_to_20000; CREATE TABLE t LIKE log; INSERT INTO t SELECT * FROM log")
                .withHive()
                .replace("chunk-rows: 100000", "rows-per-second: 500")
                .append(
                    "tables: {early.*: {hive: {partition-by: {dt: day(d)}}}, early.log: {mode: changelog, hive: {partition-commit: {trigger: process-time}}}}")
                .append(
                    "streams: {early.slow: {topic: early, format: csv, columns: {n: int, d: date}, max-rate: 20, hive: {partition-by: {dt: day(d)}}}}");
        Topic topic = new Topic(mirror, "early").create(1)) {
      try (Run load = mirror.start("cdc-to-kafka")) {
        load.until(
            () -> mirror.log().tables().stream().anyMatch(state -> state.counts().read() > 0));
      }
      assertThat(mirror.log().tables())
          .allMatch(state -> state.phase() == TableState.Phase.LOADING);
      topic
          .send(0, "1,2024-01-05", "2,2024-02-01")
          .send(0, Collections.nCopies(100_000, "3,2024-01-05").toArray(String[]::new));
      try (Run run = mirror.start("kafka-to-lake")) {
        Instant started = Instant.now();
        run.until(
            () ->
                mirror.reports("slow").stream().filter(report -> report.rows() > 60).count() == 2);
        assertThat(mirror.reports("slow").get(0).rows())
            .as("under its max-rate")
            .isLessThan(20 * (Duration.between(started, Instant.now()).toSeconds() + 2));
      }
      assertThat(mirror.hive("SHOW TABLES IN early_early LIKE 't'").rows())
          .as("a mirror that is half loaded")
          .isEmpty();
      for (String table : List.of("log", "t", "slow")) {
        assertThat(marker(mirror, table, "dt=2024-01-05")).doesNotExist();
      }
      mirror
          .replace("max-rate: 20, ", "")
          .replace("rows-per-second: 500", "chunk-rows: 100000")
          .sync();
      for (String table : List.of("log", "t", "slow")) {
        assertThat(marker(mirror, table, "dt=2024-01-05")).exists();
      }
      assertThat(mirror.inBoth("SELECT COUNT(*) FROM @.slow")).containsExactly("100002");
    }
  }

  @Test
  void aKillOrAFailureBetweenTheFilesAndTheMarkerLosesNeither() throws IOException {
    interruptThePolicy("mirror", "partition-time");
  }

  @Test
  @Tag("full")
  void aKillOrAFailureBeforeAChangelogsMarkerLosesNothing() throws IOException {
    interruptThePolicy("changelog", "process-time");
  }

  private void interruptThePolicy(String mode, String trigger) throws IOException {
    String name = "gated_" + mode;
    try (Mirror mirror =
        Mirror.of(
                name,
                "CREATE TABLE t (id INT PRIMARY KEY, d DATE); INSERT INTO t SELECT seq, '2024-01-05' FROM seq_1_to_100")
            .withHive()
            .inLake("jars: " + Jars.of(Servers.folder(name), GatedPolicy.class))
            .inHive(
                "partition-commit: {trigger: %s, policies: [metastore, %s, success-file]}"
                    .formatted(trigger, POLICY))
            .append(
                "tables: {%s.t: {mode: %s, hive: {partition-by: {dt: day(d)}}}}"
                    .formatted(name, mode))) {
      Path hold = Files.createFile(mirror.folder.resolve("hold"));
      try (Run run = mirror.start("run")) {
        run.until(() -> !calls(mirror).isEmpty());
      }
      assertThat(calls(mirror)).containsExactly("t {dt=2024-01-05} 1");
      assertThat(mirror.hive("SELECT COUNT(*) FROM @.t").lines()).containsExactly("100");

      Files.move(hold, hold.resolveSibling("fail"));
      mysql.run("INSERT INTO " + name + ".t VALUES (0, '2024-01-05')");
      assertThat(mirror.catchUp(1).err())
          .contains("policy " + POLICY + " failed on dt=2024-01-05: the scheduler is away");
      assertThat(marker(mirror, "t", "dt=2024-01-05")).doesNotExist();

      Files.delete(hold.resolveSibling("fail"));
      mirror.catchUp(0);
      assertThat(mirror.hiveFiles("t", "TRUE").get(0).resolveSibling("_SUCCESS")).exists();
      assertThat(mirror.inBoth("SELECT COUNT(*), COUNT(DISTINCT id) FROM @.t"))
          .containsExactly("101|101");
      int calls = calls(mirror).size();
      mirror.withoutMySql().start("kafka-to-lake", "--until-caught-up").exits(0);
      assertThat(calls(mirror)).as("with nothing new").hasSize(calls);
    }
  }

  @Test
  void eventTimeCompletesAStreamsPartitionsPastIdleKafkaPartitions() {
    String stream =
        "  timed.%s: {topic: timed, format: csv, columns: {n: int, ts: timestamptz}, idle-timeout: %s, hive: {partition-by: {dt: day(ts)}}}";
    try (Mirror mirror =
            Mirror.ofStreams("timed")
                .append(stream.formatted("patient", "1h"))
                .append(stream.formatted("hasty", "3s"));
        Topic topic = new Topic(mirror, "timed").create(3)) {
      topic
          .send(0, "1,2024-01-05T10:00:00Z")
          .send(1, "2,2024-01-05T11:00:00Z", "3,2024-01-06T00:00:00Z");
      Run run = mirror.start("run");
      run.until(
          () ->
              Files.exists(marker(mirror, "patient", "dt=2024-01-05"))
                  && Files.exists(marker(mirror, "hasty", "dt=2024-01-06")));
      assertThat(marker(mirror, "patient", "dt=2024-01-06")).doesNotExist();
      assertThat(mirror.hiveFiles("patient", "dt = '2024-01-05'"))
          .singleElement()
          .extracting(Path::getParent)
          .isEqualTo(mirror.hiveFolder("patient").resolve("dt=2024-01-05"));

      topic.send(2, "4,2024-01-05T23:00:00Z", "5,2999-01-01T00:00:00Z");
      mirror.awaitRows(run, "patient", 5);
      run.terminate().exits(0);
      mirror.sync();
      assertThat(mirror.hive("SELECT n FROM @.patient WHERE dt = '2024-01-05' ORDER BY n").lines())
          .as("with the late row")
          .containsExactly("1", "2", "4");
      assertThat(marker(mirror, "patient", "dt=2024-01-06"))
          .as("after a record from the future")
          .doesNotExist();
    }
  }
}
