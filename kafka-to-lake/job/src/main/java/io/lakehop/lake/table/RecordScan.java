package io.lakehop.lake.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.client.KafkaErrors;
import io.lakehop.kafka.topic.StreamPartitions;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.order.MirrorChanges;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/**
 * Reads ranges of a stream's records, to look at them. Offsets that have expired are skipped. Not
 * thread-safe.
 */
public final class RecordScan implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final KafkaClients clients;
  private @Nullable KafkaConsumer<byte[], byte[]> consumer;

  /** Takes each record, and says whether it wants more of that partition. */
  public interface Handler {
    boolean take(int partition, TopicRecord record);
  }

  public RecordScan(KafkaClients clients) {
    this.clients = clients;
  }

  /** What a mirror reads back in. */
  public static MirrorChanges.Topic of(KafkaClients clients, StreamConfig stream) {
    return (from, to, handler) -> {
      try (RecordScan scan = new RecordScan(clients)) {
        scan.read(
            stream,
            from,
            to,
            (partition, record) -> {
              handler.take(partition, record);
              return true;
            });
      }
    };
  }

  /** Returns the offsets after the last records that were taken. */
  public List<Long> read(StreamConfig stream, List<Long> from, List<Long> to, Handler handler) {
    List<Long> reached = new ArrayList<>(Offsets.padded(from, to.size()));
    Map<TopicPartition, Integer> open = new HashMap<>();
    for (int number = 0; number < to.size(); number++) {
      if (reached.get(number) < to.get(number) && !StreamPartitions.isGone(stream, number)) {
        open.put(StreamPartitions.of(stream).apply(number), number);
      }
    }
    try {
      if (!open.isEmpty()) {
        read(open, reached, to, TopicRecord.needsEnvelope(stream), handler);
      }
      return List.copyOf(reached);
    } catch (KafkaException e) {
      throw KafkaErrors.ofTopic(e)
          .<RuntimeException>map(TableProblem::new)
          .orElseGet(() -> clients.explain(e));
    }
  }

  private void read(
      Map<TopicPartition, Integer> open,
      List<Long> reached,
      List<Long> to,
      boolean withEnvelope,
      Handler handler) {
    KafkaConsumer<byte[], byte[]> own = consumer == null ? clients.consumer() : consumer;
    consumer = own;
    own.assign(open.keySet());
    own.resume(open.keySet());
    own.beginningOffsets(open.keySet())
        .forEach(
            (partition, oldest) ->
                own.seek(
                    partition, Math.max(oldest, reached.get(requireNonNull(open.get(partition))))));
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!open.isEmpty()) {
      ConsumerRecords<byte[], byte[]> records = own.poll(Duration.ofMillis(20));
      deadline = records.isEmpty() ? deadline : System.nanoTime() + PATIENCE.toNanos();
      if (System.nanoTime() - deadline > 0) {
        throw new TableProblem(
            ProblemCode.KAFKA_AWAY,
            "Kafka sends no records of "
                + open.keySet().iterator().next()
                + ". Check that partition's broker; it then goes on by itself.");
      }
      for (Map.Entry<TopicPartition, Integer> each : Map.copyOf(open).entrySet()) {
        int number = each.getValue();
        boolean wantsMore = true;
        for (ConsumerRecord<byte[], byte[]> record : records.records(each.getKey())) {
          if (wantsMore && record.offset() < to.get(number)) {
            wantsMore = handler.take(number, TopicRecord.ofStream(record, withEnvelope));
            reached.set(number, record.offset() + 1);
          }
        }
        if (!wantsMore || own.position(each.getKey()) >= to.get(number)) {
          reached.set(number, wantsMore ? to.get(number) : reached.get(number));
          open.remove(each.getKey());
          own.pause(List.of(each.getKey()));
        }
      }
    }
  }

  @Override
  public void close() {
    if (consumer != null) {
      consumer.close(Duration.ZERO);
    }
  }
}
