package io.lakehop.kafka.topic;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.InvalidRequestException;
import org.apache.kafka.common.errors.PolicyViolationException;

/**
 * Finds the settings with which a broker would create a topic, since managed services refuse or
 * limit some. It only validates requests, and creates nothing.
 */
final class TopicSettingsProbe {
  private final KafkaClients clients;
  private final Admin admin;
  private final int brokers;

  /** Maps wanted settings to those that the broker last accepted, which are tried first. */
  private final Map<Map<String, String>, Map<String, String>> accepted = new HashMap<>();

  /**
   * A topic that the broker would create.
   *
   * @param settings all settings that the topic would have, with the broker's defaults
   */
  record Offer(NewTopic topic, UnaryOperator<String> settings) {}

  TopicSettingsProbe(KafkaClients clients, Admin admin, int brokers) {
    this.clients = clients;
    this.admin = admin;
    this.brokers = brokers;
  }

  /** As many of the wanted settings as the broker accepts. Throws if it accepts no topic. */
  Offer best(String name, TopicSettings kind) {
    Map<String, String> wanted = kind.wanted(brokers);
    Offer offer =
        attempt(name, kind, accepted.getOrDefault(wanted, wanted))
            .orElseGet(() -> negotiate(name, kind, wanted));
    accepted.put(wanted, offer.topic.configs());
    return offer;
  }

  private Offer negotiate(String name, TopicSettings kind, Map<String, String> wanted) {
    Map<String, String> least = new HashMap<>(wanted);
    least.keySet().removeIf(key -> !kind.insistsOn(key));
    // The broker's topic policy may demand min.insync.replicas.
    Map<String, String> replicated = new HashMap<>(wanted);
    replicated
        .keySet()
        .removeIf(key -> !kind.insistsOn(key) && !key.equals(TopicSettings.MIN_IN_SYNC));
    Offer best = attempt(name, kind, replicated).orElseGet(() -> validate(name, kind, least));
    for (Map.Entry<String, String> setting : wanted.entrySet()) {
      for (String value : TopicSettings.offers(setting.getKey(), setting.getValue())) {
        Map<String, String> more = new HashMap<>(best.topic.configs());
        if (more.putIfAbsent(setting.getKey(), value) == null) {
          best = attempt(name, kind, more).orElse(best);
        }
      }
    }
    return best;
  }

  private Optional<Offer> attempt(String name, TopicSettings kind, Map<String, String> settings) {
    try {
      return Optional.of(validate(name, kind, settings));
    } catch (LakehopException e) {
      Throwable cause = Causes.root(e);
      if (cause instanceof PolicyViolationException
          || cause instanceof InvalidConfigurationException
          || cause instanceof InvalidRequestException) {
        return Optional.empty();
      }
      throw e;
    }
  }

  private Offer validate(String name, TopicSettings kind, Map<String, String> settings) {
    NewTopic topic =
        new NewTopic(name, kind.partitions(), (short) kind.replicas(brokers)).configs(settings);
    CreateTopicsResult answer =
        admin.createTopics(List.of(topic), new CreateTopicsOptions().validateOnly(true));
    clients.get(answer.all());
    // A broker returns its defaults only to users who may describe configs.
    UnaryOperator<String> told =
        answer
            .config(name)
            .toCompletionStage()
            .thenApply(KafkaClients::byName)
            .exceptionally(untold -> key -> "")
            .toCompletableFuture()
            .join();
    return new Offer(
        topic, key -> told.apply(key).isEmpty() ? settings.getOrDefault(key, "") : told.apply(key));
  }
}
