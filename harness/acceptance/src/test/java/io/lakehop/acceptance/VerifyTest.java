package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.lakehop.verify.compare.MirrorRepair;
import io.lakehop.verify.compare.VerifyReport;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * {@code lakehop verify} finds the rows that differ from MySQL's, and {@code --repair} mends them.
 */
class VerifyTest {
  private static final String UNLOGGED =
      "SET sql_log_bin = 0; UPDATE t SET f = 1.2345679, s = NULL WHERE id = 1; DELETE FROM t WHERE id = 2; INSERT INTO t (id) VALUES (0)";

  private final Database mysql = Servers.mysql();

  private static Mirror mirror(String name) {
    return Mirror.of(
        name,
        "CREATE TABLE t (id INT PRIMARY KEY, f FLOAT, s TEXT, n INT); INSERT INTO t SELECT seq, 1.2345678, '', 0 FROM seq_1_to_500");
  }

  @Test
  @Tag("full")
  void withThePipelineStoppedItComparesWhatIsThere() throws IOException {
    try (Mirror mirror = mirror("at_rest")) {
      assertThat(mirror.start("verify").exits(1).out()).contains("The lake has no table at_rest.t");
      assertThat(mirror.catchUp(0).out()).contains("To Kafka: 500 rows", "To the lake: 500 rows");
      assertThat(mirror.start("verify").exits(0).out())
          .contains("the lake equals MySQL in 1 table and 500 rows");

      mysql.run("USE at_rest; UPDATE t SET n = 1 WHERE id = 5; " + UNLOGGED);
      mirror.spark("INSERT INTO at_rest.t SELECT * FROM at_rest.t WHERE id = 3");
      VerifyReport found = mirror.verdicts();
      assertThat(found.text())
          .contains(
              "at_rest.t (id=1): f is '1.2345679' in MySQL and '1.2345678' in the lake; s is NULL in MySQL and '' in the lake")
          .contains(
              "at_rest.t (id=2): only in the lake",
              "at_rest.t (id=0): missing from the lake",
              "at_rest.t (id=3): more than once in the lake")
          .contains(
              "at_rest.t (id=5): n is '1' in MySQL and '0' in the lake",
              "cdc-to-kafka is not running");
      assertThat(mirror.start("verify", "--show", "0").exits(1).out())
          .contains("at_rest.t: 5 wrong rows. See --show.")
          .doesNotContain("(id=");
      assertThat(mirror.start("verify", "--show", "2").exits(1).out())
          .contains("at_rest.t: 3 more wrong rows. See --show.");

      assertThat(MirrorRepair.run(mirror.read(), found, Run.PATIENCE, 5).text())
          .contains("That run will read at_rest.t again");
    }
  }

  @Test
  void underWritesItReportsTheWrongRowsAndNoneThatLagAndRepairsThem() throws IOException {
    try (Mirror mirror = mirror("in_motion")) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      mysql.run("USE in_motion; " + UNLOGGED);
      mirror.spark("INSERT INTO in_motion.t VALUES (900, 0, '', 0)");
      AtomicBoolean stop = new AtomicBoolean();
      CompletableFuture<Void> writes =
          CompletableFuture.runAsync(
              () -> {
                while (!stop.get()) {
                  mysql.run(
                      "UPDATE in_motion.t SET n = 1 - n WHERE id > 490; UPDATE in_motion.t SET s = UUID() WHERE id = 400; DO SLEEP(0.02)");
                }
              });
      try {
        JsonNode table = mirror.start("verify", "--json").exits(1).json().at("/tables/0");
        assertThat(table.get("differences").findValuesAsText("id"))
            .containsExactlyInAnyOrder("0", "1", "2", "900");
        assertThat(table.get("wrong_rows").asInt()).isEqualTo(4);

        // These are too many to be read by key, and the topic knows nothing of them.
        mirror.spark("INSERT INTO in_motion.t SELECT id, 0, '', 0 FROM range(1000, 2000)");
        Run repair = mirror.start("verify", "--repair").exits(0);
        assertThat(repair.err())
            .containsSubsequence(
                "only in the lake", "Reading again: in_motion.t", "Rebuilding in_motion.t");
        assertThat(repair.out()).contains("Repaired in_motion.t.", "Verified");
      } finally {
        stop.set(true);
        writes.join();
      }
    }
  }
}
