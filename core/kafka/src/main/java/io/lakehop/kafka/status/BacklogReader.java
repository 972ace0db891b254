package io.lakehop.kafka.status;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.position.Offsets;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads a backlog's first records from Kafka, so that a lag is known while no job is there to
 * measure it. It remembers what the last status asked for.
 */
final class BacklogReader implements Backlog, AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(20);

  private final KafkaClients clients;
  private final Map<Spot, First> known = new HashMap<>();
  private final Map<Spot, Long> asked = new HashMap<>();
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;

  private record Spot(TopicPartition partition, long offset) {}

  BacklogReader(KafkaClients clients) {
    this.clients = clients;
  }

  /** Forgets what was asked for. */
  void begin() {
    asked.clear();
  }

  /** It gives only what {@link #fetch} has found. */
  @Override
  public List<First> firstAfter(String topic, List<Long> from, List<Long> ends) {
    List<First> found = new ArrayList<>();
    for (int partition = 0; partition < ends.size(); partition++) {
      Spot spot = new Spot(new TopicPartition(topic, partition), Offsets.of(from, partition));
      if (spot.offset < ends.get(partition)) {
        asked.put(spot, ends.get(partition));
        Optional.ofNullable(known.get(spot)).ifPresent(found::add);
      }
    }
    return found;
  }

  /** Looks up, side by side, all that was asked for since {@link #begin}. */
  void fetch() {
    known.keySet().retainAll(asked.keySet());
    asked.keySet().removeAll(known.keySet());
    try {
      // A table's targets can be at two offsets in one partition.
      while (!asked.isEmpty()) {
        Map<TopicPartition, Spot> round = new HashMap<>();
        asked.keySet().forEach(spot -> round.put(spot.partition, spot));
        Map<Spot, Long> ends = new HashMap<>();
        round.values().forEach(spot -> ends.put(spot, asked.remove(spot)));
        read(ends);
      }
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
  }

  private void read(Map<Spot, Long> ends) {
    KafkaConsumer<byte[], byte[]> reader = consumer == null ? clients.consumer() : consumer;
    consumer = reader;
    Set<String> topics = reader.listTopics().keySet();
    ends.keySet().removeIf(spot -> !topics.contains(spot.partition.topic()));
    List<TopicPartition> partitions = ends.keySet().stream().map(Spot::partition).toList();
    reader.assign(partitions);
    Map<TopicPartition, Long> oldest = reader.beginningOffsets(partitions);
    Map<TopicPartition, Long> newest = reader.endOffsets(partitions);
    // Retention may have taken the record, and a topic that was created again may be shorter.
    ends.replaceAll((spot, end) -> Math.min(end, requireNonNull(newest.get(spot.partition))));
    ends.forEach(
        (spot, end) ->
            reader.seek(
                spot.partition,
                Math.max(requireNonNull(oldest.get(spot.partition)), Math.min(end, spot.offset))));
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!ends.isEmpty()) {
      ConsumerRecords<byte[], byte[]> records = reader.poll(Duration.ofMillis(20));
      for (Spot spot : List.copyOf(ends.keySet())) {
        Optional<ConsumerRecord<byte[], byte[]>> first =
            records.records(spot.partition).stream().findFirst();
        if (first.isPresent()
            || reader.position(spot.partition) >= requireNonNull(ends.get(spot))) {
          first
              .filter(record -> record.timestamp() > 0)
              .ifPresent(record -> known.put(spot, timesOf(record)));
          reader.pause(List.of(spot.partition));
          ends.remove(spot);
          deadline = System.nanoTime() + PATIENCE.toNanos();
        }
      }
      if (System.nanoTime() > deadline) {
        throw clients.explain(
            new IOException("no records from " + ends.keySet().iterator().next().partition));
      }
    }
    reader.unsubscribe();
  }

  private static First timesOf(ConsumerRecord<byte[], byte[]> record) {
    String source = RowHeaders.text(record.headers(), RowHeaders.TIME);
    boolean isOfHopOne =
        RowHeaders.schemaVersion(record.headers()) >= 0 && source.matches("[1-9]\\d{0,17}");
    return new First(isOfHopOne ? Long.parseLong(source) : record.timestamp(), record.timestamp());
  }

  @Override
  public void close() {
    if (consumer != null) {
      consumer.close(Duration.ZERO);
    }
  }
}
