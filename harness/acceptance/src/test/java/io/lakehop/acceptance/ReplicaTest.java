package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.cli.print.StatusText;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.Mark;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A replica is mirrored only if its binlog has all that it applies, and its lag counts as ours. */
class ReplicaTest {
  private static final TableName TABLE = new TableName("replicated", "t");

  private static final String SCRIPT =
      "CREATE TABLE t (id INT PRIMARY KEY, d DATE DEFAULT '2024-01-05'); CREATE TABLE u LIKE t; INSERT INTO t (id) VALUES (1)";

  @Test
  void aDefaultMariaDbIsRefusedOnceItIsAReplicaAndWhatItHidIsMadeUpFor() {
    try (MySqlServer primary = start(Flavor.MARIADB, "primary", "--server-id=1")) {
      Database source = new Database(primary);
      Mirror mirror;
      try (MySqlServer second = start(Flavor.MARIADB, "replica", "--server-id=2")) {
        Database replica = new Database(second);
        source.create(TABLE.database(), SCRIPT);
        replica.run("SET sql_log_bin = 0; CREATE DATABASE replicated; USE replicated; " + SCRIPT);
        mirror = new Mirror("replicated", replica, TABLE.database());
        assertRefusedOnceItReplicates(mirror, source, replica);
      }
      try (mirror;
          MySqlServer second =
              start(Flavor.MARIADB, "replica", "--server-id=2", "--log-slave-updates")) {
        Database replica = new Database(second);
        mirror.write(mirror.config().replaceFirst("port: \\d+", "port: " + second.port()));
        InProcess.catchUp(mirror);
        assertThat(mirror.upserted(TABLE)).hasSize(2);
        assertLagIsUnknownUntilGranted(mirror, replica);
        assertLagIsTheReplicas(mirror, source, replica);
        assertNoPartitionCompletesEarly(mirror, source, replica);
        assertAFilterBlocksItsTable(mirror, replica);
      }
    }
  }

  @Test
  void checkSaysThatLiveTablesMayHaveMissedWhatAReplicaHid() {
    try (MySqlServer server = start(Flavor.MARIADB, "unchecked", "--server-id=2")) {
      Database replica = new Database(server);
      replica.create("unchecked", SCRIPT);
      try (Mirror mirror = new Mirror("unchecked", replica, "unchecked")) {
        InProcess.catchUp(mirror);
        replica.run("GRANT SLAVE MONITOR ON *.* TO cdc");
        replica.run("CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = " + server.port());
        assertThatThrownBy(mirror::plan).hasMessageContaining("`lakehop resync --table '*.*'`");
      }
    }
  }

  @Test
  @Tag("full")
  void aMySqlReplicaNeedsNoFurtherGrantAndKeepsItsSourcesCommitTimes() {
    String[] gtids = {"--gtid-mode=ON", "--enforce-gtid-consistency=ON"};
    try (MySqlServer primary =
            start(Flavor.MYSQL_8_4, "primary", "--server-id=1", gtids[0], gtids[1]);
        MySqlServer second =
            start(Flavor.MYSQL_8_4, "replica", "--server-id=2", gtids[0], gtids[1]);
        Mirror mirror = new Mirror("replicated_mysql", new Database(second), TABLE.database())) {
      Database source = new Database(primary);
      Database replica = new Database(second);
      source.create(TABLE.database(), SCRIPT);
      replica.replicate(primary);
      replica.awaitReplicaOf(source);
      InProcess.catchUp(mirror);
      assertLagIsTheReplicas(mirror, source, replica);

      replica.run("STOP REPLICA");
      for (String gtid : List.of("AUTOMATIC", "AUTOMATIC:tagged")) {
        long before = System.currentTimeMillis();
        source.run(
            "SET gtid_next = '"
                + gtid
                + "'; UPDATE replicated.t SET d = d + INTERVAL 1 DAY WHERE id = 1");
        long after = System.currentTimeMillis();
        replica.run("START REPLICA");
        replica.awaitReplicaOf(source);
        replica.run("STOP REPLICA");
        InProcess.catchUp(mirror);
        assertThat(
                mirror.records(TABLE).stream()
                    .mapToLong(
                        record ->
                            Long.parseLong(RowHeaders.text(record.headers(), RowHeaders.TIME)))
                    .max()
                    .orElseThrow())
            .isBetween(before, after);
      }
    }
  }

  @Test
  @Tag("full")
  void aMemberOfAGroupKeepsTimeOnlyWhileItIsInIt() {
    try (MySqlServer server =
        Servers.start(
            Flavor.MYSQL_8_4,
            "group_member",
            "--gtid-mode=ON",
            "--enforce-gtid-consistency=ON",
            "--report-host=127.0.0.1",
            "--plugin-load-add=group_replication.so",
            "--group-replication-start-on-boot=OFF",
            "--group-replication-communication-stack=MYSQL",
            "--group-replication-group-name=" + UUID.randomUUID())) {
      Database member = new Database(server);
      member.run(
          ("SET GLOBAL group_replication_local_address = '127.0.0.1:%d', GLOBAL group_replication_bootstrap_group = ON; "
                  + "START GROUP_REPLICATION USER = 'root', PASSWORD = '%s'")
              .formatted(server.port(), server.rootPassword()));
      member.create(TABLE.database(), SCRIPT);
      try (Mirror mirror = new Mirror("grouped", member, TABLE.database())) {
        InProcess.catchUp(mirror);
        try (Capture capture = InProcess.capture(mirror, false)) {
          awaitSourceTimeAfter(System.currentTimeMillis(), capture, mirror, member);
        }
        assertThat(mirror.upserted(TABLE)).hasSize(1);
        assertThat(mirror.status().sourceNote()).isNull();

        member.run("STOP GROUP_REPLICATION");
        long leftAt = System.currentTimeMillis();
        try (Capture capture = InProcess.capture(mirror, false)) {
          awaitMarkAfter(leftAt + 3_000, capture, mirror);
        }
        assertThat(mark(mirror).sourceTime()).isLessThanOrEqualTo(leftAt);
        assertThat(mirror.status().sourceNote()).contains("cut off from its cluster");
      }
    }
  }

  private static MySqlServer start(Flavor flavor, String role, String... options) {
    return Servers.start(
        flavor,
        role + "_" + flavor,
        Stream.concat(Stream.of("--performance-schema=OFF"), Stream.of(options))
            .toArray(String[]::new));
  }

  private static void assertRefusedOnceItReplicates(
      Mirror mirror, Database source, Database replica) {
    Run run = mirror.start("cdc-to-kafka");
    mirror.awaitCaptured(run::until);
    replica.run(
        "SET GLOBAL gtid_slave_pos = '"
            + source.query("SELECT @@gtid_binlog_pos").get(0).get(0)
            + "'");
    replica.replicate(source.server());
    source.run("INSERT INTO replicated.t (id) VALUES (2)");
    replica.awaitReplicaOf(source);
    assertThat(run.exits(1).err()).contains("is a replica and has log_slave_updates = OFF");
    assertThat(mirror.state("t").phase()).isEqualTo(TableState.Phase.BLOCKED);

    assertThatThrownBy(mirror::plan).hasMessageContaining("Set log_slave_updates = ON");
    replica.run("STOP SLAVE");
    assertThatThrownBy(mirror::plan)
        .as("also while it is stopped")
        .hasMessageContaining("log_slave_updates");
  }

  private static void assertLagIsUnknownUntilGranted(Mirror mirror, Database replica) {
    Status status = mirror.status();
    assertThat(status.sourceLagSeconds()).isNull();
    assertThat(status.tables()).extracting(TableStatus::lagSeconds).containsOnlyNulls();
    assertThat(mirror.start("status", "--max-lag", "60s").exits(1).err())
        .contains("unknown", "GRANT SLAVE MONITOR ON *.* TO `cdc`@`%`;");
    try (Capture capture = InProcess.capture(mirror, false)) {
      replica.run("GRANT SLAVE MONITOR ON *.* TO cdc");
      InProcess.step(capture, () -> mirror.status().sourceNote() == null);
    }
  }

  private static void assertLagIsTheReplicas(Mirror mirror, Database source, Database replica) {
    boolean maria = replica.server().isMariaDb();
    String delay =
        "STOP REPLICA; "
            + (maria
                ? "CHANGE MASTER TO MASTER_DELAY"
                : "CHANGE REPLICATION SOURCE TO SOURCE_DELAY")
            + " = %d; START REPLICA";
    try (Capture capture = InProcess.capture(mirror, false)) {
      replica.run("STOP REPLICA");
      long stoppedAt = System.currentTimeMillis();
      awaitMarkAfter(stoppedAt + 2_000, capture, mirror);
      assertThat(mark(mirror).sourceTime()).isLessThanOrEqualTo(stoppedAt);
      assertThat(mirror.status().sourceNote()).contains("not applying changes");
      assertThat(StatusText.breaches(mirror.status(), true, Duration.ofSeconds(1))).isNotEmpty();

      source.run("INSERT INTO replicated.u (id) VALUES (1)");
      long writtenAt = System.currentTimeMillis();
      replica.run(delay.formatted(600));
      awaitMarkAfter(writtenAt + 4_000, capture, mirror);
      assertThat(mark(mirror).sourceTime()).isLessThanOrEqualTo(writtenAt);

      replica.run(delay.formatted(0));
      awaitSourceTimeAfter(writtenAt + 4_000, capture, mirror, source);
      assertThat(mirror.upserted(new TableName("replicated", "u"))).hasSize(1);
      assertThat(mirror.status().sourceNote()).isNull();
      assertThat(StatusText.breaches(mirror.status(), true, Duration.ofMinutes(1))).isEmpty();
    }
  }

  private static void assertNoPartitionCompletesEarly(
      Mirror mirror, Database source, Database replica) {
    replica.run("STOP REPLICA");
    long delay =
        Duration.between(Instant.parse("2024-01-06T00:00:00Z"), Instant.now()).toSeconds() + 1;
    mirror
        .withHive()
        .withoutIceberg()
        .append(
            "tables: {replicated.t: {hive: {partition-by: {dt: day(d)}, partition-commit: {delay: %ds}}}}"
                .formatted(delay));
    Path marker = mirror.hiveFolder("t").resolve("dt=2024-01-05/_SUCCESS");
    try (Capture capture = InProcess.capture(mirror, false)) {
      awaitMarkAfter(System.currentTimeMillis() + 1_000, capture, mirror);
    }
    InProcess.apply(mirror);
    assertThat(mirror.reports("t")).extracting(LakeState::rows).containsExactly(2L);
    assertThat(marker).doesNotExist();
    replica.run("START REPLICA");
    long startedAt = System.currentTimeMillis();
    try (Capture capture = InProcess.capture(mirror, false)) {
      awaitSourceTimeAfter(startedAt, capture, mirror, source);
    }
    InProcess.apply(mirror);
    assertThat(marker).exists();
  }

  private static void assertAFilterBlocksItsTable(Mirror mirror, Database replica) {
    try (Capture capture = InProcess.capture(mirror, false)) {
      replica.run("STOP SLAVE; SET GLOBAL replicate_wild_ignore_table = 'repl%.u'; START SLAVE");
      InProcess.step(capture, () -> mirror.state("u").phase() == TableState.Phase.BLOCKED);
    }
    assertThat(mirror.state("t").phase()).isEqualTo(TableState.Phase.LIVE);
    assertThat(mirror.problems())
        .singleElement()
        .asString()
        .contains("replicate_wild_ignore_table");
    mirror.replace("  user: cdc", "  user: cdc\n  written-on-replica: replicated.u");
    assertThat(mirror.problems()).isEmpty();
  }

  /** A recent transaction shows that it has caught up sooner than silence does. */
  private static void awaitSourceTimeAfter(
      long time, Capture capture, Mirror mirror, Database source) {
    InProcess.step(
        capture,
        () -> {
          source.run("UPDATE replicated.u SET d = d + INTERVAL 1 DAY");
          return mark(mirror).sourceTime() > time;
        });
  }

  private static Mark mark(Mirror mirror) {
    return mirror.log().own().mark().orElseThrow();
  }

  private static void awaitMarkAfter(long serverTime, Capture capture, Mirror mirror) {
    InProcess.step(capture, () -> mark(mirror).serverTime() > serverTime);
  }
}
