package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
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
                    "school",
                    SCORES
                        + "; CREATE TABLE visits (id INT PRIMARY KEY, room INT); CREATE TABLE unused (id INT PRIMARY KEY); INSERT INTO visits VALUES (1, 7)")
                .append("tables: {school.visits: {mode: changelog}}")
                .append(
                    "streams: {school.bells: {topic: school-bells, format: tsv, columns: {n: int, ts: timestamp-millis}}}");
        Topic bells = new Topic(mirror, "school-bells").create(2)) {
      bells.send(0, "1\t1700000000000", "no number\t0").sendInTransaction(1, false, "2\t0");
      bells.sendInTransaction(1, true, "3\t\\N");
      mirror.sync();
      mysql.run(
          "USE school; UPDATE scores SET score = 21 WHERE id = 2; DELETE FROM scores WHERE id = 3; ALTER TABLE scores CHANGE name pupil VARCHAR(9); "
              + "INSERT INTO scores VALUES (4, 'd', 5, 2); UPDATE visits SET room = 8; ALTER TABLE visits ADD note TEXT; DELETE FROM visits");
      mirror.sync();

      try (Sql sql = new Sql(mirror);
          KafkaProducer<byte[], byte[]> open =
              mirror.kafka().producer(Map.of(), Map.of("transactional.id", "school-open"))) {
        open.initTransactions();
        open.beginTransaction();
        mirror
            .kafka()
            .get(
                open.send(
                    new ProducerRecord<>(
                        "school.school.scores", "{\"id\":1}".getBytes(UTF_8), null)));

        assertThat(sql.run("SHOW TABLES IN kafka.school"))
            .containsExactly("bells", "scores", "unused", "visits");
        assertThat(sql.run("SELECT SUM(score), COUNT(*) FROM kafka.school.scores"))
            .containsExactly("36|3");
        assertThat(sql.run("SELECT COUNT(*) FROM kafka.school.unused")).containsExactly("0");
        assertThat(
                sql.run(
                    "SELECT k.pupil FROM kafka.school.scores k JOIN school.scores i USING (id, pupil)"))
            .containsExactlyInAnyOrder("a", "b", "d");
        String changes =
            "id, room, note, _op, _position, _time, _before, _kafka_partition, _kafka_offset";
        sql.assertHolds(
            "kafka.school.visits", mirror.spark("SELECT " + changes + " FROM school.visits"));
        sql.assertHolds("kafka.school.bells", mirror.spark("SELECT * FROM school.bells"));
        assertThat(sql.run("SELECT n FROM kafka.school.bells")).containsExactlyInAnyOrder("1", "3");
        sql.assertRefuses("INSERT INTO kafka.school.unused VALUES (1)", "can only be read");
        sql.assertRefuses("DROP TABLE kafka.school.unused", "can only be read");

        open.commitTransaction();
        sql.assertRefuses("SELECT COUNT(*) FROM kafka.school.scores", "Lakehop did not write it");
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
}
