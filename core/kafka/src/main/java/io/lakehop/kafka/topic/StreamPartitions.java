package io.lakehop.kafka.topic;

import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamSource;
import java.util.function.IntFunction;
import org.apache.kafka.common.TopicPartition;

/** Tells which partition each of a table's offsets is of. */
public final class StreamPartitions {
  private StreamPartitions() {}

  public static IntFunction<TopicPartition> of(String topic) {
    return number -> new TopicPartition(topic, number);
  }

  /** A pattern's offsets count on through the partitions of all its topics. */
  public static IntFunction<TopicPartition> of(StreamConfig stream) {
    StreamSource source = stream.source();
    if (!stream.isPattern() || source == null) {
      return of(stream.topic());
    }
    return number ->
        new TopicPartition(
            source.partitions().get(number).topic(), source.partitions().get(number).number());
  }

  /** Whether the partition's topic was deleted, so that there is nothing to read. */
  public static boolean isGone(StreamConfig stream, int number) {
    StreamSource source = stream.source();
    return stream.isPattern() && source != null && source.partitions().get(number).isGone();
  }
}
