package io.lakehop.sql.guard;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.config.Settings;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.sql.check.SqlErrors;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.KafkaException;

/**
 * Refuses a Kafka sink that would write to a pipeline's topics, {@code NAME.control}, {@code
 * NAME.cuts} and any {@code NAME.database.table}, or whose rows would not arrive.
 */
record KafkaSinks(String ownPipeline) {
  private static final Pattern OF_A_PIPELINE =
      Pattern.compile("([^.]+)\\.(?:control|cuts|[^.]+\\.[^.]+)");
  private static final String PREFIX = "properties.";

  /** Takes the options of the {@code kafka} or {@code upsert-kafka} connector. */
  void check(Map<String, String> options, boolean isStreaming) {
    String guarantee =
        options.getOrDefault("sink.semantic", options.getOrDefault("sink.delivery-guarantee", ""));
    if (!isStreaming && guarantee.matches("(?i)exactly.once")) {
      throw SqlErrors.badQuery(
          "In batch mode, Flink's exactly-once Kafka sink aborts all of its rows and reports success. Set its 'sink.delivery-guarantee' to 'at-least-once', or SET 'execution.runtime-mode' = 'streaming'.");
    }
    if (options.containsKey("topic-pattern")) {
      throw SqlErrors.badQuery(
          "With topic-pattern, a sink could write to a pipeline's topics. List its topics under 'topic', with ; between them.");
    }
    List<String> topics =
        Configuration.fromMap(options)
            .get(ConfigOptions.key("topic").stringType().asList().defaultValues());
    Optional<KafkaConfig> cluster = clusterOf(options);
    // Without servers, the connector refuses the table itself.
    cluster.ifPresent(servers -> topics.forEach(topic -> check(topic, servers)));
  }

  private void check(String topic, KafkaConfig cluster) {
    Matcher name = OF_A_PIPELINE.matcher(topic.strip());
    if (name.matches()
        && (name.group(1).equals(ownPipeline)
            || isPipeline(new KafkaClients(cluster, name.group(1))))) {
      throw SqlErrors.owned(
          "Topic " + topic, "pipeline " + name.group(1), "Write to a topic of another name.");
    }
    // The connector would say nothing for a minute. Like its producer, this one may have the topic
    // created.
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaClients(cluster, ownPipeline).producer(Map.of("max.block.ms", 10_000), Map.of())) {
      producer.partitionsFor(topic);
    } catch (KafkaException e) {
      throw SqlErrors.badQuery(
          "Topic %s can't be had from %s (%s). Create the topic, or mend the table's 'topic' and 'properties.bootstrap.servers'."
              .formatted(topic, cluster.bootstrapServers(), Causes.summary(e)));
    }
  }

  private static Optional<KafkaConfig> clusterOf(Map<String, String> options) {
    Map<String, String> properties = new HashMap<>();
    options.forEach(
        (key, value) -> {
          if (key.startsWith(PREFIX)) {
            properties.put(key.substring(PREFIX.length()), value);
          }
        });
    return Optional.ofNullable(properties.remove("bootstrap.servers"))
        .map(
            servers ->
                new KafkaConfig(
                    servers,
                    new Settings(properties),
                    false,
                    1,
                    null,
                    new Settings(Map.of()),
                    null));
  }

  /** Whether the control topic is one that Lakehop wrote, as far as the sink may see. */
  private static boolean isPipeline(KafkaClients clients) {
    try (ControlLog log = ControlLog.read(clients)) {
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
