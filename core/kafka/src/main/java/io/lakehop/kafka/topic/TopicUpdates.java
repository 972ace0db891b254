package io.lakehop.kafka.topic;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.DescribeConfigsOptions;
import org.apache.kafka.clients.admin.DescribeConfigsResult;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Changes tables' topics if kafka.topics.create is on and Kafka permits, and else leaves them. */
public final class TopicUpdates implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicUpdates.class);
  private static final int MAX_TRIES = 50;
  private static final int TIMEOUT_MILLIS = 5_000;
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final KafkaConfig config;
  private final KafkaClients clients;
  private final Admin admin;

  public TopicUpdates(Config pipeline) {
    this.config = pipeline.requireKafka();
    this.clients = new KafkaClients(pipeline);
    this.admin = clients.admin();
  }

  /** Gives a topic the cleanup and retention settings of another mode. */
  public void convert(String topic, Mode mode) {
    Map<String, String> settings = TopicSettings.table(config, mode).wanted(1);
    settings.keySet().removeIf(key -> !TopicSettings.dependsOnMode(key));
    ifAllowed(topic, () -> set(topic, settings));
  }

  /**
   * The partitions that have had records, but none since the given time. It leaves out those of
   * deleted topics, and those for which Kafka does not answer in time.
   */
  public Set<TopicPartition> idleSince(Collection<Feed> feeds, Instant time) {
    Map<TopicPartition, OffsetSpec> asked = new HashMap<>();
    for (Feed feed : existing(feeds)) {
      KafkaClients.partitionsOf(feed.topic(), feed.endOffsets().size()).stream()
          .filter(partition -> feed.endOffsets().get(partition.partition()) > 0)
          .forEach(partition -> asked.put(partition, OffsetSpec.forTimestamp(time.toEpochMilli())));
    }
    ListOffsetsResult first =
        admin.listOffsets(asked, new ListOffsetsOptions().timeoutMs(TIMEOUT_MILLIS));
    return asked.keySet().stream()
        .filter(
            partition ->
                answer(first.partitionResult(partition))
                    .filter(found -> found.offset() < 0)
                    .isPresent())
        .collect(Collectors.toSet());
  }

  private List<Feed> existing(Collection<Feed> feeds) {
    Map<String, KafkaFuture<TopicDescription>> topics =
        admin
            .describeTopics(
                feeds.stream().map(Feed::topic).collect(Collectors.toSet()),
                new DescribeTopicsOptions().timeoutMs(TIMEOUT_MILLIS))
            .topicNameValues();
    return feeds.stream()
        .filter(
            feed ->
                answer(requireNonNull(topics.get(feed.topic())))
                    .filter(topic -> topic.topicId().toString().equals(feed.topicId()))
                    .isPresent())
        .toList();
  }

  /** Empty on a failure, so that one topic does not hold up the others. */
  private <T> Optional<T> answer(Future<T> future) {
    try {
      return Optional.of(clients.get(future));
    } catch (LakehopException e) {
      LOG.info("Kafka did not answer for a topic: {}", Causes.summary(e));
      return Optional.empty();
    }
  }

  /**
   * Sets a maximum compaction lag on those of the mirrors' topics that have none, and returns the
   * topics that Kafka answered for.
   */
  public List<String> boundCompactionLag(List<String> topics) {
    TopicSettings mirror = TopicSettings.table(config, Mode.MIRROR);
    List<ConfigResource> resources = topics.stream().map(KafkaClients::resource).toList();
    DescribeConfigsResult described =
        admin.describeConfigs(resources, new DescribeConfigsOptions().timeoutMs(TIMEOUT_MILLIS));
    List<String> answered = new ArrayList<>();
    for (var result : described.values().entrySet()) {
      String topic = result.getKey().name();
      Map<String, String> bound =
          answer(result.getValue())
              .map(KafkaClients::byName)
              .map(mirror::compactionBound)
              .orElse(null);
      if (bound != null) {
        answered.add(topic);
        if (!bound.isEmpty()) {
          ifAllowed(topic, () -> set(topic, bound));
        }
      }
    }
    return answered;
  }

  /** Deletes a mirror's first records, for which the cleanup policy briefly needs delete. */
  public void deleteBelow(String topic, List<Long> offsets) {
    Map<TopicPartition, RecordsToDelete> below = new HashMap<>();
    for (int partition = 0; partition < offsets.size(); partition++) {
      below.put(
          new TopicPartition(topic, partition),
          RecordsToDelete.beforeOffset(offsets.get(partition)));
    }
    ifAllowed(
        topic,
        () -> {
          set(topic, TopicSettings.REMOVABLE);
          try {
            delete(below);
          } finally {
            set(topic, Map.of(TopicSettings.POLICY, "compact"));
          }
        });
  }

  /** Retries, because a partition's leader may not know of the new policy yet. */
  private void delete(Map<TopicPartition, RecordsToDelete> below) {
    for (int tries = 1; ; tries++) {
      try {
        clients.get(admin.deleteRecords(below).all());
        return;
      } catch (LakehopException e) {
        if (!(Causes.root(e) instanceof PolicyViolationException) || tries == MAX_TRIES) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }

  /** Alters settings, and waits for a new policy, which brokers see after the controller. */
  private void set(String topic, Map<String, String> settings) {
    List<AlterConfigOp> changes =
        settings.entrySet().stream()
            .map(setting -> new ConfigEntry(setting.getKey(), setting.getValue()))
            .map(entry -> new AlterConfigOp(entry, AlterConfigOp.OpType.SET))
            .toList();
    clients.get(admin.incrementalAlterConfigs(Map.of(KafkaClients.resource(topic), changes)).all());
    String policy = settings.get(TopicSettings.POLICY);
    for (int tries = 0;
        policy != null
            && tries < MAX_TRIES
            && !clients.settings(admin, topic).apply(TopicSettings.POLICY).equals(policy);
        tries++) {
      LockSupport.parkNanos(PAUSE.toNanos());
    }
  }

  private void ifAllowed(String topic, Runnable change) {
    try {
      if (config.createTopics()) {
        change.run();
      }
    } catch (LakehopException e) {
      Throwable cause = Causes.root(e);
      if (!(cause instanceof AuthorizationException
          || cause instanceof PolicyViolationException
          || cause instanceof InvalidConfigurationException
          || cause instanceof UnknownTopicOrPartitionException)) {
        throw e;
      }
      LOG.warn("Kafka does not let us change topic {}: {}", topic, cause.getMessage());
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
