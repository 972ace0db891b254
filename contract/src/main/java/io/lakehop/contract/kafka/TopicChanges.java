package io.lakehop.contract.kafka;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.KafkaConfig;
import io.lakehop.contract.error.Causes;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.wire.Mode;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.PolicyViolationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Changes a table's topic, if Lakehop manages topics and Kafka lets it. If not, it leaves the topic
 * alone.
 */
public final class TopicChanges implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TopicChanges.class);
  private static final int MOST_TRIES = 50;
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final KafkaConfig config;
  private final KafkaClients clients;
  private final Admin admin;

  public TopicChanges(Config pipeline) {
    this.config = pipeline.requireKafka();
    this.clients = new KafkaClients(pipeline);
    this.admin = clients.admin();
  }

  /** Gives it the settings of another mode. */
  public void convert(String topic, Mode mode) {
    Map<String, String> settings = TopicSettings.table(config, mode).wanted(1);
    settings.keySet().removeIf(key -> !TopicSettings.dependsOnMode(key));
    ifAllowed(topic, () -> set(topic, settings));
  }

  /**
   * Removes a mirror's first records. Kafka does that only under a policy that has {@code delete}
   * in it.
   */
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

  /** The broker that leads a partition may not have heard of the policy yet. */
  private void delete(Map<TopicPartition, RecordsToDelete> below) {
    for (int tries = 1; ; tries++) {
      try {
        clients.get(admin.deleteRecords(below).all());
        return;
      } catch (LakehopException e) {
        if (!(Causes.root(e) instanceof PolicyViolationException) || tries == MOST_TRIES) {
          throw e;
        }
        LockSupport.parkNanos(PAUSE.toNanos());
      }
    }
  }

  /** Brokers hear of it a moment after the controller has answered. */
  private void set(String topic, Map<String, String> settings) {
    List<AlterConfigOp> changes =
        settings.entrySet().stream()
            .map(
                setting ->
                    new AlterConfigOp(
                        new ConfigEntry(setting.getKey(), setting.getValue()),
                        AlterConfigOp.OpType.SET))
            .toList();
    clients.get(
        admin
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, topic), changes))
            .all());
    String policy = settings.get(TopicSettings.POLICY);
    for (int tries = 0;
        tries < MOST_TRIES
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
