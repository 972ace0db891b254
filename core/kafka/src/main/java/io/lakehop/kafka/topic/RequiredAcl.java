package io.lakehop.kafka.topic;

import static org.apache.kafka.common.resource.ResourceType.TOPIC;
import static org.apache.kafka.common.resource.ResourceType.TRANSACTIONAL_ID;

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
 * @param prefixed whether the ACL covers all names that start with {@code name}
 */
public record RequiredAcl(
    Hop hop, ResourceType type, String name, boolean prefixed, List<AclOperation> operations) {
  /** Only {@link TopicUpdates} uses these, and it works without them. */
  private static final List<AclOperation> FOR_CHANGES =
      List.of(AclOperation.ALTER_CONFIGS, AclOperation.DELETE);

  /** All ACLs of a pipeline. No client needs one on a consumer group or on the cluster. */
  public static List<RequiredAcl> neededBy(Config config) {
    KafkaClients clients = new KafkaClients(config);
    String prefix = config.name() + ".";
    List<AclOperation> reading = List.of(AclOperation.READ, AclOperation.DESCRIBE_CONFIGS);
    List<AclOperation> writing =
        config.requireKafka().createTopics()
            ? List.of(AclOperation.WRITE, AclOperation.CREATE)
            : List.of(AclOperation.WRITE);
    List<AclOperation> changing = config.requireKafka().createTopics() ? FOR_CHANGES : List.of();
    List<AclOperation> all = Stream.of(reading, writing, changing).flatMap(List::stream).toList();
    List<AclOperation> write = List.of(AclOperation.WRITE);
    List<RequiredAcl> acls = new ArrayList<>();
    acls.add(new RequiredAcl(Hop.CDC_TO_KAFKA, TOPIC, prefix, true, all));
    acls.add(
        config.serverNames().isEmpty()
            ? new RequiredAcl(
                Hop.CDC_TO_KAFKA, TRANSACTIONAL_ID, clients.transactionalId(), false, write)
            : new RequiredAcl(Hop.CDC_TO_KAFKA, TRANSACTIONAL_ID, prefix, true, write));
    acls.add(new RequiredAcl(Hop.KAFKA_TO_LAKE, TOPIC, prefix, true, reading));
    acls.add(new RequiredAcl(Hop.KAFKA_TO_LAKE, TOPIC, clients.controlTopic(), false, writing));
    for (String topic :
        config.streams().stream()
            .filter(stream -> !stream.isPattern())
            .map(StreamConfig::topic)
            .distinct()
            .toList()) {
      acls.add(new RequiredAcl(Hop.KAFKA_TO_LAKE, TOPIC, topic, false, reading));
    }
    return acls;
  }

  /**
   * Checks that the user has the ACLs that the config's hops need on the given topics, where those
   * exist, and on the transactional id. It changes nothing, and does nothing for PLAINTEXT.
   */
  public static void check(Config config, Collection<String> topics) {
    if (config.requireKafka().securityProtocol().equals("PLAINTEXT")) {
      return;
    }
    KafkaClients clients = new KafkaClients(config);
    List<RequiredAcl> needed =
        neededBy(config).stream()
            .filter(
                acl -> acl.hop == Hop.CDC_TO_KAFKA ? config.readsMySql() : config.lake() != null)
            .toList();
    try (Admin admin = clients.admin()) {
      admin
          .describeTopics(topics, new DescribeTopicsOptions().includeAuthorizedOperations(true))
          .topicNameValues()
          .values()
          .stream()
          .flatMap(answer -> clients.ifExists(answer).stream())
          .forEach(topic -> needed.forEach(acl -> acl.checkOn(topic, clients)));
      config.perServer().forEach(server -> checkTransactionalId(new KafkaClients(server), admin));
    }
  }

  /** Skips the check if the broker reports no operations, as one that hides them does. */
  private void checkOn(TopicDescription topic, KafkaClients clients) {
    Set<AclOperation> held = topic.authorizedOperations();
    boolean covered = prefixed ? topic.name().startsWith(name) : topic.name().equals(name);
    if (type != TOPIC || !covered || held == null || held.isEmpty()) {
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

  /** Ignores all errors but a denial, since the id is unknown until hop 1 has run. */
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

  /** The operation's name in kafka-acls, such as DescribeConfigs. */
  public static String spell(AclOperation operation) {
    return SecurityUtils.operationName(operation);
  }
}
