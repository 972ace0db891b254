package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * A snapshot that is merged into the binlog never puts an older row after a newer one, and holds up
 * no other table.
 */
class SnapshotMergeTest {

  @Test
  void countersNeverGoBackWhileTheirTableIsReadAgainAndAgain() throws IOException {
    Database mysql = Servers.mysql();
    try (Mirror mirror =
        Mirror.of(
                "merge",
                "CREATE TABLE t (id INT PRIMARY KEY, n INT); INSERT INTO t SELECT seq, 0 FROM seq_1_to_3000")
            .replace("chunk-rows: 100000", "chunk-rows: 50")) {
      Run run = mirror.start("cdc-to-kafka");
      AtomicBoolean stop = new AtomicBoolean();
      CompletableFuture<Void> writes =
          CompletableFuture.runAsync(
              () -> {
                for (int i = 0; !stop.get(); i++) {
                  mysql.run("UPDATE merge.t SET n = n + 1 WHERE id % 97 = " + i % 97);
                }
              });
      try {
        for (int round = 0; round < 3; round++) {
          run.until(
              () ->
                  !mirror.log().tables().isEmpty()
                      && mirror.log().openRequests().isEmpty()
                      && mirror.state("t").read() == null);
          mirror.resync("t");
        }
      } finally {
        stop.set(true);
        writes.join();
      }
      run.terminate().exits(0);
      mirror.sync();

      Map<String, Integer> latest = new HashMap<>();
      ObjectMapper json = new ObjectMapper();
      for (ConsumerRecord<byte[], byte[]> record : mirror.records(new TableName("merge", "t"))) {
        assertThat(record.value()).as("no row was deleted").isNotNull();
        int n = json.readTree(record.value()).get("n").asInt();
        assertThat(n)
            .isGreaterThanOrEqualTo(
                Objects.requireNonNullElse(latest.put(new String(record.key(), UTF_8), n), 0));
      }
      assertThat(mirror.state("t").counts().read()).isGreaterThan(6_000);
      mirror.assertEqual("t");
    }
  }

  @Test
  @Tag("full")
  void ddlDuringALongSnapshotRepeatsNoRow() {
    Database mysql = Servers.mysql();
    try (Mirror mirror =
        Mirror.of(
            "altered",
            "CREATE TABLE big (id INT PRIMARY KEY, a INT, pad TEXT); INSERT INTO big SELECT seq, 0, REPEAT('p', 300) FROM seq_1_to_300000")) {
      Run run = mirror.start("run");
      run.until(() -> !mirror.log().tables().isEmpty() && mirror.state("big").counts().read() > 0);
      for (int i = 0; i < 6; i++) {
        mysql.run("SET lock_wait_timeout = 60; ALTER TABLE altered.big ALTER a SET DEFAULT " + i);
      }
      mirror.awaitCaughtUp(run);
      assertThat(mirror.state("big").counts().read()).isEqualTo(300_000);
      run.terminate().exits(0);
    }
  }

  @Test
  void aLockedTableHoldsUpNoOther() throws SQLException {
    Database mysql = Servers.mysql();
    try (Mirror mirror =
        Mirror.of(
            "locked",
            "CREATE TABLE big (id INT PRIMARY KEY, a INT, pad TEXT); INSERT INTO big SELECT seq, 0, 'old' FROM seq_1_to_300; CREATE TABLE small (id INT PRIMARY KEY)")) {
      mirror.sync();
      Run run;
      try (Connection holder = mysql.server().connect();
          Statement statement = holder.createStatement()) {
        statement.execute("TRUNCATE locked.big");
        statement.execute("ALTER TABLE locked.big ORDER BY id");
        statement.execute("LOCK TABLES locked.big WRITE");
        statement.execute("INSERT INTO locked.big VALUES (1, 1, 'new')");
        mysql.run("INSERT INTO locked.small VALUES (1)");
        run = mirror.start("run");
        mirror.awaitCaughtUp(run);
        mirror.assertEqual("small");
        assertThat(mirror.state("big").note()).contains("has it locked");
      }
      run.until(() -> mirror.state("big").phase() == TableState.Phase.LIVE);
      mirror.awaitCaughtUp(run);
      mirror.assertEqual("big");
    }
  }
}
