package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.model.config.Store;
import io.lakehop.model.schema.TableName;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import io.lakehop.verify.check.Plan;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Cuts at great sizes, through a failover, and where Kafka withholds what they need. */
@Tag("full")
class CutLimitsTest {
  private static final List<String> TABLES = List.of("a", "b");

  private static MySqlHistory history(Database mysql, String name) {
    return new MySqlHistory(mysql, name, TABLES, List.of());
  }

  /** Runs hop 1 alone, until it has answered a request for a cut. */
  private static void cut(Mirror mirror, CutCheck check) {
    check.askForCut();
    try (Capture capture = InProcess.capture(mirror, false)) {
      InProcess.step(capture, check::hasCuts);
    }
  }

  @Test
  void aBacklogShowsProgressAndOneHugeTransactionShowsAtOnce() throws Exception {
    Database mysql = Servers.mysql();
    try (MySqlHistory history = new MySqlHistory(mysql, "millions", List.of("t"), List.of());
        Mirror mirror = new Mirror("millions", mysql, "millions");
        CutCheck check = new CutCheck(mirror, history)) {
      history.run("INSERT INTO @.t VALUES (0, 0)");
      mirror.sync();
      check.assertRightAndCurrent(1);

      Run hop1 = mirror.startWith("-Xmx2g", "cdc-to-kafka");
      for (int first = 1; first < 5_000_000; first += 1_000_000) {
        history.run(
            "INSERT INTO @.t SELECT seq, seq %% 1000 FROM @.seq_%d_to_%d"
                .formatted(first, first + 999_999));
      }
      mirror.awaitCaptured(hop1::until);
      Run hop2 = mirror.startWith("-Xmx2g", "kafka-to-lake");
      mirror.awaitCaughtUp(hop2);
      check.assertRightAndCurrent(3);

      int before = check.snapshots("t").size();
      history.run("UPDATE @.t SET balance = balance + 1");
      mirror.awaitCaptured(hop1::until);
      mirror.awaitCaughtUp(hop2);
      check.assertRightAndCurrent(1);
      assertThat(check.snapshots("t").stream().skip(before))
          .filteredOn(seen -> !seen.summary().containsKey("lakehop.upkeep"))
          .hasSize(1);
      assertThat(hop1.err() + hop2.err()).doesNotContain("will try again", "blocked");
    } finally {
      mysql.run("DROP DATABASE millions");
    }
  }

  @Test
  void withoutTheCutsTopicABacklogIsCrossedInOneStep() throws Exception {
    try (MySqlHistory history = history(Servers.mysql(), "uncut");
        Mirror mirror =
            new Mirror("uncut", Servers.mysql(), "uncut")
                .replace("partitions: 2", "partitions: 2, create: false");
        CutCheck check = new CutCheck(mirror, history);
        Admin admin = mirror.kafka().admin()) {
      Transfers transfers = new Transfers(history, 1);
      List<NewTopic> others =
          Plan.makeDespiteKafka(mirror.read()).kafkaNeeds().topics().stream()
              .filter(topic -> !topic.name().equals("uncut.cuts"))
              .map(
                  topic ->
                      new NewTopic(topic.name(), topic.partitions(), (short) 1)
                          .configs(topic.settings()))
              .toList();
      mirror.kafka().get(admin.createTopics(others).all());
      assertThat(mirror.start("check").exits(0).out())
          .containsPattern(
              "No cuts are kept.*\\n +kafka-topics.sh .* --create .* --topic uncut.cuts ");
      mirror.sync();
      check.assertRightAndCurrent(1);

      for (int step = 0; step < 2; step++) {
        transfers.transfer(20);
        transfers.alter("a", Transfers.Ddl.RENAME);
        InProcess.catchUp(mirror);
      }
      int before = check.snapshots("b").size();
      InProcess.apply(mirror);
      check.assertRightAndCurrent(1);
      assertThat(check.snapshots("b")).hasSize(before + 1);

      Run run = mirror.start("run");
      transfers.transfer(20);
      mirror.awaitCaughtUp(run);
      check.askForCut();
      transfers.transfer(20);
      mirror.awaitCaughtUp(run);
      check.assertRightAndCurrent(1);
      assertThat(mirror.kafka().describe(admin, "uncut.cuts")).isEmpty();
    }
  }

  @Test
  void aCutThatKafkaMayHaveCompactedIsNotExact() throws Exception {
    try (MySqlHistory history = history(Servers.mysql(), "lagless");
        Mirror mirror =
            new Mirror("lagless", Servers.mysql(), "lagless")
                .replace("partitions: 2", "partitions: 2, properties: {min.compaction.lag.ms: 0}");
        CutCheck check = new CutCheck(mirror, history)) {
      Transfers transfers = new Transfers(history, 1);
      mirror.sync();
      check.assertRightAndCurrent(1);
      int before = check.snapshots("a").size();

      transfers.transfer(20);
      cut(mirror, check);
      int atCut = history.latest();
      transfers.transfer(20);
      InProcess.catchUp(mirror);
      InProcess.apply(mirror);

      List<SeenSnapshot> seen = check.snapshots("a").stream().skip(before).toList();
      assertThat(seen).hasSize(2);
      assertThat(history.numberAt(seen.get(0).position())).isEqualTo(atCut);
      assertThat(seen.get(0).summary()).containsEntry("lakehop.exact", "false");
      assertThat(seen.get(1).state()).isEqualTo(history.state("a", history.latest()));
    }
  }

  @Test
  void cutsGoOnThroughAFailover() throws Exception {
    try (MySqlServer first = start(1, "binlog");
        MySqlServer second = start(2, "promoted")) {
      Database source = new Database(first);
      Database replica = new Database(second);
      replica.replicate(first);
      try (MySqlHistory history = history(source, "promoted");
          Mirror mirror = new Mirror("promoted", source, "promoted").withHive();
          CutCheck check = new CutCheck(mirror, history)) {
        Transfers transfers = new Transfers(history, 1);
        mirror.sync();
        transfers.transfer(20);
        cut(mirror, check);
        transfers.transfer(20);
        transfers.alter("a", Transfers.Ddl.RENAME);
        transfers.transfer(20);
        replica.awaitReplicaOf(source);
        replica.run("STOP SLAVE; RESET SLAVE ALL");
        first.kill();
        history.moveTo(replica);
        mirror.replace("port: " + first.port(), "port: " + second.port());

        cut(mirror, check);
        transfers.transfer(20);
        mirror.sync();
        check.assertRightAndCurrent(2);
        assertThat(check.snapshots("b").stream().filter(SeenSnapshot::isExact))
            .extracting(seen -> seen.position().file().split("\\.")[0])
            .containsSubsequence("binlog", "binlog", "promoted", "promoted");
      }
    }
  }

  private static MySqlServer start(int id, String binlog) {
    return Servers.start(
        Flavor.MARIADB,
        "promoted_" + id,
        "--server-id=" + id,
        "--log-bin=" + binlog,
        "--log-slave-updates",
        "--performance-schema=OFF");
  }

  @Test
  void theCheckRefusesASnapshotThatClaimsAnotherPosition() throws Exception {
    try (MySqlHistory history = history(Servers.mysql(), "forged");
        Mirror mirror = new Mirror("forged", Servers.mysql(), "forged");
        CutCheck check = new CutCheck(mirror, history)) {
      new Transfers(history, 1);
      mirror.sync();
      check.assertRightAndCurrent(1);
      assertThatThrownBy(() -> check.assertRight(1)).hasMessageContaining("new states");

      history.run("UPDATE @.a SET balance = balance + 1 LIMIT 1");
      Table table = check.watch.load(Store.ICEBERG, new TableName("forged", "a"));
      Map<String, String> summary = table.currentSnapshot().summary();
      AppendFiles forgery = table.newAppend();
      List.of("lakehop.offsets", "lakehop.cut", "lakehop.exact")
          .forEach(key -> forgery.set(key, summary.get(key)));
      forgery.set("lakehop.source-position", Servers.mysql().position().toString()).commit();
      assertThatThrownBy(() -> check.assertRight(0)).hasMessageContaining("of forged.a in iceberg");
    }
  }
}
