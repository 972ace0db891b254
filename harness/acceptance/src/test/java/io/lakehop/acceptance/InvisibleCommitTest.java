package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Mark;
import io.lakehop.stack.MySqlServer.Flavor;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A snapshot waits for the commits that are in the binlog but not yet visible to queries. */
@Isolated("It holds back every commit of the shared servers")
class InvisibleCommitTest {
  @Test
  void aCommitThatIsLoggedButNotYetVisibleIsNotLost() {
    holdACommitBackDuringTheSnapshot(Flavor.MARIADB);
  }

  @Test
  @Tag("full")
  void aCommitThatIsLoggedButNotYetVisibleIsNotLostOnMySql8() {
    holdACommitBackDuringTheSnapshot(Flavor.MYSQL_8_4);
  }

  /** Semi-synchronous replication with no replica holds a commit back after it is in the binlog. */
  private void holdACommitBackDuringTheSnapshot(Flavor flavor) {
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
      run.until(
          () -> mirror.log().own().mark().filter(marks::add).isPresent() && marks.size() >= 3);
      assertThat(mysql.query("SELECT v FROM unseen.t")).containsExactly(List.of("1"));
      assertThat(mirror.state("t").counts().read()).isZero();

      mysql.run(prefix + "_enabled = OFF");
      commit.join();
      run.exits(0);
      assertThat(mirror.spark("SELECT v FROM unseen.t").rows()).containsExactly(List.of("2"));

      Run second = mirror.start("run");
      mirror.awaitCaughtUp(second);
      mysql.run(prefix + "_timeout = 2000; " + prefix + "_enabled = ON");
      mysql.run("CREATE TABLE unseen.u (id INT PRIMARY KEY); INSERT INTO unseen.u VALUES (1)");
      second.until(() -> mirror.log().tables().size() == 2);
      mirror.awaitCaughtUp(second);
      mirror.assertEqual(new TableName("unseen", "u"));
    } finally {
      mysql.run(prefix + "_enabled = OFF");
    }
  }

  /**
   * MariaDB rotates the binlog before it commits, and the position that it reports as visible moves
   * to the new file too early.
   */
  @Test
  void anInvisibleCommitThatEndsItsBinlogFileIsNotLost() {
    Database mysql = Servers.mysql();
    try (Mirror mirror =
        Mirror.of(
                "rotated",
                "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); CREATE TABLE log (v TEXT); INSERT INTO t VALUES (1, 'old')")
            .append("tables: {rotated.log: {mode: changelog}}")) {
      mysql.run(
          "FLUSH BINARY LOGS; SET GLOBAL max_binlog_size = 4096, GLOBAL rpl_semi_sync_master_wait_point = AFTER_SYNC, GLOBAL rpl_semi_sync_master_timeout = 600000, GLOBAL rpl_semi_sync_master_enabled = ON");
      String file = mysql.position().file();
      CompletableFuture<Void> commit =
          CompletableFuture.runAsync(
              () ->
                  mysql.run(
                      "USE rotated; BEGIN; UPDATE t SET v = REPEAT('n', 5000); INSERT INTO log VALUES ('new'); COMMIT"));
      await().atMost(Run.PATIENCE).until(() -> !mysql.position().file().equals(file));
      try (Capture capture = InProcess.capture(mirror, false)) {
        Set<Mark> marks = new HashSet<>();
        InProcess.step(
            capture,
            () -> mirror.log().own().mark().filter(marks::add).isPresent() && marks.size() >= 5);
        assertThat(mysql.query("SELECT v FROM rotated.t")).containsExactly(List.of("old"));
        mysql.run("SET GLOBAL rpl_semi_sync_master_enabled = OFF");
        commit.join();
        mirror.awaitCaptured(condition -> InProcess.step(capture, condition));
      }
      assertThat(mirror.upserted(new TableName("rotated", "t")).values())
          .singleElement()
          .asString()
          .contains("nnn");
      assertThat(mirror.records(new TableName("rotated", "log"))).hasSize(1);
    } finally {
      mysql.run(
          "SET GLOBAL rpl_semi_sync_master_enabled = OFF; SET GLOBAL max_binlog_size = DEFAULT");
    }
  }
}
