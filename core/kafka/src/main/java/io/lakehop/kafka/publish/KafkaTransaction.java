package io.lakehop.kafka.publish;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.state.ControlRecord;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.KafkaThread;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The open Kafka transaction of hop 1 or the load generator. Rows commit together with the control
 * records that account for them, so after any crash the control topic says exactly what the table
 * topics hold.
 *
 * <p>Several threads may send at once, but none while another commits or aborts.
 */
public final class KafkaTransaction implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaTransaction.class);

  private static final int LOOKUPS_AT_ONCE = 32;

  static final byte[] FILLER_KEY = {'{', '}'};

  private final KafkaClients clients;
  private final KafkaProducer<byte[], byte[]> producer;
  private volatile boolean open;

  /** Fences any earlier producer of the pipeline, and completes or aborts its transaction. */
  public KafkaTransaction(KafkaClients clients) {
    this.clients = clients;
    this.producer = clients.transactionalProducer();
    try {
      producer.initTransactions();
    } catch (KafkaException e) {
      producer.close(Duration.ZERO);
      throw e;
    }
  }

  /**
   * Finds the leaders of topics that exist, in the background. Each first record would else wait
   * for a request of its own.
   */
  public void lookUp(List<String> topics) {
    ExecutorService threads =
        Executors.newFixedThreadPool(
            LOOKUPS_AT_ONCE, work -> KafkaThread.daemon("lakehop-metadata", work));
    topics.forEach(
        topic ->
            threads.execute(
                () -> {
                  try {
                    producer.partitionsFor(topic);
                  } catch (KafkaException e) {
                    LOG.debug("The first record for {} will tell what is wrong", topic, e);
                  }
                }));
    threads.shutdown();
  }

  /** Whether anything was sent since the last commit. */
  public boolean isOpen() {
    return open;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  void send(ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
    if (!open) {
      begin();
    }
    producer.send(record, callback);
  }

  private synchronized void begin() {
    if (!open) {
      producer.beginTransaction();
      open = true;
    }
  }

  /** Sends a record to be aborted, which makes Kafka roll an idle partition's segment. */
  public void sendFiller(TopicPartition partition) {
    send(new ProducerRecord<>(partition.topic(), partition.partition(), FILLER_KEY, null), null);
  }

  public void send(ControlRecord record) {
    send(ControlCodec.encode(clients.controlTopic(), record), null);
  }

  public void delete(ControlRecord record) {
    send(ControlCodec.deletion(clients.controlTopic(), record), null);
  }

  /** Waits for all acknowledgements, so that every {@link TableProducer} knows its ends. */
  public void flush() {
    producer.flush();
  }

  /** Commits what was sent, if anything was. */
  public void commit() {
    if (open) {
      producer.commitTransaction();
      open = false;
    }
  }

  public void abort() {
    producer.abortTransaction();
    open = false;
  }

  /** Aborts the open transaction, so that readers need not wait for it to time out. */
  @Override
  public void close() {
    boolean interrupted = Thread.interrupted();
    try {
      producer.close(Duration.ofSeconds(3));
    } catch (KafkaException e) {
      LOG.warn("Could not abort the open transaction; the next start will", e);
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
