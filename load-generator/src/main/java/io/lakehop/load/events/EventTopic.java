package io.lakehop.load.events;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.client.KafkaErrors;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;

/** The topic that a run of events writes to. An existing topic is used as it is. */
public record EventTopic(String name, KafkaConfig kafka) {
  KafkaClients clients() {
    return new KafkaClients(kafka, "load");
  }

  /** Makes the topic ready for records, and returns how many partitions it has. */
  int prepare() {
    KafkaClients clients = clients();
    int brokers = clients.countBrokers();
    try (Admin admin = clients.admin()) {
      int partitions =
          clients
              .describe(admin, name)
              .map(found -> found.partitions().size())
              .orElseGet(() -> create(clients, admin, brokers));
      // Asking for offsets waits for the partitions' leaders. A leader that came up between the
      // producer's first two batches would take the second, then refuse the first as out of order.
      clients.endOffsets(admin, name, partitions);
      return partitions;
    } catch (LakehopException e) {
      throw explain(e);
    }
  }

  LakehopException explain(Throwable failure) {
    Throwable root = Causes.root(failure);
    if (root instanceof ApiException
        && !(root instanceof RetriableException || root instanceof AuthenticationException)) {
      return LakehopException.setup(
          "Kafka at %s refuses to create or write to topic %s (%s). Check the topic's settings, the producer's and your rights, or choose another --topic."
              .formatted(kafka.bootstrapServers(), name, Causes.summary(failure)),
          failure);
    }
    return LakehopException.within(failure)
        .orElseGet(() -> KafkaErrors.explain(failure, kafka.bootstrapServers()));
  }

  private int create(KafkaClients clients, Admin admin, int brokers) {
    int replicas = requireNonNullElse(kafka.replicationFactor(), Math.min(3, brokers));
    NewTopic topic =
        new NewTopic(name, kafka.partitions(), (short) replicas)
            .configs(Map.of("cleanup.policy", "delete"));
    try {
      clients.get(admin.createTopics(List.of(topic)).all());
      return kafka.partitions();
    } catch (LakehopException e) {
      if (Causes.root(e) instanceof TopicExistsException) {
        return clients
            .describe(admin, name)
            .map(found -> found.partitions().size())
            .orElse(kafka.partitions());
      }
      throw e;
    }
  }
}
