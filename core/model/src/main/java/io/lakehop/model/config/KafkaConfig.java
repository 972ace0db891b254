package io.lakehop.model.config;

import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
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
    Settings topicProperties,
    @Nullable RegistryConfig registry)
    implements Serializable {
  private static final Pattern BROKER = Pattern.compile("(?:\\w+://)?[\\w.:\\[\\]-]+:(\\d{1,5})");

  /** The clients' {@code security.protocol}, in upper case. */
  public String securityProtocol() {
    return properties
        .reveal()
        .getOrDefault("security.protocol", "PLAINTEXT")
        .strip()
        .toUpperCase(Locale.ROOT);
  }

  static KafkaConfig read(Section kafka) {
    String example = "bootstrap-servers: 127.0.0.1:9092";
    kafka
        .required("kafka: {" + example + "}")
        .allowing("bootstrap-servers", "properties", "topics", "schema-registry");
    Section topics =
        kafka.get("topics").allowing("create", "partitions", "replication-factor", "properties");

    List<String> brokers = kafka.get("bootstrap-servers").listOrEmpty(KafkaConfig::broker);
    if (brokers.isEmpty()) {
      throw kafka.get("bootstrap-servers").error("name a broker, for example `" + example + "`.");
    }
    return new KafkaConfig(
        String.join(",", brokers),
        clientProperties(kafka.get("properties")),
        topics.get("create").value(ValueParsers::flag, true),
        topics.get("partitions").value(ValueParsers.upTo(1024), 4),
        topics.get("replication-factor").valueOrNull(ValueParsers.upTo(32)),
        new Settings(topics.get("properties").properties()),
        RegistryConfig.read(kafka.get("schema-registry")));
  }

  /** Resolves paths against the config's folder, and sets the store type for PEM text. */
  private static Settings clientProperties(Section section) {
    Map<String, String> properties = new HashMap<>(section.properties());
    properties.replaceAll(
        (key, value) ->
            key.matches("ssl\\..*\\.location") && !value.isBlank()
                ? section.checked(section::resolve, value.strip()).toString()
                : value);
    if (properties.containsKey("ssl.truststore.certificates")) {
      properties.putIfAbsent("ssl.truststore.type", "PEM");
    }
    if (properties.containsKey("ssl.keystore.key")) {
      properties.putIfAbsent("ssl.keystore.type", "PEM");
    }
    return new Settings(properties);
  }

  /**
   * Checks a broker's address and returns it without surrounding spaces.
   *
   * @throws IllegalArgumentException with a message for users
   */
  public static String broker(String text) {
    Matcher form = BROKER.matcher(text.strip());
    int port = form.matches() ? Integer.parseInt(form.group(1)) : 0;
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "'"
              + text
              + "' is not a broker's address. Write host:port, with commas between several.");
    }
    return form.group();
  }
}
