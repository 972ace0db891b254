package io.lakehop.kafka.topic;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.state.Heartbeat.Hop;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.DescribeTransactionsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.resource.ResourceType;
import org.apache.kafka.common.utils.SecurityUtils;

/**
 * An ACL that a hop's Kafka user needs. Read and Write imply Describe.
 *
 * @param prefixed whether it is for all names that start with this one
 */
public record RequiredAcl(
    Hop hop, ResourceType type, String name, boolean prefixed, List<AclOperation> operations) {

  /** Only {@link TopicUpdates} needs these, and does without. */
  private static final List<AclOperation> FOR_CHANGES =
      List.of(AclOperation.ALTER_CONFIGS, AclOperation.DELETE);

  /** All of them. No client joins a consumer group, and none needs a right on the cluster. */
  public static List<RequiredAcl> neededBy(Config config) {
    KafkaClients clients = new KafkaClients(config);
    String prefix = config.name() + ".";
    List<AclOperation> reading = List.of(AclOperation.READ, AclOperation.DESCRIBE_CONFIGS);
    List<AclOperation> writing =
        config.requireKafka().createTopics()
            ? List.of(AclOperation.WRITE, AclOperation.CREATE)
            : List.of(AclOperation.WRITE);
    List<AclOperation> changing = config.requireKafka().createTopics() ? FOR_CHANGES : List.of();
    List<RequiredAcl> rights = new ArrayList<>();
    rights.add(
        new RequiredAcl(
            Hop.CDC_TO_KAFKA,
            ResourceType.TOPIC,
            prefix,
            true,
            Stream.of(reading, writing, changing).flatMap(List::stream).toList()));
    rights.add(
        new RequiredAcl(
            Hop.CDC_TO_KAFKA,
            ResourceType.TRANSACTIONAL_ID,
            clients.transactionalId(),
            false,
            List.of(AclOperation.WRITE)));
    rights.add(new RequiredAcl(Hop.KAFKA_TO_LAKE, ResourceType.TOPIC, prefix, true, reading));
    rights.add(
        new RequiredAcl(
            Hop.KAFKA_TO_LAKE, ResourceType.TOPIC, clients.controlTopic(), false, writing));
    config.streams().stream()
        .map(StreamConfig::topic)
        .distinct()
        .forEach(
            topic ->
                rights.add(
                    new RequiredAcl(Hop.KAFKA_TO_LAKE, ResourceType.TOPIC, topic, false, reading)));
    return rights;
  }

  /**
   * Asks Kafka, changing nothing, whether we have what the config's hops need on those of these
   * topics that exist, and on the transactional id. With no login, there is nobody to ask about.
   */
  public static void check(Config config, Collection<String> topics) {
    if (config.requireKafka().securityProtocol().equals("PLAINTEXT")) {
      return;
    }
    KafkaClients clients = new KafkaClients(config);
    List<RequiredAcl> needed =
        neededBy(config).stream()
            .filter(
                right ->
                    right.hop == Hop.CDC_TO_KAFKA ? config.mysql() != null : config.lake() != null)
            .toList();
    try (Admin admin = clients.admin()) {
      admin
          .describeTopics(topics, new DescribeTopicsOptions().includeAuthorizedOperations(true))
          .topicNameValues()
          .values()
          .stream()
          .flatMap(answer -> clients.ifExists(answer).stream())
          .forEach(topic -> needed.forEach(right -> right.checkOn(topic, clients)));
      if (config.mysql() != null) {
        checkTransactionalId(clients, admin);
      }
    }
  }

  /** A broker that does not tell our rights gives none at all. */
  private void checkOn(TopicDescription topic, KafkaClients clients) {
    Set<AclOperation> held = topic.authorizedOperations();
    boolean covered = prefixed ? topic.name().startsWith(name) : topic.name().equals(name);
    if (type != ResourceType.TOPIC || !covered || held == null || held.isEmpty()) {
      return;
    }
    for (AclOperation operation : operations) {
      if (operation != AclOperation.CREATE
          && !FOR_CHANGES.contains(operation)
          && !held.contains(operation)) {
        throw clients.explain(
            new AuthorizationException(
                "%s needs %s on topic %s"
                    .formatted(hop.command(), spell(operation), topic.name())));
      }
    }
  }

  /** Only a denial tells anything: the id is unknown until hop 1 has run. */
  private static void checkTransactionalId(KafkaClients clients, Admin admin) {
    String id = clients.transactionalId();
    try {
      clients.get(
          admin
              .describeTransactions(List.of(id), new DescribeTransactionsOptions().timeoutMs(3000))
              .all());
    } catch (LakehopException e) {
      if (Causes.root(e) instanceof AuthorizationException) {
        throw clients.explain(
            new AuthorizationException("cdc-to-kafka needs Write on transactional id " + id));
      }
    }
  }

  /** As kafka-acls spells it, such as DescribeConfigs. */
  public static String spell(AclOperation operation) {
    return SecurityUtils.operationName(operation);
  }
}
