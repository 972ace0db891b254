package io.lakehop.acceptance;

import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.consumer.ConsumerInterceptor;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * Keeps the row indexes of a hop 1 in this process from being built, as a very large topic would.
 */
public final class TopicGate
    implements ConsumerInterceptor<byte[], byte[]>, ProducerInterceptor<byte[], byte[]> {
  private static final Map<String, Instant> CLOSED_UNTIL = new ConcurrentHashMap<>();

  /** Returns the config without the gate, which only this process can load. */
  static String install(Mirror mirror) {
    String plain = mirror.config();
    mirror.replace(
        "  topics: {partitions",
        "  properties: {interceptor.classes: "
            + TopicGate.class.getName()
            + "}\n  topics: {partitions");
    return plain;
  }

  static void close(String pipeline, Duration time) {
    CLOSED_UNTIL.put(pipeline, Instant.now().plus(time));
  }

  @Override
  public ConsumerRecords<byte[], byte[]> onConsume(ConsumerRecords<byte[], byte[]> records) {
    Thread thread = Thread.currentThread();
    String pipeline = thread.getName().replaceFirst("^index (\\w+)\\..*", "$1");
    while (Instant.now().isBefore(CLOSED_UNTIL.getOrDefault(pipeline, Instant.MIN))
        && !thread.isInterrupted()) {
      LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
    }
    return records;
  }

  @Override
  public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
    return record;
  }

  @Override
  public void onAcknowledgement(RecordMetadata written, Exception failure) {}

  @Override
  public void onCommit(Map<TopicPartition, OffsetAndMetadata> offsets) {}

  @Override
  public void configure(Map<String, ?> settings) {}

  @Override
  public void close() {}
}
