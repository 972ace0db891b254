package io.lakehop.load.events;

import io.lakehop.load.run.Latency;
import io.lakehop.load.run.WorkerThreads;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.LongFunction;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/**
 * Sends every n-th of a plan's events from one thread, and counts Kafka's acknowledgements.
 *
 * <p>Records go to the partitions in turn, unless the user set a partitioner: Kafka's default stays
 * on one partition for a whole batch, and would leave the others empty in a small or slow run.
 * Records have no timestamp of their own, so they get the send time.
 */
final class TopicWriter implements WorkerThreads.Worker, AutoCloseable {
  private static final Duration WAIT_AFTER_FAILURE = Duration.ofSeconds(2);

  private final EventTopic topic;
  private final int partitions;
  private final boolean roundRobin;
  private final Duration deliveryTimeout;
  private final Producer<byte[], byte[]> producer;
  private final LongFunction<byte[]> events;
  private final int stride;
  private final Latency.Recorder latency;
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
  private long next;

  TopicWriter(
      EventTopic topic,
      int partitions,
      ProducerTuning tuning,
      EventPlan plan,
      int thread,
      Latency.Recorder latency) {
    this.topic = topic;
    this.partitions = partitions;
    this.roundRobin = !tuning.choosesPartitions();
    this.deliveryTimeout = tuning.deliveryTimeout();
    this.events = plan.workload().source(plan.seed(), plan.times(), plan.count());
    this.stride = plan.threads();
    this.next = thread;
    this.latency = latency;
    this.producer = tuning.open(topic.clients());
  }

  /** The first record of each burst is timed. */
  @Override
  public long write(int rows, long dueAt) {
    send(
        (metadata, error) -> {
          onAnswer.onCompletion(metadata, error);
          latency.add(System.nanoTime() - dueAt);
        });
    // Each send to a broker that is away can block for seconds before it fails.
    for (int i = 1; i < rows && canGoOn(); i++) {
      send(onAnswer);
    }
    return rows;
  }

  @SuppressWarnings("FutureReturnValueIgnored")
  private void send(Callback callback) {
    Integer partition = roundRobin ? (int) (next % partitions) : null;
    try {
      producer.send(
          new ProducerRecord<>(topic.name(), partition, null, events.apply(next)), callback);
    } catch (KafkaException e) {
      failure.compareAndSet(null, e);
    }
    next += stride;
  }

  long acknowledged() {
    return acknowledged.get();
  }

  @Override
  public boolean canGoOn() {
    return failure.get() == null;
  }

  /** Waits for the last acknowledgements. */
  void finish() {
    producer.close(canGoOn() ? deliveryTimeout.plus(WAIT_AFTER_FAILURE) : WAIT_AFTER_FAILURE);
  }

  /** Throws unless every record was acknowledged. */
  void checkAnswers(long writtenByAll) {
    Exception first = failure.get();
    if (first != null) {
      throw LakehopException.setup(
          String.format(
              Locale.ROOT,
              "A send failed after %,d records were written. %s",
              writtenByAll,
              topic.explain(first).getMessage()),
          first);
    }
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
  }
}
