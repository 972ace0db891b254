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
import java.util.function.IntFunction;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads a backlog's first records from Kafka, so that the lag is known even while no job runs. Call
 * {@link #begin}, ask for records, {@link #fetch} them in one batch, and ask again.
 */
final class BacklogReader implements Backlog, AutoCloseable {
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(20);

  private final KafkaClients clients;
  private final Map<Position, First> known = new HashMap<>();
  private final Map<Position, Long> requested = new HashMap<>();
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;

  private record Position(TopicPartition partition, long offset) {}

  BacklogReader(KafkaClients clients) {
    this.clients = clients;
  }

  /** Starts a new batch of requests. */
  void begin() {
    requested.clear();
  }

  /** Notes the request, and returns only the records that {@link #fetch} has found. */
  @Override
  public List<First> firstAfter(
      IntFunction<@Nullable TopicPartition> partitions, List<Long> from, List<Long> ends) {
    List<First> found = new ArrayList<>();
    for (int partition = 0; partition < ends.size(); partition++) {
      TopicPartition real = partitions.apply(partition);
      if (real != null && Offsets.of(from, partition) < ends.get(partition)) {
        Position at = new Position(real, Offsets.of(from, partition));
        requested.put(at, ends.get(partition));
        Optional.ofNullable(known.get(at)).ifPresent(found::add);
      }
    }
    return found;
  }

  /** Reads the records that were requested since {@link #begin} and are not cached. */
  void fetch() {
    known.keySet().retainAll(requested.keySet());
    requested.keySet().removeAll(known.keySet());
    try {
      // This can take several rounds, as a table's targets may be at two offsets in a partition.
      while (!requested.isEmpty()) {
        Map<TopicPartition, Position> round = new HashMap<>();
        requested.keySet().forEach(at -> round.put(at.partition, at));
        Map<Position, Long> ends = new HashMap<>();
        round.values().forEach(at -> ends.put(at, requested.remove(at)));
        read(ends);
      }
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
  }

  private void read(Map<Position, Long> ends) {
    KafkaConsumer<byte[], byte[]> reader = consumer == null ? clients.consumer() : consumer;
    consumer = reader;
    Set<String> topics = reader.listTopics().keySet();
    ends.keySet().removeIf(at -> !topics.contains(at.partition.topic()));
    List<TopicPartition> partitions = ends.keySet().stream().map(Position::partition).toList();
    reader.assign(partitions);
    Map<TopicPartition, Long> oldest = reader.beginningOffsets(partitions);
    Map<TopicPartition, Long> newest = reader.endOffsets(partitions);
    // Retention may have removed the record, and a recreated topic may be shorter.
    ends.replaceAll((at, end) -> Math.min(end, requireNonNull(newest.get(at.partition))));
    ends.forEach(
        (at, end) ->
            reader.seek(
                at.partition,
                Math.max(requireNonNull(oldest.get(at.partition)), Math.min(end, at.offset))));
    long deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
    while (!ends.isEmpty()) {
      ConsumerRecords<byte[], byte[]> records = reader.poll(Duration.ofMillis(20));
      for (Position at : List.copyOf(ends.keySet())) {
        Optional<ConsumerRecord<byte[], byte[]>> first =
            records.records(at.partition).stream().findFirst();
        if (first.isPresent() || reader.position(at.partition) >= requireNonNull(ends.get(at))) {
          first
              .filter(record -> record.timestamp() > 0)
              .ifPresent(record -> known.put(at, timesOf(record)));
          reader.pause(List.of(at.partition));
          ends.remove(at);
          deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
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
