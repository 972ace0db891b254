package io.lakehop.kafka.publish;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.state.ControlRecord;
import java.time.Duration;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Hop 1's open Kafka transaction. Rows and the control records that account for them commit
 * together, so after any crash the control topic says exactly what the table topics hold.
 */
public final class KafkaTransaction implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(KafkaTransaction.class);

  static final byte[] FILLER_KEY = {'{', '}'};

  private final KafkaClients clients;
  private final KafkaProducer<byte[], byte[]> producer;
  private boolean open;

  /** Fences any earlier copy of the job, and settles the transaction that it left open. */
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

  /** Whether anything was sent since the last commit. */
  public boolean isOpen() {
    return open;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A failed send fails the commit.
  void send(ProducerRecord<byte[], byte[]> record, @Nullable Callback callback) {
    if (!open) {
      producer.beginTransaction();
      open = true;
    }
    producer.send(record, callback);
  }

  /** Sends a record that is meant to be aborted. A compacted topic takes none without a key. */
  public void sendFiller(TopicPartition partition) {
    send(new ProducerRecord<>(partition.topic(), partition.partition(), FILLER_KEY, null), null);
  }

  public void send(ControlRecord record) {
    send(ControlCodec.encode(clients.controlTopic(), record), null);
  }

  /** Waits for Kafka's answers, after which every {@link TableProducer} knows its end offsets. */
  public void flush() {
    producer.flush();
  }

  public void commit() {
    producer.commitTransaction();
    open = false;
  }

  public void abort() {
    producer.abortTransaction();
    open = false;
  }

  /** Aborts what is open, so that readers of the topics need not wait for it to time out. */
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
