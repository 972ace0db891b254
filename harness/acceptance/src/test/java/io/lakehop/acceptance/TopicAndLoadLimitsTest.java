package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.verify.check.Plan;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The topic settings and names that Lakehop needs of Kafka, and the limits that it keeps to in
 * MySQL.
 */
class TopicAndLoadLimitsTest {
  private static final AtomicInteger COUNT = new AtomicInteger();

  @BeforeAll
  static void createTables() {
    Servers.mysql()
        .create("topical", "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
  }

  private static Mirror mirror() {
    return new Mirror("topical" + COUNT.incrementAndGet(), Servers.mysql(), "topical");
  }

  private static void create(
      Mirror mirror, String suffix, int partitions, Map<String, String> settings) {
    KafkaClients clients = mirror.kafka();
    String name = InProcess.config(mirror).name() + suffix;
    try (Admin admin = clients.admin()) {
      clients.get(
          admin
              .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
              .all());
      InProcess.until(() -> clients.describe(admin, name).isPresent());
    }
  }

  @ParameterizedTest
  @CsvSource({
    "mirror, cleanup.policy, 'compact,delete'",
    "mirror, delete.retention.ms, 60000",
    "mirror, unclean.leader.election.enable, true",
    "mirror, max.message.bytes, 100000",
    "changelog, cleanup.policy, compact",
    "changelog, retention.ms, 3600000",
    "changelog, retention.bytes, 1000000000"
  })
  void aSettingThatLosesRecordsIsRefusedInTheConfigAndOnTheTopic(
      String mode, String key, String value) {
    try (Mirror mirror = mirror().append("tables: {topical.t: {mode: " + mode + "}}")) {
      mirror.replace("partitions: 2", "properties: {%s: '%s'}".formatted(key, value));
      assertThat(Plan.make(InProcess.config(mirror)).tables().get(0).problem())
          .contains("kafka.topics.properties has " + key + "=" + value);
      Map<String, String> settings =
          new HashMap<>(Map.of("cleanup.policy", mode.equals("mirror") ? "compact" : "delete"));
      settings.put(key, value);
      create(mirror, ".topical.t", 1, settings);
      InProcess.catchUp(mirror);
      assertThat(mirror.state("t").note())
          .contains(".topical.t has " + key + "=" + value, "Set it to");
      assertThat(mirror.state("t").feed()).isNull();
    }
  }

  @Test
  void aChangelogWhoseTopicBecameUnfitStopsTheJobAndLosesNoChange() {
    try (Mirror mirror =
        Mirror.of("spoilt", "CREATE TABLE t (id INT PRIMARY KEY)")
            .append("tables: {spoilt.t: {mode: changelog}}")) {
      InProcess.catchUp(mirror);
      Servers.mysql().run("INSERT INTO spoilt.t VALUES (1)");
      try (Topic topic = new Topic(mirror, "spoilt.spoilt.t")) {
        topic.set("retention.bytes", "1000000000");
        assertThatThrownBy(() -> InProcess.catchUp(mirror))
            .hasMessageContaining("spoilt.spoilt.t has retention.bytes");
        topic.set("retention.bytes", "-1");
      }
      InProcess.catchUp(mirror);
      assertThat(mirror.upserted(new TableName("spoilt", "t"))).containsOnlyKeys("{\"id\":1}");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "2, 1000000, compact, has 2 partitions",
    "1, 500000, compact, max.message.bytes=500000",
    "1, 1000000, delete, cleanup.policy=delete"
  })
  void anUnfitControlTopicStopsCheckAndTheJob(
      int partitions, String bytes, String policy, String message) {
    try (Mirror mirror = mirror()) {
      create(
          mirror,
          ".control",
          partitions,
          Map.of("max.message.bytes", bytes, "cleanup.policy", policy));
      assertThatThrownBy(() -> Plan.make(InProcess.config(mirror))).hasMessageContaining(message);
      assertThatThrownBy(() -> InProcess.catchUp(mirror)).hasMessageContaining(message);
    }
  }

  /** Kafka takes aa_x.y.t and aa.x_y.t for one name, and Java hashes Aa and BB alike. */
  @Test
  void pipelinesWithSimilarNamesRunSideBySide() {
    Database mysql = Servers.mysql();
    Map<String, String> databases = Map.of("Aa", "x_y", "BB", "x_y", "aa", "x_y", "aa_x", "y");
    Set.copyOf(databases.values())
        .forEach(name -> mysql.create(name, "CREATE TABLE t (id INT PRIMARY KEY)"));
    Map<Mirror, Capture> running = new HashMap<>();
    try {
      databases.forEach(
          (name, database) -> {
            Mirror mirror =
                new Mirror(name, mysql, database)
                    .replace("  topics:", "  properties: {transactional.id: same}\n  topics:");
            running.put(mirror, InProcess.capture(mirror, false));
          });
      mysql.run("INSERT INTO x_y.t VALUES (1); INSERT INTO y.t VALUES (1)");
      InProcess.until(
          () -> {
            for (Capture capture : running.values()) {
              capture.step();
            }
            return running.keySet().stream()
                .allMatch(
                    mirror ->
                        mirror.log().tables().stream()
                            .anyMatch(state -> state.counts().changed() == 1));
          });
      assertThat(
              running.keySet().stream()
                  .map(mirror -> TopicNames.collisionForm(mirror.state("t").feed().topic())))
          .doesNotHaveDuplicates();
      for (Mirror mirror : running.keySet()) {
        assertThat(Plan.make(InProcess.config(mirror)).tables().get(0).topic())
            .isEqualTo(mirror.state("t").feed().topic());
      }
    } finally {
      running.values().forEach(Capture::close);
      running.keySet().forEach(Mirror::close);
    }
  }

  @Test
  void allKindsOfReadShareOneLimitOnRowsAndConnections() {
    Database mysql = Servers.mysql();
    mysql.create(
        "gentle",
        """
        CREATE TABLE chunked (id INT PRIMARY KEY) SELECT seq AS id FROM seq_1_to_1500;
        CREATE TABLE unindexed SELECT seq AS id FROM seq_1_to_1500;
        CREATE TABLE keyless SELECT seq AS id FROM seq_1_to_1500
        """);
    mysql.server().createCaptureUser("gentle", Servers.PASSWORD);
    mysql.run("ALTER USER gentle WITH MAX_USER_CONNECTIONS 4");
    try (Mirror mirror = new Mirror("gentle", mysql, "gentle")) {
      mirror
          .replace("user: cdc", "user: gentle")
          .replace("chunk-rows: 100000", "connections: 2, rows-per-second: 1500")
          .append("tables: {gentle.unindexed: {key: id}, gentle.keyless: {mode: changelog}}");
      try (Capture capture = InProcess.capture(mirror, true)) {
        long start = System.nanoTime();
        InProcess.until(() -> !capture.step());
        assertThat(Duration.ofNanos(System.nanoTime() - start))
            .isGreaterThan(Duration.ofMillis(2900));
      }
      assertThat(mirror.log().tables())
          .extracting(state -> state.counts().read())
          .containsExactly(1500L, 1500L, 1500L);
    }
  }
}
