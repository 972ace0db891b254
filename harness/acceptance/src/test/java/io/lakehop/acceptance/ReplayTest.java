package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Instant;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** A mirror's topic can be applied again, with no MySQL, and no reader sees a row go back. */
class ReplayTest {
  private final Database mysql = Servers.mysql();

  private static Run replay(Mirror mirror, String... options) {
    return mirror.start(
        Stream.concat(Stream.of("replay", "--table", "again.t", "--from"), Stream.of(options))
            .toArray(String[]::new));
  }

  @Test
  void itMendsATableInOneCommitOrBuildsAnother() throws IOException {
    try (Mirror mirror =
            Mirror.of(
                    "again",
                    "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t SELECT seq, 0 FROM seq_1_to_100")
                .withHive()
                .replace("partitions: 2", "partitions: 1")
                .append("tables: {again.t: {hive: {partition-by: {part: truncate(50, id)}}}}");
        Topic topic = new Topic(mirror, "again.again.t")) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      Instant middle = Instant.now();
      mysql.run(
          "USE again; UPDATE t SET v = 1 WHERE id <= 10; UPDATE t SET v = 2 WHERE id <= 5; DELETE FROM t WHERE id = 1");
      mirror.awaitCaughtUp(run);
      assertThat(replay(mirror, "earliest").exits(1).err()).contains("kafka-to-lake is running");
      replay(mirror, middle.toString(), "--into", "recent").exits(0);
      assertThat(mirror.inBoth("SELECT COUNT(*), SUM(v) FROM @.recent")).containsExactly("9|13");
      run.terminate().exits(0);

      mysql.run("INSERT INTO again.t VALUES (200, 0)");
      InProcess.catchUp(mirror);
      mirror.withoutMySql();
      mirror.spark("DELETE FROM again.t WHERE id IN (2, 99)");
      mirror.spark("INSERT INTO again.t VALUES (3, -1), (300, -1)");
      String snapshots = "SELECT COUNT(*) FROM again.t.snapshots";
      int before = Integer.parseInt(mirror.spark(snapshots).lines().get(0));
      assertThat(
              replay(mirror, "0:100", "--dry-run", "--json")
                  .exits(0)
                  .json()
                  .findValuesAsText("from_offsets"))
          .containsExactly("0:100", "0:100");
      assertThat(replay(mirror, "latest", "--accept-gap").exits(1).err())
          .contains("would skip some");
      assertThat(replay(mirror, "earliest", "--into", "recent").exits(1).err())
          .contains("exists already");
      assertThat(replay(mirror, "2999-01-01").exits(1).err()).contains("lies in the future");
      assertThat(replay(mirror, "yesterday").exits(2).err())
          .contains("--from: 'yesterday' is no place in a topic");

      replay(mirror, "0:100").exits(0);
      assertThat(mirror.spark(snapshots).lines()).containsExactly(Integer.toString(before + 1));
      assertThat(
              mirror
                  .spark("SELECT * FROM again.t WHERE id IN (1, 2, 3, 99, 200, 300) ORDER BY id")
                  .lines())
          .containsExactly("2|2", "3|2", "200|0", "300|-1");
      replay(mirror, "earliest").exits(0);
      assertThat(mirror.spark(snapshots).lines()).containsExactly(Integer.toString(before + 2));
      mirror.assertEqual("t");
      mirror.assertEqualInHive("t");

      replay(mirror, "earliest", "--into", "moved", "--target", "iceberg").exits(0);
      assertThat(
              replay(mirror, "earliest", "--into", "moved", "--json")
                  .exits(0)
                  .json()
                  .findValuesAsText("records"))
          .as("run again, it resumes")
          .containsExactly("0", "117");
      mirror.replace("{again.t: {", "{again.t: {name: moved, ");
      assertThat(mirror.start("kafka-to-lake", "--until-caught-up").exits(0).out())
          .as("a pipeline goes on from a whole copy")
          .contains("To the lake: 0 rows");
      assertThat(mirror.inBoth("SELECT COUNT(*), SUM(v) FROM @.moved")).containsExactly("100|13");

      topic.expireBelow(0, 50);
      assertThat(replay(mirror, "earliest", "--into", "holed").exits(1).err())
          .contains("Kafka no longer has the offsets from 0:0 up to 0:50");
      topic.delete();
      topic.create(1);
      assertThat(replay(mirror, "earliest").exits(1).err())
          .contains("was deleted or created again");
    }
  }
}
