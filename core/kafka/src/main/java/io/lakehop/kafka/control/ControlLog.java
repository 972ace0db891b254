package io.lakehop.kafka.control;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Heartbeat;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndTimestamp;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads the control topic into a {@link ControlState}. A topic that does not exist yet reads as
 * empty. It is not thread-safe.
 */
public final class ControlLog extends ControlState implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ControlLog.class);
  private static final Duration READ_TIMEOUT = Duration.ofSeconds(60);

  private final KafkaClients clients;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final TopicPartition partition;
  private final long since;
  private final Scope scope;
  private final Map<TopicPartition, ServerState> assigned = new HashMap<>();

  /** Which topics are read, and whose tables the first of them has. */
  private record Scope(@Nullable String server, boolean withServers) {}

  /** The time of the last heartbeat of each copy of hop 1, by when that copy was submitted. */
  private final TreeMap<Long, Long> lastBeats = new TreeMap<>();

  /** Reads the pipeline's control topic, and those of its servers. */
  public ControlLog(KafkaClients clients) {
    this(clients, clients.controlTopic(), 0, new Scope(null, true));
  }

  private ControlLog(KafkaClients clients, String topic, long since, Scope scope) {
    this.clients = clients;
    this.consumer = clients.consumer();
    this.partition = new TopicPartition(topic, 0);
    this.since = since;
    this.scope = scope;
  }

  /** Reads only one control topic, as the hop 1 that writes it sees it. */
  public static ControlLog ofOneServer(KafkaClients clients) {
    return new ControlLog(clients, clients.controlTopic(), 0, new Scope(null, false));
  }

  /** Reads a server's cuts topic from an epoch millisecond on, or from its start if that is 0. */
  static ControlLog ofCuts(KafkaClients clients, @Nullable String server, long since) {
    return new ControlLog(clients, clients.on(server).cutsTopic(), since, new Scope(server, false));
  }

  @Override
  public boolean isActive(@Nullable String server) {
    return !scope.withServers || super.isActive(server);
  }

  /** Opens the log and reads it. Fails within seconds if Kafka is unreachable. */
  public static ControlLog read(KafkaClients clients) {
    clients.countBrokers();
    ControlLog log = new ControlLog(clients);
    try {
      return log.refresh();
    } catch (RuntimeException e) {
      log.close();
      throw e;
    }
  }

  /** Reads up to the topic's last committed record. */
  public ControlLog refresh() {
    try {
      if (consumer.assignment().isEmpty()) {
        if (consumer.partitionsFor(partition.topic()).isEmpty()) {
          return this;
        }
        assign();
      }
      do {
        readTo(consumer.endOffsets(assigned.keySet()));
      } while (assignServers());
      return this;
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
  }

  private void readTo(Map<TopicPartition, Long> ends) {
    long deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
    while (ends.entrySet().stream()
        .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
      if (poll(Duration.ofMillis(20))) {
        deadline = System.nanoTime() + READ_TIMEOUT.toNanos();
      } else if (System.nanoTime() > deadline) {
        throw clients.explain(new IOException("no records from " + partition.topic()));
      }
    }
  }

  /** Adds the topics of the servers that are new, and says whether there was one. */
  private boolean assignServers() {
    Map<TopicPartition, ServerState> added = new HashMap<>();
    roster()
        .all()
        .filter(any -> scope.withServers)
        .forEach(
            name ->
                added.put(new TopicPartition(clients.on(name).controlTopic(), 0), server(name)));
    added
        .keySet()
        .removeIf(
            each -> assigned.containsKey(each) || consumer.partitionsFor(each.topic()).isEmpty());
    if (!added.isEmpty()) {
      assigned.putAll(added);
      consumer.assign(assigned.keySet());
      consumer.seekToBeginning(added.keySet());
    }
    return !added.isEmpty();
  }

  /** Like {@link #refresh}, for a topic that exists but that some broker may not know of yet. */
  public void awaitTopic() {
    assign();
    refresh();
  }

  /** Reads what has arrived, without waiting for more or for an unreachable broker. */
  public void follow() {
    try {
      if (!consumer.assignment().isEmpty()) {
        poll(Duration.ZERO);
        assignServers();
      } else if (!consumer.partitionsFor(partition.topic(), Duration.ofSeconds(1)).isEmpty()) {
        assign();
      }
    } catch (TimeoutException e) {
      LOG.debug("Kafka is away", e);
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
  }

  private void assign() {
    assigned.put(partition, server(scope.server));
    consumer.assign(assigned.keySet());
    if (since == 0) {
      consumer.seekToBeginning(List.of(partition));
      return;
    }
    OffsetAndTimestamp first = consumer.offsetsForTimes(Map.of(partition, since)).get(partition);
    if (first == null) {
      consumer.seekToEnd(List.of(partition));
    } else {
      consumer.seek(partition, first.offset());
    }
  }

  private boolean poll(Duration wait) {
    ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
    for (TopicPartition source : records.partitions()) {
      ServerState server = requireNonNull(assigned.get(source));
      (server.hasCutListener()
              ? records.records(source)
              : ControlCodec.withoutSuperseded(records.records(source)))
          .forEach(record -> accept(server, record));
    }
    return !records.isEmpty();
  }

  private void accept(ServerState server, ConsumerRecord<byte[], byte[]> record) {
    if (record.value() == null) {
      ControlCodec.endedRemoval(record.key())
          .ifPresent(table -> endRemoval(table.on(server.name())));
      return;
    }
    ControlRecord decoded =
        ControlCodec.decode(record.topic(), record.value(), server.name()).orElse(null);
    if (decoded != null) {
      accept(server, decoded, Instant.ofEpochMilli(record.timestamp()));
    }
    if (decoded instanceof Heartbeat beat) {
      lastBeats.put(beat.submittedAt(), record.timestamp());
    }
  }

  /**
   * Whether a copy of hop 1 that was submitted after the given time is running. This waits for that
   * copy's next heartbeat, so the machines' clocks need not agree.
   */
  public boolean hasCaptureAfter(long submittedAt) {
    Map<Long, Long> later = lastBeats.tailMap(submittedAt, false);
    Map<Long, Long> before = Map.copyOf(later);
    long deadline = System.nanoTime() + HeartbeatSender.SILENCE.toNanos() / 2;
    try {
      while (!later.isEmpty() && later.equals(before) && System.nanoTime() < deadline) {
        poll(Duration.ofMillis(100));
      }
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    return !later.equals(before);
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }
}
