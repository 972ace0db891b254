package io.lakehop.peer;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.StringReader;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;

/** A peer's settings. They come in an environment variable, since they can hold passwords. */
public final class Task {
  /** Defaults for every peer's producer, which the user's Kafka properties override. */
  public static final Map<String, String> PRODUCER =
      Map.of(
          "batch.size",
          "1048576",
          "max.request.size",
          "8388608",
          "compression.type",
          "lz4",
          "linger.ms",
          "20");

  /** Defaults for every peer's consumer, which the user's Kafka properties override. */
  public static final Map<String, String> CONSUMER =
      Map.of("max.poll.records", "10000", "receive.buffer.bytes", "-1");

  private final Properties settings = new Properties();

  public Task() throws IOException {
    settings.load(
        new StringReader(
            requireNonNull(System.getenv("LAKEHOP_TASK"), "Run `lakehop bench --baselines`.")));
  }

  public String get(String key) {
    return requireNonNull(settings.getProperty(key), key);
  }

  public int parallelism() {
    return Integer.parseInt(get("parallelism"));
  }

  /** Iceberg's catalog properties, with the prefix before each key. */
  public Map<String, String> catalog(String prefix) {
    return section("catalog.", prefix, Map.of());
  }

  /** Settings that are laid over those of a Connect worker, or of its connector. */
  public Map<String, String> overrides(String of) {
    return section(of + ".", "", Map.of());
  }

  /** A Kafka client's properties, with the prefix before each key. */
  public Map<String, String> kafka(String prefix, Map<String, String> tuning) {
    return section("kafka.", prefix, tuning);
  }

  private Map<String, String> section(String name, String prefix, Map<String, String> defaults) {
    Map<String, String> section = new HashMap<>();
    defaults.forEach((key, value) -> section.put(prefix + key, value));
    for (String key : settings.stringPropertyNames()) {
      if (key.startsWith(name)) {
        section.put(prefix + key.substring(name.length()), get(key));
      }
    }
    return section;
  }

  /** Starts the benchmark's clock. Call it once the framework is up and the job is submitted. */
  public void started() {
    System.out.println("The job is running.");
  }
}
