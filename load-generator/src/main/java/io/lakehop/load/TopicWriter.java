package io.lakehop.load;

import io.lakehop.contract.error.LakehopException;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Sends values from one thread, and counts Kafka's answers, which come on another.
 *
 * <p>Records go to the partitions in turn, unless the user set up a partitioner: Kafka's own stays
 * on one for a whole batch, and would leave the others empty in a small or slow run. They are given
 * no timestamp, so they get the send time.
 */
final class TopicWriter implements AutoCloseable {
  private static final Duration WAIT_AFTER_FAILURE = Duration.ofSeconds(2);

  private final EventTopic topic;
  private final int partitions;
  private final boolean inTurn;
  private final Duration deliveryTimeout;
  private final Producer<byte[], byte[]> producer;
  private final AtomicLong acknowledged = new AtomicLong();
  private final AtomicReference<@Nullable Exception> failure = new AtomicReference<>();
  private final Callback onAnswer =
      (metadata, error) -> {
        if (error == null) {
          acknowledged.incrementAndGet();
        } else {
          failure.compareAndSet(null, error);
        }
      };
  private long sent;

  TopicWriter(EventTopic topic, ProducerTuning tuning) {
    this.topic = topic;
    this.partitions = topic.prepare();
    this.inTurn = !tuning.choosesPartitions();
    this.deliveryTimeout = tuning.deliveryTimeout();
    this.producer = tuning.open(topic.clients());
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  void send(byte[] value) {
    Integer partition = inTurn ? (int) (sent % partitions) : null;
    sent++;
    try {

      producer.send(new ProducerRecord<>(topic.name(), partition, null, value), onAnswer);
    } catch (KafkaException e) {
      failure.compareAndSet(null, e);
    }
  }

  String topic() {
    return topic.name();
  }

  int partitions() {
    return partitions;
  }

  long sent() {
    return sent;
  }

  long acknowledged() {
    return acknowledged.get();
  }

  boolean hasFailed() {
    return failure.get() != null;
  }

  /** Waits for the last answers, and throws unless every record was acknowledged. */
  void finish() {
    producer.close(hasFailed() ? WAIT_AFTER_FAILURE : deliveryTimeout.plus(WAIT_AFTER_FAILURE));
    Exception first = failure.get();
    if (first != null) {
      throw LakehopException.setup(
          String.format(
              Locale.ROOT,
              "A send failed after %,d records were written. %s",
              acknowledged(),
              topic.explain(first).getMessage()),
          first);
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
