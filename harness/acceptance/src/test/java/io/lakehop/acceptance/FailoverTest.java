package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.Phase;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import io.lakehop.verify.check.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Hop 1 follows a promoted replica, and a purged binlog, without reading more than it must. */
class FailoverTest {
  private static final TableName MIRROR = new TableName("failover", "t");
  private static final String FOREIGN = "aaaaaaaa-bbbb-cccc-dddd-eeeeeeeeeeee";

  private boolean maria;
  private int written;

  @Test
  void aReplicaTakesOverWithEachChangeOnceAndItsBinlogIsPurged() {
    failOverAndPurge(Flavor.MARIADB);
  }

  @Test
  @Tag("full")
  void aReplicaTakesOverWithEachChangeOnceAndItsBinlogIsPurgedOnMySql8() {
    failOverAndPurge(Flavor.MYSQL_8_4);
  }

  private void failOverAndPurge(Flavor flavor) {
    maria = flavor == Flavor.MARIADB;
    CompletableFuture<MySqlServer> starting = CompletableFuture.supplyAsync(() -> start(flavor, 2));
    try (MySqlServer first = start(flavor, 1);
        MySqlServer second = starting.join()) {
      Database source = new Database(first);
      Database replica = new Database(second);
      replica.replicate(first);
      source.create(
          "failover",
          "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE log LIKE t; INSERT INTO t VALUES (0)");
      try (Mirror mirror = mirror("failover_" + flavor, source);
          Mirror ahead = mirror("ahead_" + flavor, source)) {
        InProcess.catchUp(mirror);
        InProcess.catchUp(ahead);
        write(source, "", inOwnSequence(9), maria ? "" : "SET gtid_next = 'AUTOMATIC:tagged'; ");
        replica.awaitReplicaOf(source);
        replica.run("FLUSH LOCAL BINARY LOGS");
        write(source, "", maria ? "" : "SET gtid_next = 'AUTOMATIC:tagged'; ");
        InProcess.catchUp(mirror);
        write(source, inOwnSequence(5), "");
        source.run("ALTER TABLE failover.t ADD v INT");
        replica.awaitReplicaOf(source);
        replica.run(maria ? "STOP SLAVE" : "STOP REPLICA");
        source.run("INSERT INTO failover.t VALUES (-1, 0)");
        InProcess.catchUp(ahead);

        List.of(mirror, ahead)
            .forEach(each -> each.replace("port: " + first.port(), "port: " + second.port()));
        write(replica, "");
        assertThat(mirror.plan().findings()).anyMatch(line -> line.contains("is followed by GTID"));
        InProcess.catchUp(mirror);
        assertFollowed(mirror, 1);
        assertALostWriteIsTakenBack(ahead, replica);
        assertPurgesCostOnlyWhatTheyMust(mirror, replica);
      }
    }
  }

  private void assertALostWriteIsTakenBack(Mirror ahead, Database replica) {
    replica.run("SET GLOBAL read_only = ON");
    assertThatThrownBy(() -> InProcess.catchUp(ahead))
        .hasMessageContaining("Wait until it has caught up, or promote it");
    replica.run("SET GLOBAL read_only = OFF");
    InProcess.catchUp(ahead);
    assertThat(ahead.upserted(MIRROR)).hasSize(written + 1).doesNotContainKey("{\"id\":-1}");
    assertThat(ahead.state("log").note())
        .contains("would have a gap", "its binlog lacks transactions");
  }

  private void assertPurgesCostOnlyWhatTheyMust(Mirror mirror, Database server) {
    try (Capture capture = InProcess.capture(mirror, false)) {
      server.run("FLUSH BINARY LOGS");
      String file = server.position().file();
      InProcess.step(
          capture,
          () -> mirror.log().own().resumePoint().orElseThrow().position().file().equals(file));
    }
    purge(server);
    write(server, "");
    InProcess.catchUp(mirror);
    assertFollowed(mirror, 1);

    write(server, "");
    purge(server);
    assertThat(mirror.plan().tables())
        .extracting(Plan.Table::action)
        .containsExactly("be blocked", "read again");
    InProcess.catchUp(mirror);
    assertThat(mirror.upserted(MIRROR)).hasSize(written + 1);
    assertThat(mirror.state("log").phase()).isEqualTo(Phase.BLOCKED);

    try (Capture capture = InProcess.capture(mirror, false)) {
      server.run(maria ? "RESET MASTER" : "RESET BINARY LOGS AND GTIDS");
      assertThatThrownBy(() -> InProcess.step(capture, () -> false))
          .isInstanceOfSatisfying(
              LakehopException.class,
              failure -> assertThat(failure.fault()).isEqualTo(LakehopException.Fault.OUTAGE));
    }
  }

  private void assertFollowed(Mirror mirror, long rowsRead) {
    assertThat(mirror.upserted(MIRROR)).hasSize(written + 1);
    assertThat(mirror.state("t").counts()).isEqualTo(new TableState.Counts(rowsRead, written, 0));
    assertThat(mirror.state("log").phase()).isEqualTo(Phase.LIVE);
    assertThat(mirror.records(new TableName("failover", "log"))).hasSize(written);
  }

  /** It leaves a gap in MySQL's set, and makes a second domain in MariaDB's. */
  private String inOwnSequence(int number) {
    return maria
        ? "SET gtid_domain_id = 7; "
        : "SET gtid_next = '%s:%d'; ".formatted(FOREIGN, number);
  }

  /** One transaction after each of these settings. */
  private void write(Database server, String... settings) {
    for (String setting : settings) {
      server.run(
          setting
              + "BEGIN; INSERT INTO failover.t (id) VALUES (%d); INSERT INTO failover.log VALUES (%1$d); COMMIT"
                  .formatted(++written));
    }
  }

  private static void purge(Database server) {
    server.run("FLUSH BINARY LOGS");
    await()
        .atMost(Run.PATIENCE)
        .until(
            () -> {
              server.run("PURGE BINARY LOGS TO '" + server.position().file() + "'");
              return server.query("SHOW BINARY LOGS").size() == 1;
            });
  }

  private static Mirror mirror(String name, Database server) {
    return new Mirror(name, server, "failover").append("tables: {failover.log: {mode: changelog}}");
  }

  private MySqlServer start(Flavor flavor, int id) {
    List<String> options =
        new ArrayList<>(
            List.of("--server-id=" + id, "--log-slave-updates", "--performance-schema=OFF"));
    if (!maria) {
      options.addAll(List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON"));
    }
    return Servers.start(flavor, "failover_" + flavor + "_" + id, options.toArray(String[]::new));
  }
}
