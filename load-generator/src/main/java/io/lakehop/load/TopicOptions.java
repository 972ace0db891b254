package io.lakehop.load;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.lakehop.load.events.EventTopic;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.config.Settings;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TopicNames;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** Which topic to write to: each flag overrides the config file, which overrides the default. */
final class TopicOptions {
  private static final int DEFAULT_PARTITIONS = 4;
  private static final int MOST_PARTITIONS = 1024;

  @Option(
      names = {"-c", "--config"},
      paramLabel = "FILE",
      description =
          "Take the brokers and their properties from this file's kafka section."
              + " Default: lakehop.yaml, if it exists.")
  private @Nullable Path config;

  @Option(
      names = "--bootstrap-servers",
      paramLabel = "HOST:PORT",
      description = "The brokers, with commas between several. Default: the config's.")
  private @Nullable String brokers;

  @Option(
      names = "--topic",
      paramLabel = "NAME",
      description = "Created if it is missing. Default: ${COMMAND-NAME}.")
  private @Nullable String topic;

  @Option(
      names = "--partitions",
      paramLabel = "N",
      description = "For a new topic. Default: the config's topics.partitions, or 4.")
  private @Nullable Integer partitions;

  /** Adds the producer's settings to those of all clients, since they may hold the login. */
  EventTopic resolve(String defaultTopic, Settings producer) {
    String name = requireNonNullElse(topic, defaultTopic);
    if (!TopicNames.isLegal(name)) {
      throw LakehopException.usage(
          "--topic can't be '%s'. Use 1 to 249 letters, digits, dots, - and _.".formatted(name));
    }
    if (partitions != null && (partitions < 1 || partitions > MOST_PARTITIONS)) {
      throw LakehopException.usage(
          "--partitions can't be %d. Give 1 to %d.".formatted(partitions, MOST_PARTITIONS));
    }
    Optional<KafkaConfig> file =
        OptionValues.configFile(config)
            .map(path -> ConfigReader.read(path, ConfigPart.KAFKA).requireKafka());
    Map<String, String> properties = new HashMap<>();
    file.ifPresent(kafka -> properties.putAll(kafka.properties().reveal()));
    properties.putAll(producer.reveal());
    int count =
        requireNonNullElse(
            partitions, file.map(KafkaConfig::partitions).orElse(DEFAULT_PARTITIONS));
    Integer replicas = file.map(KafkaConfig::replicationFactor).orElse(null);
    return new EventTopic(
        name,
        new KafkaConfig(
            bootstrapServers(file),
            new Settings(properties),
            true,
            count,
            replicas,
            new Settings(Map.of()),
            null));
  }

  private String bootstrapServers(Optional<KafkaConfig> file) {
    if (brokers != null) {
      try {
        return Stream.of(brokers.split(",", -1)).map(KafkaConfig::broker).collect(joining(","));
      } catch (IllegalArgumentException e) {
        throw LakehopException.usage("--bootstrap-servers: " + e.getMessage());
      }
    }
    return file.map(KafkaConfig::bootstrapServers)
        .orElseThrow(
            () ->
                LakehopException.usage(
                    "No brokers are named, and there is no lakehop.yaml here. Give --bootstrap-servers HOST:PORT, or -c FILE."));
  }
}
