package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.Mark;
import io.lakehop.contract.wire.TableName;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A read that is merged into the binlog never puts an older row after a newer one. */
class MergeTest {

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
          mirror.start("resync", "--table", "merge.t").exits(0);
        }
      } finally {
        stop.set(true);
        writes.join();
      }
      run.terminate().exits(0);
      mirror.catchUp(0);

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

  /** Semi-synchronous replication with no replica holds a commit back after it is in the binlog. */
  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL_8_4"})
  void aCommitThatIsLoggedButNotYetVisibleIsNotLost(Flavor flavor) {
    boolean maria = flavor == Flavor.MARIADB;
    Database mysql = Servers.mysql(flavor);
    String prefix = "SET GLOBAL rpl_semi_sync_" + (maria ? "master" : "source");
    mysql.create(
        "unseen", "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t VALUES (1, 1)");
    mysql.run(
        maria
            ? prefix + "_wait_point = AFTER_SYNC"
            : "INSTALL PLUGIN rpl_semi_sync_source SONAME 'semisync_source.so'");
    mysql.run(prefix + "_timeout = 600000; " + prefix + "_enabled = ON");
    try (Mirror mirror = new Mirror("unseen_" + flavor, mysql, "unseen")) {
      BinlogPosition before = mysql.position();
      CompletableFuture<Void> commit =
          CompletableFuture.runAsync(() -> mysql.run("UPDATE unseen.t SET v = 2"));
      await().atMost(Run.PATIENCE).until(() -> !mysql.position().equals(before));
      Run run = mirror.start("run", "--until-caught-up");
      Set<Mark> marks = new HashSet<>();
      run.until(() -> mirror.log().mark().filter(marks::add).isPresent() && marks.size() >= 3);
      assertThat(mysql.query("SELECT v FROM unseen.t")).containsExactly(List.of("1"));
      assertThat(mirror.state("t").counts().read()).isZero();

      mysql.run(prefix + "_enabled = OFF");
      commit.join();
      run.exits(0);
      assertThat(mirror.spark("SELECT v FROM unseen.t").rows()).containsExactly(List.of("2"));
    } finally {
      mysql.run(prefix + "_enabled = OFF");
    }
  }
}
