package io.lakehop.kafka.topic;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Tells a topic of some other program by its first record. */
final class ForeignRecords {
  private ForeignRecords() {}

  static boolean begin(Topics.Found topic, KafkaClients clients) {
    try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
      List<TopicPartition> all = KafkaClients.partitionsOf(topic.name(), topic.partitions());
      consumer.assign(all);
      consumer.seekToBeginning(all);
      Map<TopicPartition, Long> ends = consumer.endOffsets(all);
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        Iterator<ConsumerRecord<byte[], byte[]>> records =
            consumer.poll(Duration.ofMillis(100)).iterator();
        if (records.hasNext()) {
          return RowHeaders.schemaVersion(records.next().headers()) < 0;
        }
      }
    }
    return false;
  }
}
