package io.lakehop.contract.kafka;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.KafkaConfig;
import io.lakehop.contract.error.Causes;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.RowHeaders;
import java.time.Duration;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;

/** Finds, checks and creates a pipeline's topics. */
public final class Topics implements AutoCloseable {
  private static final String WEEK = Long.toString(Duration.ofDays(7).toMillis());
  private static final String MAX_BYTES = "max.message.bytes";

  /** Room for a record's headers, its batch's, and what compression can add. */
  private static final int RECORD_OVERHEAD = 1024;

  private final KafkaClients clients;
  private final KafkaConfig config;
  private final int brokers;
  private final Admin admin;

  /** A topic that exists and is fit to use. */
  public record Found(String name, String id, int partitions, int maxRowBytes) {}

  public Topics(Config config) {
    this.clients = new KafkaClients(config);
    this.config = config.requireKafka();
    this.brokers = clients.countBrokers();
    this.admin = clients.admin();
  }

  public int brokers() {
    return brokers;
  }

  /** Throws if the control topic is unfit, or is missing and may not be created. */
  public void checkControl() {
    try {
      check(clients.controlTopic(), Mode.MIRROR);
    } catch (TableProblem problem) {
      throw LakehopException.setup(problem.text());
    }
  }

  /**
   * Checks a topic without creating it.
   *
   * @throws TableProblem if it is unfit, or is missing and may not be created
   */
  public void check(String name, Mode mode) {
    if (find(name, mode).isEmpty()) {
      checkMayCreate(name, mode);
    }
  }

  private static String policyFor(Mode mode) {
    return mode == Mode.MIRROR ? "compact" : "delete";
  }

  private void checkMayCreate(String name, Mode mode) {
    if (!config.createTopics()) {
      throw new TableProblem(
          "Topic %s does not exist, and kafka.topics.create is false. Create it with cleanup.policy=%s and restart."
              .formatted(name, policyFor(mode)));
    }
    if (Objects.requireNonNullElse(config.replicationFactor(), 1) > brokers) {
      throw new TableProblem(
          "kafka.topics.replication-factor is more than the "
              + brokers
              + " that Kafka has brokers for. Lower it.");
    }
  }

  public void ensureControl() {
    String name = clients.controlTopic();
    try {
      if (find(name, Mode.MIRROR).isEmpty()) {
        create(
            name,
            Mode.MIRROR,
            1,
            Map.of("segment.ms", "600000", "min.cleanable.dirty.ratio", "0.1"));
      }
    } catch (TableProblem problem) {
      throw LakehopException.setup(problem.text());
    }
  }

  /**
   * Looks a topic up.
   *
   * @throws TableProblem if its settings would lose records
   */
  public Optional<Found> find(String name, Mode mode) {
    return clients
        .describe(admin, name)
        .map(
            topic -> {
              UnaryOperator<String> settings = clients.settings(admin, name);
              String policy = settings.apply("cleanup.policy");
              if (!policy.equals(policyFor(mode))) {
                throw new TableProblem(
                    "Topic %s has cleanup.policy=%s, so Kafka would delete records that are still needed. Set it to %s and restart."
                        .formatted(name, policy, policyFor(mode)));
              }
              return found(
                  name,
                  topic.topicId().toString(),
                  topic.partitions().size(),
                  settings.apply(MAX_BYTES));
            });
  }

  /** Creates a table's topic, whose tombstones and history outlast a week without hop 2. */
  public Found create(String name, Mode mode) {
    Map<String, String> settings =
        new HashMap<>(
            mode == Mode.MIRROR
                ? Map.of("min.compaction.lag.ms", WEEK, "delete.retention.ms", WEEK)
                : Map.of("retention.ms", WEEK, "retention.bytes", "-1"));
    settings.putAll(config.topicProperties().reveal());
    return create(name, mode, config.partitions(), settings);
  }

  private Found create(String name, Mode mode, int partitions, Map<String, String> settings) {
    checkMayCreate(name, mode);
    Map<String, String> all = new HashMap<>(settings);
    all.put("cleanup.policy", policyFor(mode));
    String maxBytes =
        config
            .topicProperties()
            .reveal()
            .getOrDefault(MAX_BYTES, Integer.toString(KafkaClients.MAX_RECORD_BYTES));
    all.put(MAX_BYTES, maxBytes);
    int replicas = Objects.requireNonNullElse(config.replicationFactor(), Math.min(3, brokers));
    CreateTopicsResult result =
        admin.createTopics(List.of(new NewTopic(name, partitions, (short) replicas).configs(all)));
    try {
      return found(name, clients.get(result.topicId(name)).toString(), partitions, maxBytes);
    } catch (LakehopException e) {
      // Both hops may create the control topic at once.
      if (Causes.root(e) instanceof TopicExistsException) {
        return find(name, mode).orElseThrow(() -> e);
      }
      if (Causes.root(e) instanceof ApiException refusal
          && !(refusal instanceof RetriableException)) {
        throw new TableProblem(
            "Kafka refuses to create topic %s (%s). Mend kafka.topics in the config, or create the topic with cleanup.policy=%s, and restart."
                .formatted(name, refusal.getMessage(), policyFor(mode)));
      }
      throw e;
    }
  }

  private Found found(String name, String id, int partitions, String maxMessageBytes) {
    long limit = Math.min(KafkaClients.MAX_RECORD_BYTES, Long.parseLong(maxMessageBytes.strip()));
    String ownLimit = config.properties().reveal().get("max.request.size");
    if (ownLimit != null) {
      limit = Math.min(limit, Long.parseLong(ownLimit.strip()));
    }
    return new Found(name, id, partitions, (int) (limit - limit / 1024 - RECORD_OVERHEAD));
  }

  public List<Long> endOffsets(String topic, int partitions) {
    return clients.endOffsets(admin, topic, partitions);
  }

  /**
   * Makes sure that a topic which we have no record of is not someone else's.
   *
   * @throws TableProblem if it starts with records that Lakehop did not write
   */
  public void checkOurs(Found topic) {
    try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
      List<TopicPartition> all = KafkaClients.partitionsOf(topic.name, topic.partitions);
      consumer.assign(all);
      consumer.seekToBeginning(all);
      Map<TopicPartition, Long> ends = consumer.endOffsets(all);
      while (ends.entrySet().stream()
          .anyMatch(end -> consumer.position(end.getKey()) < end.getValue())) {
        Iterator<ConsumerRecord<byte[], byte[]>> records =
            consumer.poll(Duration.ofMillis(100)).iterator();
        if (records.hasNext()) {
          if (RowHeaders.schemaVersion(records.next().headers()) >= 0) {
            return;
          }
          throw new TableProblem(
              "Topic %s already holds records that Lakehop did not write. Give the pipeline another name, or delete the topic, and restart."
                  .formatted(topic.name));
        }
      }
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
