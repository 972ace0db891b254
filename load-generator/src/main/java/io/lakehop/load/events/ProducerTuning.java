package io.lakehop.load.events;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.Settings;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The producer's settings. The config's properties override the tuning here but not idempotence,
 * and {@code --producer} overrides everything.
 */
public final class ProducerTuning {
  private static final String DELIVERY_TIMEOUT = "delivery.timeout.ms";
  private static final int RETRY_MILLIS = 5_000;
  private static final Map<String, Object> TUNING =
      Map.of(
          "batch.size", 256 << 10,
          "linger.ms", 20,
          "compression.type", "lz4",
          "send.buffer.bytes", -1,
          "request.timeout.ms", 10_000,
          "max.block.ms", 15_000);
  private static final Map<String, Object> IDEMPOTENT =
      Map.of("enable.idempotence", true, "acks", "all");

  private final Map<String, Object> all = new HashMap<>(TUNING);

  public ProducerTuning(Settings configured, Settings given) {
    all.putAll(configured.reveal());
    all.putAll(IDEMPOTENT);
    all.putAll(given.reveal());
    ProducerConfig parsed = parse();
    long oneTry =
        parsed.getInt("request.timeout.ms")
            + Math.min(parsed.getLong("linger.ms"), Integer.MAX_VALUE);
    // Kafka's default of two minutes would hide a broker that has gone away.
    all.putIfAbsent(DELIVERY_TIMEOUT, (int) Math.min(oneTry + RETRY_MILLIS, Integer.MAX_VALUE));
    if (deliveryTimeout().toMillis() < oneTry) {
      throw LakehopException.usage(
          "delivery.timeout.ms is less than linger.ms plus request.timeout.ms. Raise it, or lower those with --producer.");
    }
  }

  Producer<byte[], byte[]> open(KafkaClients clients) {
    return clients.producer(Map.of(), all);
  }

  Duration deliveryTimeout() {
    return Duration.ofMillis(parse().getInt(DELIVERY_TIMEOUT));
  }

  boolean choosesPartitions() {
    return all.keySet().stream().anyMatch(key -> key.startsWith("partitioner."));
  }

  private ProducerConfig parse() {
    Map<String, Object> complete = new HashMap<>(all);
    complete.put("key.serializer", ByteArraySerializer.class);
    complete.put("value.serializer", ByteArraySerializer.class);
    try {
      return new ProducerConfig(complete);
    } catch (ConfigException e) {
      throw LakehopException.usage(
          "Kafka's client refuses the producer's settings (%s). Mend --producer or kafka.properties. Idempotence is on unless you give --producer enable.idempotence=false."
              .formatted(Causes.summary(e)));
    }
  }
}
