package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import io.lakehop.verify.compare.VerifyReport;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** {@code mysql.snapshot.host} has a replica serve the reads, however far that is behind. */
class SnapshotHostTest {
  private static final TableName TABLE = new TableName("offloaded", "t");

  @Test
  void aMariaDbReplicaServesReadsOnceItHasCaughtUp() {
    assertReadsWaitForTheReplica(Flavor.MARIADB, List.of());
  }

  @Test
  @Tag("full")
  void aMySqlReplicaServesReadsOnceItHasCaughtUp() {
    assertReadsWaitForTheReplica(
        Flavor.MYSQL_8_4, List.of("--gtid-mode=ON", "--enforce-gtid-consistency=ON"));
  }

  private static MySqlServer start(Flavor flavor, int id, List<String> options) {
    return Servers.start(
        flavor,
        "offloaded_" + flavor + id,
        Stream.concat(Stream.of("--performance-schema=OFF", "--server-id=" + id), options.stream())
            .toArray(String[]::new));
  }

  private static void assertReadsWaitForTheReplica(Flavor flavor, List<String> options) {
    try (MySqlServer first = start(flavor, 1, options);
        MySqlServer second = start(flavor, 2, options);
        Mirror mirror =
            new Mirror("offloaded_" + flavor.ordinal(), new Database(first), TABLE.database())) {
      Database primary = new Database(first);
      Database replica = new Database(second);
      primary.create(
          TABLE.database(),
          "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9)); INSERT INTO t VALUES (1, 'old'), (2, 'old'), (3, 'old')");
      replica.replicate(first);
      replica.awaitReplicaOf(primary);
      // This row tells which server was read.
      replica.run(
          "STOP REPLICA; SET sql_log_bin = 0; INSERT INTO offloaded.t VALUES (9, 'replica')");
      primary.run("USE offloaded; UPDATE t SET v = 'new' WHERE id = 1; DELETE FROM t WHERE id = 2");
      mirror.replace(
          "snapshot: {", "snapshot: {host: 127.0.0.1, port: %d, ".formatted(second.port()));
      assertThat(mirror.plan().findings())
          .anyMatch(finding -> finding.contains("read from the replica"));

      try (Capture capture = InProcess.capture(mirror, false)) {
        InProcess.step(
            capture,
            () ->
                mirror.status().tables().stream()
                    .anyMatch(
                        table -> String.valueOf(table.note()).contains("waits for the replica")));
        assertThat(mirror.upserted(TABLE)).isEmpty();
        primary.run("UPDATE offloaded.t SET v = 'newer' WHERE id = 3");
        InProcess.step(capture, () -> mirror.upserted(TABLE).size() == 1);
        replica.run("START REPLICA");
        InProcess.step(capture, () -> mirror.state("t").phase() == TableState.Phase.LIVE);
      }
      mirror.sync();
      assertThat(mirror.spark("SELECT * FROM offloaded.t ORDER BY id").lines())
          .containsExactly("1|new", "3|newer", "9|replica");
      assertThat(mirror.verdicts().tables())
          .extracting(VerifyReport.Table::sourceRows, VerifyReport.Table::result)
          .containsExactly(tuple(3L, "equal"));
    }
  }
}
