package io.lakehop.kafka.topic;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.client.KafkaErrors;
import io.lakehop.model.config.StartPoint;
import io.lakehop.model.config.StreamSource;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.SourceSample;
import io.lakehop.model.state.TableState;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;

/**
 * The offset range of a topic's committed records at one moment.
 *
 * @param oldest per partition, the first offset that retention has left
 * @param partitions what each offset is of, if the range is of a pattern's topics
 */
public record TopicRange(
    String topic,
    String id,
    List<Long> oldest,
    List<Long> ends,
    List<StreamSource.Partition> partitions) {
  public TopicRange(String topic, String id, List<Long> oldest, List<Long> ends) {
    this(topic, id, oldest, ends, List.of());
  }

  /** Empty if there is no such topic. */
  public static Optional<TopicRange> of(KafkaClients clients, Admin admin, String topic) {
    return clients.describe(admin, topic).map(found -> of(clients, admin, found));
  }

  /**
   * Looks a topic up for a job, which must not wait for one topic while others could go on.
   *
   * @throws TableProblem if Kafka denies the topic, or has no leader for one of its partitions
   */
  public static Optional<TopicRange> ifServed(KafkaClients clients, Admin admin, String topic) {
    try {
      Optional<TopicDescription> found = clients.describe(admin, topic);
      if (found.stream()
          .flatMap(each -> each.partitions().stream())
          .anyMatch(partition -> partition.leader() == null)) {
        throw new TableProblem(
            ProblemCode.KAFKA_AWAY,
            "A partition of topic "
                + topic
                + " has no leader. Bring its brokers back; it then goes on by itself.");
      }
      return found.map(each -> of(clients, admin, each));
    } catch (LakehopException e) {
      throw new TableProblem(KafkaErrors.ofTopic(e).orElseThrow(() -> e));
    }
  }

  private static TopicRange of(KafkaClients clients, Admin admin, TopicDescription found) {
    int partitions = found.partitions().size();
    return new TopicRange(
        found.name(),
        found.topicId().toString(),
        list(clients, admin, found.name(), partitions, OffsetSpec.earliest()),
        list(clients, admin, found.name(), partitions, OffsetSpec.latest()));
  }

  /** The same range of only the first so many partitions. */
  public TopicRange first(int count) {
    return new TopicRange(
        topic,
        id,
        oldest.subList(0, count),
        ends.subList(0, count),
        partitions.stream().limit(count).toList());
  }

  /** Empty if the feed's topic was deleted or recreated. */
  public static Optional<TopicRange> of(KafkaClients clients, Admin admin, Feed feed) {
    return of(clients, admin, feed.topic()).filter(range -> range.id.equals(feed.topicId()));
  }

  /** A stream's sample, given that the ends were listed at or after that epoch millisecond. */
  public SourceSample sample(long askedAt) {
    return new SourceSample(ends, askedAt, askedAt, TableState.Phase.LIVE, true, true);
  }

  private static List<Long> list(
      KafkaClients clients, Admin admin, String topic, int partitions, OffsetSpec spec) {
    return clients.offsets(admin, topic, partitions, spec, IsolationLevel.READ_COMMITTED);
  }

  /**
   * The offsets that a start point stands for.
   *
   * @param unnamed the offsets of partitions that the start point leaves out; empty if it must name
   *     all
   * @throws TableProblem if the topic does not reach there
   */
  public List<Long> resolve(
      KafkaClients clients, Admin admin, StartPoint start, List<Long> unnamed) {
    if (start instanceof StartPoint.Time time) {
      if (time.time().isAfter(Instant.now())) {
        throw badStart(
            "The start, %s, lies in the future. A time with no offset is in UTC. Give an earlier one, or latest."
                .formatted(time));
      }
      OffsetSpec spec = OffsetSpec.forTimestamp(time.time().toEpochMilli());
      return atTime(
          partitions.isEmpty()
              ? list(clients, admin, topic, ends.size(), spec)
              : partitions.stream()
                  .map(
                      each ->
                          each.isGone()
                              ? 0
                              : list(clients, admin, each.topic(), each.number() + 1, spec)
                                  .get(each.number()))
                  .toList(),
          time);
    }
    if (start instanceof StartPoint.At at) {
      return named(at.offsets(), unnamed);
    }
    return start instanceof StartPoint.Latest ? ends : oldest;
  }

  private List<Long> atTime(List<Long> found, StartPoint.Time time) {
    List<Long> offsets = new ArrayList<>();
    for (int partition = 0; partition < ends.size(); partition++) {
      long offset = found.get(partition) < 0 ? ends.get(partition) : found.get(partition);
      if (offset > 0 && offset == oldest.get(partition)) {
        throw badStart(
            "Kafka has removed the records below offset %d of topic %s, partition %d, and has none left from before %s, so some since then may be gone. Start at earliest, or at offsets."
                .formatted(offset, topic, partition, time));
      }
      offsets.add(offset);
    }
    return List.copyOf(offsets);
  }

  private List<Long> named(Map<Integer, Long> named, List<Long> unnamed) {
    if (named.keySet().stream().anyMatch(partition -> partition >= ends.size())
        || (unnamed.isEmpty() && named.size() < ends.size())) {
      throw badStart(
          "Topic %s has the partitions 0 to %d. Give an offset for each, from %s up to %s."
              .formatted(topic, ends.size() - 1, Offsets.format(oldest), Offsets.format(ends)));
    }
    named.forEach(
        (partition, offset) -> {
          if (offset < oldest.get(partition)) {
            throw badStart(
                "Kafka no longer has offset %d of topic %s, partition %d. The oldest that it has are %s."
                    .formatted(offset, topic, partition, Offsets.format(oldest)));
          }
          if (offset > ends.get(partition)) {
            throw badStart(
                "Offset %d lies past the end of topic %s, partition %d. Its partitions end at %s."
                    .formatted(offset, topic, partition, Offsets.format(ends)));
          }
        });
    return IntStream.range(0, ends.size())
        .mapToObj(partition -> named.getOrDefault(partition, Offsets.of(unnamed, partition)))
        .toList();
  }

  private static TableProblem badStart(String message) {
    return new TableProblem(ProblemCode.BAD_START, message);
  }
}
