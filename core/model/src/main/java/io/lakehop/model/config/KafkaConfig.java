package io.lakehop.model.config;

import java.io.Serializable;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The {@code kafka} section.
 *
 * @param replicationFactor null for three, or as many as there are brokers if they are fewer
 * @param topicProperties settings for the table topics that Lakehop creates
 */
public record KafkaConfig(
    String bootstrapServers,
    Settings properties,
    boolean createTopics,
    int partitions,
    @Nullable Integer replicationFactor,
    Settings topicProperties)
    implements Serializable {

  /** In upper case. */
  public String securityProtocol() {
    return properties
        .reveal()
        .getOrDefault("security.protocol", "PLAINTEXT")
        .strip()
        .toUpperCase(Locale.ROOT);
  }
}
