package io.lakehop.model.config;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/** Reads the {@code kafka} section. */
final class KafkaSection {
  private static final Pattern BROKER =
      Pattern.compile("(\\w+://)?[\\w.:\\[\\]-]+:([1-5]?\\d{1,4}|6[0-4]\\d{3}|65[0-4]\\d\\d)");

  private KafkaSection() {}

  static KafkaConfig read(Section kafka, Substitution substitution) {
    String example = "bootstrap-servers: 127.0.0.1:9092";
    kafka
        .required("kafka: {" + example + "}")
        .allowing("bootstrap-servers", "properties", "topics");
    Section topics =
        kafka.get("topics").allowing("create", "partitions", "replication-factor", "properties");
    Section replication = topics.get("replication-factor");
    List<String> brokers = kafka.get("bootstrap-servers").list(KafkaSection::broker);
    if (brokers == null || brokers.isEmpty()) {
      throw kafka.get("bootstrap-servers").error("name a broker, for example `" + example + "`.");
    }
    return new KafkaConfig(
        String.join(",", brokers),
        clientProperties(kafka.get("properties"), substitution),
        topics.get("create").value(ValueParsers::flag, true),
        topics.get("partitions").value(ValueParsers.upTo(1024), 4),
        replication.isPresent() ? replication.value(ValueParsers.upTo(32)) : null,
        new Settings(topics.get("properties").properties()));
  }

  /** Paths start at the config file, and PEM text implies its store's type. */
  private static Settings clientProperties(Section section, Substitution substitution) {
    Map<String, String> properties = new HashMap<>(section.properties());
    properties.replaceAll(
        (key, value) ->
            key.matches("ssl\\..*\\.location") && !value.isBlank()
                ? section.checked(substitution::path, value.strip()).toString()
                : value);
    if (properties.containsKey("ssl.truststore.certificates")) {
      properties.putIfAbsent("ssl.truststore.type", "PEM");
    }
    if (properties.containsKey("ssl.keystore.key")) {
      properties.putIfAbsent("ssl.keystore.type", "PEM");
    }
    return new Settings(properties);
  }

  private static String broker(String text) {
    return ValueParsers.matching(
        BROKER, text, "a broker's address. Write host:port, with commas between several.");
  }
}
