package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

/**
 * The catalog {@code kafka} of {@code lakehop sql}. {@link CasesTest} reads each type and each kind
 * of DDL through it.
 */
class TopicCatalogTest {
  private static final String SCORES =
      """
      CREATE TABLE scores (id INT PRIMARY KEY, name VARCHAR(9), score INT, ratio FLOAT);
      INSERT INTO scores VALUES (1, 'a', 10, 0.1), (2, 'b', 20, NULL), (3, 'c', 30, NULL)
      """;

  private final Database mysql = Servers.mysql();

  @Test
  void aBatchQueryGivesTheCommittedStateOfMirrorsChangelogsAndStreams() {
    try (Mirror mirror =
            Mirror.of(
                    "lyceum",
                    SCORES
                        + "; CREATE TABLE visits (id INT PRIMARY KEY, room INT); CREATE TABLE unused (id INT PRIMARY KEY); INSERT INTO visits VALUES (1, 7)")
                .append("tables: {lyceum.visits: {mode: changelog}}")
                .append(
                    "streams: {lyceum.bells: {topic: lyceum-bells, format: tsv, columns: {n: int, ts: timestamp-millis}}}");
        Topic bells = new Topic(mirror, "lyceum-bells").create(2)) {
      bells.send(0, "1\t1700000000000", "no number\t0").sendInTransaction(1, false, "2\t0");
      bells.sendInTransaction(1, true, "3\t\\N");
      mirror.sync();
      mysql.run(
          "USE lyceum; UPDATE scores SET score = 21 WHERE id = 2; DELETE FROM scores WHERE id = 3; ALTER TABLE scores CHANGE name pupil VARCHAR(9); "
              + "INSERT INTO scores VALUES (4, 'd', 5, 2); UPDATE visits SET room = 8; ALTER TABLE visits ADD note TEXT; DELETE FROM visits");
      mirror.sync();

      try (Sql sql = new Sql(mirror);
          KafkaProducer<byte[], byte[]> open =
              mirror.kafka().producer(Map.of(), Map.of("transactional.id", "lyceum-open"))) {
        open.initTransactions();
        open.beginTransaction();
        mirror
            .kafka()
            .get(
                open.send(
                    new ProducerRecord<>(
                        "lyceum.lyceum.scores", "{\"id\":1}".getBytes(UTF_8), null)));

        assertThat(sql.run("SHOW TABLES IN kafka.lyceum"))
            .containsExactly("bells", "scores", "unused", "visits");
        assertThat(sql.run("SELECT SUM(score), COUNT(*) FROM kafka.lyceum.scores"))
            .containsExactly("36|3");
        assertThat(sql.run("SELECT COUNT(*) FROM kafka.lyceum.unused")).containsExactly("0");
        assertThat(
                sql.run(
                    "SELECT k.pupil FROM kafka.lyceum.scores k JOIN lyceum.scores i USING (id, pupil)"))
            .containsExactlyInAnyOrder("a", "b", "d");
        String changes =
            "id, room, note, _op, _position, _time, _before, _kafka_partition, _kafka_offset";
        sql.assertHolds(
            "kafka.lyceum.visits", mirror.spark("SELECT " + changes + " FROM lyceum.visits"));
        sql.assertHolds("kafka.lyceum.bells", mirror.spark("SELECT * FROM lyceum.bells"));
        assertThat(sql.run("SELECT n FROM kafka.lyceum.bells")).containsExactlyInAnyOrder("1", "3");
        sql.assertRefuses("INSERT INTO kafka.lyceum.unused VALUES (1)", "can only be read");
        sql.assertRefuses("DROP TABLE kafka.lyceum.unused", "can only be read");

        open.commitTransaction();
        mysql.run("UPDATE lyceum.scores SET score = 11 WHERE id = 1");
        InProcess.catchUp(mirror);
        sql.assertRefuses("SELECT COUNT(*) FROM kafka.lyceum.scores", "Lakehop did not write it");
      }
    }
  }

  @Test
  void aStreamingQueryFollowsChangesARenameAndATruncateUntilItsColumnGoes() {
    try (Mirror mirror = Mirror.of("college", SCORES)) {
      InProcess.catchUp(mirror);
      Run run =
          mirror.start(
              "sql",
              "--streaming",
              "--format",
              "csv",
              "SELECT SUM(score) AS total FROM kafka.college.scores");
      run.until(() -> run.out().endsWith(",60\n"));

      mysql.run(
          "USE college; ALTER TABLE scores CHANGE score points INT; UPDATE scores SET points = 1 WHERE id = 1; DELETE FROM scores WHERE id = 2");
      InProcess.catchUp(mirror);
      run.until(() -> run.out().endsWith(",31\n"));

      mysql.run("USE college; TRUNCATE scores; INSERT INTO scores VALUES (3, 'c', 7, NULL)");
      InProcess.catchUp(mirror);
      run.until(() -> run.out().endsWith(",7\n"));

      mysql.run(
          "USE college; ALTER TABLE scores DROP points; INSERT INTO scores VALUES (9, 'z', NULL)");
      InProcess.catchUp(mirror);
      assertThat(run.exits(1).err()).contains("Column score of college.scores was dropped");
    }
  }

  /** The old key's records are removed with no tombstones, so their rows would count twice. */
  @Test
  void aStreamingWriteKeepsItsTableAtCtrlCAndDoesNotGoOnUnderAnotherKey() {
    try (Mirror mirror = Mirror.of("academy", SCORES)) {
      InProcess.catchUp(mirror);
      String print =
          "CREATE TABLE shown (score INT) WITH ('connector' = 'print'); INSERT INTO shown SELECT score FROM kafka.academy.scores";
      Run first =
          mirror.start(
              "sql",
              "--streaming",
              print
                  + "; CREATE TABLE ticks (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '5');"
                  + " SET table.dml-sync = true; CREATE TABLE academy.kept AS SELECT * FROM ticks");
      Run second = mirror.start("sql", "--streaming", print);
      first.until(
          () ->
              first.err().contains("academy.kept")
                  && first.out().contains("+I[30]")
                  && Files.exists(mirror.folder.resolve("warehouse/academy/kept/data")));
      Matcher resume =
          Pattern.compile("Stopped writing to iceberg.default.shown.*: (SET .*)")
              .matcher(first.terminate().exits(0).err());
      assertThat(resume.find()).as(first.err()).isTrue();
      assertThat(mirror.spark("SELECT * FROM academy.kept").rows()).isNotEmpty();
      second.until(() -> second.out().contains("+I[30]"));

      mysql.run("ALTER TABLE academy.scores CHANGE id k INT");
      InProcess.catchUp(mirror);

      assertThat(second.exits(1).err()).contains("The key of academy.scores changed while");
      assertThat(mirror.start("sql", "--streaming", resume.group(1) + print).exits(1).err())
          .contains("because the table's key changed");
    }
  }
}
