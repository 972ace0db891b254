package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.TableState;
import io.lakehop.stack.KafkaBroker;
import io.lakehop.stack.MySqlServer;
import io.lakehop.stack.MySqlServer.Flavor;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/**
 * Lakehop on managed services: a Kafka with a topic policy and quick compaction, and a MySQL like
 * RDS.
 */
class ManagedServicesTest {
  private static KafkaBroker kafka;

  private final Database mysql = Servers.mysql();

  @BeforeAll
  static void startKafka() {
    kafka =
        KafkaBroker.startWith(
            Servers.folder("managed-kafka"),
            "create.topic.policy.class.name="
                + ServicePolicy.class.getName()
                + "\nlog.cleaner.backoff.ms=200\n",
            List.of(Servers.HOME.resolve("harness/acceptance/target/test-classes")));
  }

  @AfterAll
  static void stopKafka() {
    kafka.kill();
  }

  private Mirror mirror(String name, String script) {
    mysql.create(name, script);
    return new Mirror(name, mysql, name, kafka);
  }

  private static String setting(Mirror mirror, String topic, String key) {
    try (Admin admin = mirror.kafka().admin()) {
      return mirror.kafka().settings(admin, topic).apply(key);
    }
  }

  @Test
  void topicsTakeWhatTheServiceAllowsAndCheckAsksWithoutCreating() {
    try (Mirror mirror =
            mirror(
                    "managed",
                    "CREATE TABLE t (id INT PRIMARY KEY, v LONGTEXT); CREATE TABLE log LIKE t; CREATE TABLE large LIKE t; INSERT INTO t VALUES (1, REPEAT('z', 3000000)); INSERT INTO large VALUES (1, REPEAT('z', 9000000))")
                .append("tables: {managed.log: {mode: changelog}}");
        Admin admin = mirror.kafka().admin()) {
      assertThat(mirror.problems()).isEmpty();
      assertThat(mirror.plan().tables().get(2).notes())
          .anyMatch(note -> note.contains("may keep a deleted row"));
      assertThat(mirror.kafka().get(admin.listTopics().names()))
          .noneMatch(topic -> topic.startsWith("managed."));
      mirror.syncAllowingBlocks();
      mirror.assertEqual("t");
      assertThat(mirror.state("log").phase()).isEqualTo(TableState.Phase.LIVE);
      assertThat(mirror.state("large").note()).contains("its topic takes 8,3");
      assertThat(setting(mirror, "managed.control", "cleanup.policy")).isEqualTo("compact");
      assertThat(setting(mirror, "managed.managed.t", "max.compaction.lag.ms"))
          .as("set later, as on a topic from an earlier release")
          .isEqualTo("864000000");

      mysql.run("CREATE TABLE managed.late (id INT PRIMARY KEY)");
      mirror.replace("{partitions: 2}", "{properties: {segment.bytes: 10000000}}");
      assertThat(mirror.problems())
          .anyMatch(
              problem -> problem.contains("Kafka refuses to create topic managed.managed.late"));
      mirror.replace("name: managed", "name: unwelcome");
      assertThatThrownBy(mirror::plan)
          .hasMessageContaining("unwelcome.control (Ask the platform team)");
    }
  }

  @Test
  void aDeletedRowLeavesATopicThatIsIdleFromThenOn() {
    try (Mirror mirror =
        mirror(
                "erased",
                "CREATE TABLE t (id VARCHAR(20) PRIMARY KEY, v TEXT); INSERT INTO t VALUES ('gone', 'private-value'), ('kept', 'public')")
            .replace(
                "{partitions: 2}",
                "{partitions: 1, properties: {max.compaction.lag.ms: 3000, min.compaction.lag.ms: 1000, segment.ms: 2000}}")
            .withHive()) {
      Run run = mirror.start("run");
      mirror.awaitCaughtUp(run);
      assertThat(InProcess.everythingInKafka(mirror)).contains("private-value");
      mysql.run("DELETE FROM erased.t WHERE id <> 'kept'");
      run.until(() -> !InProcess.everythingInKafka(mirror).contains("private-value"));
      mirror.awaitCaughtUp(run);
      mirror.assertEqualInHive("t");
      mirror.assertEqual("t");
      assertThat(mirror.upserted(new TableName("erased", "t")))
          .containsOnlyKeys("{\"id\":\"kept\"}");
    }
  }

  @Test
  void headroomGoesByTheRetentionOfRds() {
    try (MySqlServer server = Servers.start(Flavor.MARIADB, "rds", "--expire-logs-days=30")) {
      Database rds = new Database(server);
      rds.create(
          "rds",
          "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE mysql.rds_configuration (name TEXT, value TEXT); INSERT INTO mysql.rds_configuration VALUES ('binlog retention hours', NULL)");
      try (Mirror mirror = new Mirror("on_rds", rds, "rds", kafka)) {
        assertThat(mirror.plan().findings())
            .anyMatch(line -> line.contains("CALL mysql.rds_set_configuration"));
        rds.run("UPDATE mysql.rds_configuration SET value = 24");
        InProcess.catchUp(mirror);
        assertThat(mirror.status().binlogHeadroomSeconds()).isBetween(23 * 3600L, 24 * 3600L);
      }
    }
  }
}
