package io.lakehop.cdc.sweep;

import io.lakehop.kafka.protocol.RowHeaders;
import java.time.Duration;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** Finds the oldest schema version at the start of a table's topic. */
public final class OldestRecords {
  private OldestRecords() {}

  /**
   * The earliest schema version among the records below these offsets, which must be committed. A
   * partition's versions only rise, so its first record tells.
   */
  public static OptionalInt version(
      KafkaConsumer<byte[], byte[]> consumer,
      String topic,
      List<Long> below,
      Runnable whileWaiting) {
    return IntStream.range(0, below.size())
        .flatMap(
            partition ->
                first(
                    consumer,
                    new TopicPartition(topic, partition),
                    below.get(partition),
                    whileWaiting)
                    .stream())
        .min();
  }

  private static OptionalInt first(
      KafkaConsumer<byte[], byte[]> consumer,
      TopicPartition source,
      long below,
      Runnable whileWaiting) {
    consumer.assign(List.of(source));
    consumer.seekToBeginning(List.of(source));
    while (consumer.position(source) < below) {
      whileWaiting.run();
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
        int version = RowHeaders.schemaVersion(record.headers());
        if (version > RowHeaders.EARLIER_GENERATION && record.offset() < below) {
          return OptionalInt.of(version);
        }
      }
    }
    return OptionalInt.empty();
  }
}
