package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.verify.compare.VerifyReport;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Many tables in one topic gain columns at different times, which leaves them at different offsets.
 */
@Tag("full")
class SharedTopicTest {
  private static final int TABLES = Integer.getInteger("tables", 30);
  private static final int RECORDS = Integer.getInteger("records", 100_000);
  private static final int PARTITIONS = 3;
  private static final String MAXWELL =
      "{\"database\":\"crowd\",\"table\":\"t%d\",\"type\":\"%s\",\"ts\":1700000000,\"position\":\"bin.000001:%d\",\"data\":{\"id\":%d,\"version\":%d%s}}";

  private final Random random = new Random(Long.getLong("seed", 1));
  private final Set<Integer> widened = new HashSet<>();
  private final Map<String, Integer> versions = new HashMap<>();
  private int sent;

  @Test
  void eachTableGetsItsOwnChangesThroughKills() {
    try (Mirror mirror =
            Mirror.ofStreams("crowd")
                .append(
                    "  crowd.*: {topic: crowd, format: maxwell-json, mode: mirror, key: [id], targets: [iceberg]}");
        KafkaProducer<byte[], byte[]> producer = mirror.kafka().plainProducer()) {
      new Topic(mirror, "crowd").create(PARTITIONS).close();
      for (int round = 0; round < 2; round++) {
        send(mirror, producer);
        try (Run run = mirror.start("run")) {
          long applied = mirror.log().recordsApplied();
          run.until(() -> mirror.log().recordsApplied() > applied);
          send(mirror, producer);
          run.until(() -> mirror.log().recordsApplied() > applied + RECORDS / 8);
        }
      }
      mirror.sync();
      String all =
          IntStream.range(0, TABLES)
              .mapToObj("SELECT %1$d, id, version FROM crowd.t%1$d"::formatted)
              .collect(Collectors.joining(" UNION ALL "));
      assertThat(new TreeSet<>(mirror.spark(all).lines()))
          .isEqualTo(
              versions.entrySet().stream()
                  .map(row -> row.getKey() + "|" + row.getValue())
                  .collect(Collectors.toCollection(TreeSet::new)));
      assertThat(mirror.verdicts().tables())
          .extracting(VerifyReport.Table::result)
          .hasSize(TABLES)
          .containsOnly("equal");
    }
  }

  /** Sends a quarter of the records, each to any partition. */
  private void send(Mirror mirror, KafkaProducer<byte[], byte[]> producer) {
    List<Future<RecordMetadata>> results = new ArrayList<>();
    for (int end = sent + RECORDS / 4; sent < end; sent++) {
      int table = random.nextInt(TABLES);
      int id = random.nextInt(200);
      boolean deletes = random.nextInt(5) == 0;
      if (random.nextInt(RECORDS / TABLES) == 0) {
        widened.add(table);
      }
      versions.compute(table + "|" + id, (key, old) -> deletes ? null : sent);
      String value =
          MAXWELL.formatted(
              table,
              deletes ? "delete" : "insert",
              4 + sent,
              id,
              sent,
              widened.contains(table) ? ",\"added\":1" : "");
      results.add(
          producer.send(
              new ProducerRecord<>(
                  "crowd", random.nextInt(PARTITIONS), null, value.getBytes(UTF_8))));
    }
    results.forEach(mirror.kafka()::get);
  }
}
