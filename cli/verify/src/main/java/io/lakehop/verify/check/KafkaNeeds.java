package io.lakehop.verify.check;

import io.lakehop.kafka.topic.RequiredAcl;
import io.lakehop.kafka.topic.TopicSettings;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.text.ShellQuoting;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.resource.ResourceType;

/** What Kafka's administrator must provide, each with the command that does it. */
public record KafkaNeeds(List<Topic> topics, List<Grant> rights) {

  /** A topic as Lakehop would create it. */
  public record Topic(
      String name,
      int partitions,
      int replicationFactor,
      Map<String, String> settings,
      String command) {}

  /** A {@link RequiredAcl}, in the words of kafka-acls. */
  public record Grant(
      String hop,
      String resource,
      String name,
      boolean prefixed,
      List<String> operations,
      String command) {}

  static Topic cutsTopic(Config config, int brokers) {
    KafkaConfig kafka = config.requireKafka();
    return topic(kafka, TopicNames.cuts(config.name()), TopicSettings.cuts(kafka), brokers);
  }

  /** Takes the table topics, and adds the control topic and the cuts topic. */
  static KafkaNeeds of(Config config, Map<String, TopicSettings> tableTopics, int brokers) {
    KafkaConfig kafka = config.requireKafka();
    List<Topic> topics = new ArrayList<>();
    if (!kafka.createTopics()) {
      topics.add(
          topic(kafka, TopicNames.control(config.name()), TopicSettings.control(kafka), brokers));
      if (config.hasMySqlSection() && config.serverNames().isEmpty()) {
        topics.add(cutsTopic(config, brokers));
      }
      for (Config server :
          config.serverNames().isEmpty() ? List.<Config>of() : config.perServer()) {
        topics.add(
            topic(kafka, TopicNames.control(server.name()), TopicSettings.control(kafka), brokers));
        topics.add(cutsTopic(server, brokers));
      }
      tableTopics.forEach((name, wanted) -> topics.add(topic(kafka, name, wanted, brokers)));
    }
    return new KafkaNeeds(
        topics, RequiredAcl.neededBy(config).stream().map(right -> grant(kafka, right)).toList());
  }

  private static Topic topic(KafkaConfig kafka, String name, TopicSettings wanted, int brokers) {
    Map<String, String> settings = wanted.wanted(brokers);
    StringBuilder command =
        tool(kafka, "kafka-topics.sh")
            .append(
                " --create --if-not-exists --topic %s --partitions %d --replication-factor %d"
                    .formatted(name, wanted.partitions(), wanted.replicas(brokers)));
    settings.forEach(
        (key, value) ->
            command
                .append(" --config ")
                .append(ShellQuoting.word(key))
                .append('=')
                .append(ShellQuoting.word(value)));
    return new Topic(
        name, wanted.partitions(), wanted.replicas(brokers), settings, command.toString());
  }

  private static Grant grant(KafkaConfig kafka, RequiredAcl right) {
    String resource = right.type() == ResourceType.TOPIC ? "topic" : "transactional-id";
    List<String> operations = right.operations().stream().map(RequiredAcl::spell).toList();
    StringBuilder command =
        tool(kafka, "kafka-acls.sh")
            .append(
                " --add --allow-principal \"User:${%s_USER:?}\" --%s %s"
                    .formatted(right.hop().name(), resource, right.name()))
            .append(right.prefixed() ? " --resource-pattern-type prefixed" : "");
    operations.forEach(operation -> command.append(" --operation ").append(operation));
    return new Grant(
        right.hop().command(),
        resource,
        right.name(),
        right.prefixed(),
        operations,
        command.toString());
  }

  private static StringBuilder tool(KafkaConfig kafka, String name) {
    return new StringBuilder(name)
        .append(" --bootstrap-server ")
        .append(ShellQuoting.word(kafka.bootstrapServers()))
        .append(
            kafka.securityProtocol().equals("PLAINTEXT")
                ? ""
                : " --command-config admin.properties");
  }

  public String text() {
    StringBuilder text = new StringBuilder();
    if (!topics.isEmpty()) {
      text.append("\nThe topics that it needs:\n");
      topics.forEach(topic -> text.append("  ").append(topic.command).append('\n'));
    }
    text.append(
        "\nThe rights that it needs, if Kafka has ACLs. Set the two variables to the hops' users:\n");
    rights.forEach(grant -> text.append("  ").append(grant.command).append('\n'));
    return text.toString();
  }
}
