package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.mysql.binlog.BinlogScan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rows and transactions that strain the heap, a queue or Kafka's transaction timeout. */
class LargeRowsTest {

  @Test
  void aTransactionThatCanNeverBeSentInTimeEndsHopOneAndLosesNothing() {
    String hurried = "  properties: {transaction.timeout.ms: 200}\n  topics:";
    try (Mirror mirror = Mirror.of("hurried", "CREATE TABLE t (id INT PRIMARY KEY)")) {
      InProcess.catchUp(mirror);
      Servers.mysql().run("USE hurried; INSERT INTO t SELECT seq FROM seq_1_to_400000");
      mirror.replace("  topics:", hurried);
      // The broker can time it out first, which is an outage.
      InProcess.until(
          () ->
              catchThrowable(() -> InProcess.catchUp(mirror))
                  .getMessage()
                  .contains("too large to reach Kafka within the transaction timeout"));
      mirror.replace(hurried, "  topics:");
      InProcess.catchUp(mirror);
      assertThat(mirror.state("t").counts().changed()).isEqualTo(400_000);
    }
  }

  @Test
  void aLookAtTheBinlogPassesARowThatIsLargerThanItsQueue() {
    Database mysql = Servers.mysql();
    try (Mirror mirror = Mirror.of("scanned", "CREATE TABLE t (id INT PRIMARY KEY, b LONGTEXT)")) {
      BinlogPosition before = mysql.position();
      mysql.run(
          "USE scanned; INSERT INTO t VALUES (1, REPEAT('z', 20000000)); DROP DATABASE scanned");
      List<String> statements = new ArrayList<>();
      CompletableFuture<Boolean> scan =
          CompletableFuture.supplyAsync(
              () ->
                  BinlogScan.statements(
                      InProcess.config(mirror).requireMysql(),
                      before,
                      mysql.position(),
                      Run.PATIENCE,
                      (position, statement) -> statements.add(statement.sql())));

      assertThat(scan).succeedsWithin(Run.PATIENCE).isEqualTo(true);
      assertThat(statements).contains("DROP DATABASE scanned");
    }
  }

  /** The rows compress so well that a little of Kafka's data is a lot of heap. */
  @Test
  @Tag("full")
  void rowsThatTogetherNearlyFillTheHeapGoThrough() {
    try (Mirror mirror =
        Mirror.of(
                "large",
                "CREATE TABLE t (id INT PRIMARY KEY, b LONGTEXT); INSERT INTO t SELECT seq, CONCAT(seq, REPEAT('z', 3000000)) FROM seq_1_to_250")
            .replace("commit-interval: 1s", "commit-interval: 10m")
            .replace("partitions: 2", "partitions: 4")
            .append("flink: {parallelism.default: 4}")) {
      mirror.startWith("-Xmx1g", "cdc-to-kafka", "--until-caught-up").exits(0);
      mirror.startWith("-Xmx1g", "kafka-to-lake", "--until-caught-up").exits(0);
      assertThat(mirror.startWith("-Xmx1g", "verify").exits(0).out())
          .contains("in 1 table and 250 rows");
    } finally {
      Servers.mysql().run("DROP DATABASE large");
    }
  }
}
