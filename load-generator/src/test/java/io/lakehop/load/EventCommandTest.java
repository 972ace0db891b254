package io.lakehop.load;

import static io.lakehop.load.Outcome.assertFailsInOneLine;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.load.events.EventWorkload;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.stack.KafkaBroker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Tag("servers")
class EventCommandTest {
  @TempDir static Path dir;
  private static KafkaBroker broker;
  private static Path config;
  private static KafkaClients clients;

  @BeforeAll
  static void startBroker() throws IOException {
    broker = KafkaBroker.start(dir.resolve("kafka"));
    config =
        Files.writeString(
            dir.resolve("lakehop.yaml"),
            """
            name: web
            kafka: {bootstrap-servers: "%s", topics: {partitions: 3}}
            """
                .formatted(broker.bootstrapServers()));
    clients = new KafkaClients(ConfigReader.read(config, ConfigPart.KAFKA));
  }

  @AfterAll
  static void stopBroker() {
    broker.close();
  }

  /** A broker answers that it has created a topic a moment before it knows of it. */
  @Test
  void aTopicThatWasJustCreatedIsWaitedFor() {
    for (int i = 0; i < 60; i++) {
      Outcome outcome = run("clicks --count=1 --partitions=1 --topic=fresh" + i);
      assertThat(outcome.exitCode()).as(outcome.err()).isZero();
    }
  }

  @Test
  void sendsTheSeedsRecordsToEveryPartitionStampedWithTheSendTime() {
    long start = System.currentTimeMillis();
    Outcome outcome = run("clicks --count=1500 --threads=2 --seed=7 --from=2025-01-06 --span=2d");

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome.err()).contains("Sending to clicks: 1,500 of 1,500");
    assertThat(outcome.out()).startsWith("clicks: wrote 1,500 records").contains("p99");
    List<String> expected = new ArrayList<>();
    EventWorkload.CLICKS
        .records(7, 1500, Instant.parse("2025-01-06T00:00:00Z"), Duration.ofDays(2))
        .forEach(value -> expected.add(new String(value, UTF_8)));
    List<ConsumerRecord<byte[], byte[]>> records = read("clicks");
    assertThat(records).map(EventCommandTest::text).containsExactlyInAnyOrderElementsOf(expected);
    assertThat(records).map(ConsumerRecord::partition).containsOnly(0, 1, 2);
    assertThat(records).allMatch(record -> record.timestamp() >= start);
  }

  @Test
  void eventTimesCoverThePastWeekByDefault() throws IOException {
    Instant start = Instant.now().minusMillis(1);
    Outcome outcome =
        run(
            "product-views --count=7 --partitions=1 --json --producer acks=1 --producer enable.idempotence=false");

    Instant from = Instant.parse(new ObjectMapper().readTree(outcome.out()).get("from").asText());
    assertThat(from.plus(Duration.ofDays(7))).isBetween(start, Instant.now());
    assertThat(text(read("product-views").get(6)))
        .contains(from.plus(Duration.ofDays(6)).toString().replace("Z", ""));
  }

  @Test
  void aSignalStopsARunOnTheClockWithATrueCount() throws Exception {
    long start = System.currentTimeMillis();
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                LoadCommand.class.getName(),
                "clicks",
                "--topic=signalled",
                "--rate=500",
                "--json")
            .directory(dir.toFile())
            .start();
    try {
      assertThat(process.errorReader().readLine()).startsWith("Sending to signalled");
      process.toHandle().destroy();

      JsonNode result = new ObjectMapper().readTree(process.getInputStream());
      assertThat(process.waitFor()).isZero();
      assertThat(read("signalled"))
          .hasSize(result.get("records").asInt())
          .allMatch(record -> Long.parseLong(text(record).split("\t")[3]) >= start);
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void refusedRecordsAreAnErrorAndDoNotCount() {
    try (Admin admin = clients.admin()) {
      NewTopic needsKeys =
          new NewTopic("compacted", 1, (short) 1).configs(Map.of("cleanup.policy", "compact"));
      clients.get(admin.createTopics(List.of(needsKeys)).all());
    }

    Outcome outcome = run("clicks --topic=compacted --count=5");

    assertThat(outcome.err()).contains("after 0 records were written", "topic compacted", "key");
    assertThat(outcome.out()).isEmpty();
    assertThat(outcome.exitCode()).isEqualTo(1);
  }

  @Test
  void aClientThatCannotStartDoesNotRepeatItsSettings() {
    Outcome outcome =
        run("clicks --producer security.protocol=SSL --producer ssl.truststore.location=hunter2");

    assertFailsInOneLine(outcome, 1, "<ssl.truststore.location>");
    assertThat(outcome.err()).doesNotContain("hunter2");
  }

  @Test
  void changesFromSeveralThreadsCommitWithStatesThatAccountForThem() throws IOException {
    Outcome first = run("changes --rows=500 --rate=0 --changes=3000 --threads=3 --json");
    Outcome second = run("changes --rows=500 --rate=0 --changes=10 --mix=0:0:1");

    assertThat(first.exitCode()).as(first.err()).isZero();
    JsonNode result = new ObjectMapper().readTree(first.out());
    assertThat(result.at("/latency_millis/max").asDouble()).isPositive();
    assertThat(second.out())
        .startsWith("shop: filled 0 rows, then inserted 0, updated 0 and deleted 10");
    Map<Integer, Long> ends = new TreeMap<>();
    Map<String, Integer> operations = new TreeMap<>();
    for (ConsumerRecord<byte[], byte[]> record : read("web.shop.orders", 3510)) {
      ends.put(record.partition(), record.offset() + 1);
      operations.merge(RowHeaders.text(record.headers(), RowHeaders.OPERATION), 1, Integer::sum);
      assertThat(record.partition()).isEqualTo(Utils.toPositive(Utils.murmur2(record.key())) % 3);
    }
    assertThat(operations)
        .isEqualTo(
            Map.of(
                "r",
                500,
                "c",
                result.get("inserted").asInt(),
                "u",
                result.get("updated").asInt(),
                "d",
                result.get("deleted").asInt() + 10));
    try (ControlLog log = ControlLog.read(clients)) {
      await()
          .pollInSameThread()
          .untilAsserted(
              () ->
                  assertThat(log.refresh().tables().get(0).feed().endOffsets())
                      .containsExactlyElementsOf(ends.values()));
      assertThat(log.own().mark()).isPresent();
    }
  }

  @Test
  void theShopStillNeedsItsDatabase() {
    Outcome outcome = Outcome.ofLoad(List.of());

    assertThat(outcome.err()).contains("Missing required option: '--database=NAME'");
    assertThat(outcome.exitCode()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "clicks --count=-1, --count can't be -1",
    "clicks --rate=-5, --rate can't be -5",
    "clicks --partitions=0, Give 1 to 1024",
    "clicks --topic=a/b, --topic can't be 'a/b'",
    "clicks --bootstrap-servers=no-port, Write host:port",
    "clicks --from=yesterday, is not a time",
    "clicks --span=7, is not a duration",
    "clicks --span=99999d, years 1970 to 9999",
    "clicks --producer ssl.key.password hunter2, takes KEY=VALUE",
    "clicks --producer linger.ms=hunter2, Give one of type long",
    "clicks --producer lingr.ms=hunter2, Did you mean linger.ms?",
    "clicks --producer transactional.id=hunter2, uses no transactions",
    "clicks --producer acks=0, only acknowledged records count",
    "clicks --producer acks=1, enable.idempotence=false",
    "clicks --producer delivery.timeout.ms=1, Raise it",
    "--rate=5 clicks, Put options after `load clicks`"
  })
  void wrongUsageExitsWithTwoAndRepeatsNoSecret(String arguments, String message) {
    Outcome outcome = run(arguments);

    assertFailsInOneLine(outcome, 2, message);
    assertThat(outcome.err()).doesNotContain("hunter2");
  }

  private static Outcome run(String arguments) {
    List<String> words = new ArrayList<>(List.of(arguments.split(" ")));
    words.addAll(List.of("-c", config.toString()));
    return Outcome.ofLoad(words);
  }

  private static List<ConsumerRecord<byte[], byte[]>> read(String topic) {
    return read(topic, Long.MAX_VALUE);
  }

  /** The limit is for a topic in which transaction markers take up offsets. */
  private static List<ConsumerRecord<byte[], byte[]>> read(String topic, long limit) {
    try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      long total = consumer.endOffsets(partitions).values().stream().mapToLong(end -> end).sum();
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInSameThread()
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                return records.size() >= Math.min(total, limit);
              });
      return records;
    }
  }

  private static String text(ConsumerRecord<byte[], byte[]> record) {
    return new String(record.value(), UTF_8);
  }
}
