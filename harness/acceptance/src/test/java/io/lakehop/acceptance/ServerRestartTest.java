package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** No row is lost when a restart of MySQL renames, truncates or filters the binlog. */
class ServerRestartTest {
  private static final String NAME = "restarted";
  private static final TableName TABLE = new TableName(NAME, "t");

  private static final String[] DURABLE = {"--sync-binlog=1", "--innodb-flush-log-at-trx-commit=1"};

  private MySqlServer server;
  private Database mysql;
  private Mirror mirror;

  @Test
  void aCrashANewNameAndAFilterAreEachMadeUpFor() throws IOException {
    start("--log-bin-index=all.index");
    mysql.create(
        NAME,
        "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE log LIKE t; CREATE TABLE plain (id INT PRIMARY KEY) ENGINE = MyISAM; INSERT INTO t VALUES (1); INSERT INTO plain VALUES (1)");
    try (Mirror pipeline =
        new Mirror(NAME, mysql, NAME).append("tables: {restarted.log: {mode: changelog}}")) {
      mirror = pipeline;
      assertThat(mirror.plan().findings()).anyMatch(line -> line.contains("sync_binlog = 0"));
      InProcess.catchUp(mirror);
      assertANewNameIsFollowedWithNoRead();
      assertADurableServersCrashCostsOnlyTablesWithoutTransactions();
      assertALostTailIsMadeUpFor();
      assertUnreadFilesOfAnOldNameAreMadeUpFor();
      assertAFilterIsRefusedAndWhatItHidIsMadeUpFor();
    } finally {
      server.close();
    }
  }

  private void start(String... options) {
    server = Servers.start(Flavor.MARIADB, NAME + "-mysql", options);
    mysql = new Database(server);
    if (mirror != null) {
      mirror.write(mirror.config().replaceFirst("port: \\d+", "port: " + server.port()));
    }
  }

  private void restart(String name, String... options) {
    server.close();
    start(
        Stream.concat(
                Stream.of("--log-bin-index=all.index", "--log-bin=" + name), Stream.of(options))
            .toArray(String[]::new));
  }

  private void assertCaughtUp(int rows, long rowsRead) {
    InProcess.catchUp(mirror);
    assertThat(mirror.upserted(TABLE)).hasSize(rows);
    assertThat(mirror.state("t").counts().read()).as("rows read").isEqualTo(rowsRead);
  }

  private void assertANewNameIsFollowedWithNoRead() {
    restart("b");
    mysql.run("INSERT INTO restarted.t VALUES (2)");
    restart("b");
    assertCaughtUp(2, 1);
    assertThat(mirror.state("log").phase()).isEqualTo(Phase.LIVE);
  }

  private void assertADurableServersCrashCostsOnlyTablesWithoutTransactions() {
    mysql.run("SET GLOBAL sync_binlog = 1, GLOBAL innodb_flush_log_at_trx_commit = 1");
    InProcess.catchUp(mirror);
    mysql.run("INSERT INTO restarted.t VALUES (3)");
    server.kill();
    restart("b", DURABLE);
    assertCaughtUp(3, 1);
    assertThat(mirror.state("log").phase()).isEqualTo(Phase.LIVE);
    assertThat(mirror.state("plain").counts().read()).isEqualTo(2);
  }

  private void assertALostTailIsMadeUpFor() throws IOException {
    mysql.run("SET GLOBAL sync_binlog = 0");
    InProcess.catchUp(mirror);
    BinlogPosition kept = mysql.position();
    mysql.run("INSERT INTO restarted.t VALUES (4); FLUSH ENGINE LOGS");
    server.kill();
    try (FileChannel file =
        FileChannel.open(
            Servers.folder(NAME + "-mysql").resolve("data").resolve(kept.file()),
            StandardOpenOption.WRITE)) {
      file.truncate(kept.offset());
    }
    restart("b", DURABLE);
    assertThat(mysql.query("SELECT id FROM restarted.t")).hasSize(4);
    assertCaughtUp(4, 5);
    assertThat(mirror.state("log").note())
        .contains("would have a gap", "MySQL crashed with sync_binlog = 0");
  }

  private void assertUnreadFilesOfAnOldNameAreMadeUpFor() {
    mysql.run("DELETE FROM restarted.t WHERE id > 2");
    restart("a");
    mysql.run("INSERT INTO restarted.t VALUES (5)");
    assertCaughtUp(3, 8);
  }

  private void assertAFilterIsRefusedAndWhatItHidIsMadeUpFor() {
    restart("a", "--binlog-ignore-db=mysql");
    mysql.run("USE mysql; TRUNCATE restarted.t");
    assertThatThrownBy(mirror::plan).hasMessageContaining("binlog_ignore_db = mysql");
    assertThat(mirror.start("cdc-to-kafka").exits(1).err()).contains("binlog_ignore_db = mysql");
    restart("a");
    assertCaughtUp(0, 8);
  }
}
