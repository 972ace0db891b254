package io.lakehop.lake.commit;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.lake.consume.TopicCompaction;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/**
 * The compaction lags of a task's topics. Each request asks for all that are due, since one for
 * each is slow. Thread-safe.
 */
final class CompactionLags {
  private final KafkaClients clients;
  private final Admin admin;
  private final Set<String> wanted = ConcurrentHashMap.newKeySet();
  private final Cache<String, Duration> known;

  CompactionLags(KafkaClients clients, Admin admin, Duration life) {
    this.clients = clients;
    this.admin = admin;
    this.known =
        CacheBuilder.newBuilder().expireAfterWrite(life.toMillis(), TimeUnit.MILLISECONDS).build();
  }

  /** Gives what {@link TopicCompaction#lag} does. */
  Supplier<Duration> of(SourceTopic source) {
    Set<String> topics =
        source.openPartitions().values().stream()
            .map(TopicPartition::topic)
            .collect(Collectors.toSet());
    wanted.addAll(topics);
    known.invalidateAll(topics);
    return () -> least(topics);
  }

  private synchronized Duration least(Set<String> topics) {
    Map<String, Duration> lags = new HashMap<>(known.getAllPresent(topics));
    if (lags.size() < topics.size()) {
      admin
          .describeConfigs(
              wanted.stream()
                  .filter(topic -> known.getIfPresent(topic) == null || topics.contains(topic))
                  .map(KafkaClients::resource)
                  .toList())
          .values()
          .forEach(
              (topic, answer) -> {
                try {
                  Duration lag =
                      clients
                          .ifExists(answer)
                          .flatMap(
                              settings ->
                                  TopicCompaction.durationOf(
                                      KafkaClients.byName(settings)
                                          .apply(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG)))
                          .orElse(Duration.ZERO);
                  known.put(topic.name(), lag);
                  lags.put(topic.name(), lag);
                } catch (LakehopException e) {
                  if (topics.contains(topic.name())) {
                    throw e;
                  }
                }
              });
    }
    return topics.stream()
        .map(topic -> lags.getOrDefault(topic, Duration.ZERO))
        .min(Comparator.naturalOrder())
        .orElse(Duration.ZERO);
  }
}
