package io.lakehop.load;

import io.lakehop.model.config.Settings;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.text.Spelling;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeSet;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ConfigKey;
import org.apache.kafka.common.config.ConfigException;

/** The {@code --producer} options. They are checked here, since Kafka's messages quote values. */
final class ProducerSettings {
  private static final Map<String, ConfigKey> KNOWN = ProducerConfig.configDef().configKeys();
  private static final Map<String, String> REFUSED =
      Map.of(
          "bootstrap.servers", "Use --bootstrap-servers.",
          "transactional.id", "Leave it out: load uses no transactions.",
          "key.serializer", "Leave it out: the records have no keys.",
          "value.serializer", "Leave it out: the workload makes the bytes.");

  private ProducerSettings() {}

  static Settings parse(List<String> pairs) {
    Map<String, String> settings = new HashMap<>();
    for (String pair : pairs) {
      String[] parts = pair.split("=", 2);
      if (parts.length < 2 || !parts[0].matches("[\\w.-]+")) {
        throw LakehopException.usage(
            "--producer takes KEY=VALUE, such as linger.ms=5. Quote a value that has spaces.");
      }
      check(parts[0], parts[1]);
      settings.put(parts[0], parts[1]);
    }
    return new Settings(settings);
  }

  /** Hides the settings' values in an unforeseen failure, such as a missing key store. */
  static LakehopException hideValues(Settings settings, LakehopException failure) {
    String message = String.valueOf(failure.getMessage());
    for (Map.Entry<String, String> setting : settings.reveal().entrySet()) {
      String value = setting.getValue().strip();
      if (!value.isEmpty()) {
        message =
            message.replaceAll(
                "(?<![\\w.])" + Pattern.quote(value) + "(?!\\.?\\w)", "<" + setting.getKey() + ">");
      }
    }
    return switch (failure.fault()) {
      case USAGE -> LakehopException.usage(message);
      case SETUP -> LakehopException.setup(message, failure);
      case OUTAGE -> LakehopException.outage(ProblemCode.KAFKA_AWAY, message, failure);
    };
  }

  private static void check(String name, String value) {
    ConfigKey key = KNOWN.get(name);
    if (key == null) {
      throw LakehopException.usage(
          "--producer %s is not a producer setting (a plugin's own go in kafka.properties). %s"
              .formatted(name, Spelling.advice(name, new TreeSet<>(KNOWN.keySet()))));
    }
    if (REFUSED.containsKey(name)) {
      throw LakehopException.usage(
          "--producer can't set %s. %s".formatted(name, REFUSED.get(name)));
    }
    if (name.equals("acks") && value.strip().equals("0")) {
      throw LakehopException.usage(
          "--producer acks can't be turned off, because only acknowledged records count. Use all or 1.");
    }
    try {
      Object parsed = ConfigDef.parseType(name, value, key.type);
      if (key.validator != null) {
        key.validator.ensureValid(name, parsed);
      }
    } catch (ConfigException e) {
      throw LakehopException.usage(
          "--producer %s has a value that Kafka refuses. Give one of type %s%s."
              .formatted(
                  name,
                  key.type.name().toLowerCase(Locale.ROOT),
                  key.validator == null ? "" : ": " + key.validator));
    }
  }
}
