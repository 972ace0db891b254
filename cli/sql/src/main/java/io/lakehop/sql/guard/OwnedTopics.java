package io.lakehop.sql.guard;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.config.Settings;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.sql.check.SqlErrors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;

/**
 * Refuses a Kafka sink that would write to a pipeline's topics: {@code NAME.control}, and any
 * {@code NAME.database.table}.
 */
record OwnedTopics(String ownPipeline) {
  private static final Pattern OF_A_PIPELINE =
      Pattern.compile("([^.]+)\\.(?:control|[^.]+\\.[^.]+)");
  private static final String PREFIX = "properties.";

  /** Takes the options of the {@code kafka} or {@code upsert-kafka} connector. */
  void check(Map<String, String> options) {
    if (options.containsKey("topic-pattern")) {
      throw SqlErrors.badQuery(
          "With topic-pattern, a sink could write to a pipeline's topics. List its topics under 'topic', with ; between them.");
    }
    List<String> topics =
        Configuration.fromMap(options)
            .get(ConfigOptions.key("topic").stringType().asList().defaultValues());
    for (String topic : topics) {
      Matcher name = OF_A_PIPELINE.matcher(topic.strip());
      if (name.matches()
          && (name.group(1).equals(ownPipeline) || isPipeline(name.group(1), options))) {
        throw SqlErrors.owned(
            "Topic " + topic, "pipeline " + name.group(1), "Write to a topic of another name.");
      }
    }
  }

  /**
   * Whether the sink's cluster has a control topic of this name that Lakehop wrote, as far as the
   * sink may see.
   */
  private static boolean isPipeline(String name, Map<String, String> options) {
    Map<String, String> properties = new HashMap<>();
    options.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX)) {
            properties.put(key.substring(PREFIX.length()), value);
          }
        });
    String servers = properties.remove("bootstrap.servers");
    if (servers == null) {
      // The connector refuses that itself.
      return false;
    }
    KafkaConfig cluster =
        new KafkaConfig(servers, new Settings(properties), false, 1, null, new Settings(Map.of()));
    try (ControlLog log = ControlLog.read(new KafkaClients(cluster, name))) {
      return !log.tables().isEmpty()
          || Stream.of(Heartbeat.Hop.values()).anyMatch(hop -> log.heardAt(hop).isPresent());
    } catch (LakehopException e) {
      // Unless Kafka is away, the topic is denied to this user, or is someone else's.
      if (e.fault() == LakehopException.Fault.OUTAGE) {
        throw e;
      }
      return false;
    }
  }
}
