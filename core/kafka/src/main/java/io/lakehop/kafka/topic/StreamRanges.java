package io.lakehop.kafka.topic;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamSource;
import io.lakehop.model.position.Offsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.kafka.clients.admin.Admin;

/**
 * The offset ranges of streams at one moment. Kafka is asked once for each topic, however many
 * tables share it.
 */
public final class StreamRanges {
  private final Function<String, Optional<TopicRange>> lookUp;
  private final Map<String, Optional<TopicRange>> known = new HashMap<>();

  private StreamRanges(Function<String, Optional<TopicRange>> lookUp) {
    this.lookUp = lookUp;
  }

  public static StreamRanges now(KafkaClients clients, Admin admin) {
    return new StreamRanges(topic -> TopicRange.of(clients, admin, topic));
  }

  /** For a job, which gets the problems that {@link TopicRange#ifServed} throws. */
  public static StreamRanges ifServed(KafkaClients clients, Admin admin) {
    return new StreamRanges(topic -> TopicRange.ifServed(clients, admin, topic));
  }

  public Optional<TopicRange> ofTopic(String topic) {
    return known.computeIfAbsent(topic, lookUp);
  }

  /** Empty if the stream's topic does not exist, or no topic of its pattern was found yet. */
  public Optional<TopicRange> of(StreamConfig stream) {
    StreamSource source = stream.source();
    if (!stream.isPattern()) {
      return ofTopic(stream.topic());
    }
    if (source == null) {
      return Optional.empty();
    }
    List<StreamSource.Partition> all = source.partitions();
    StreamSource.Partition first = all.get(0);
    boolean isOneTopic =
        all.stream().allMatch(each -> !each.isGone() && each.topicId().equals(first.topicId()));
    return Optional.of(
        new TopicRange(
            isOneTopic ? first.topic() : "/" + stream.topic() + "/",
            first.topicId(),
            offsets(all, TopicRange::oldest),
            offsets(all, TopicRange::ends),
            all));
  }

  /** A topic that is gone has no records left. */
  private List<Long> offsets(
      List<StreamSource.Partition> partitions, Function<TopicRange, List<Long>> which) {
    return partitions.stream()
        .map(
            each ->
                ofTopic(each.topic())
                    .filter(range -> range.id().equals(each.topicId()))
                    .map(range -> Offsets.of(which.apply(range), each.number()))
                    .orElse(0L))
        .toList();
  }
}
