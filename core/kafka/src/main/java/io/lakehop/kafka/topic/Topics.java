package io.lakehop.kafka.topic;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TopicExistsException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Finds, checks and creates a pipeline's topics. */
public final class Topics implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Topics.class);

  /** Room for a record's headers, its batch's, and what compression can add. */
  private static final int RECORD_OVERHEAD = 1024;

  /** Kafka's default for {@code max.message.bytes}. */
  private static final String DEFAULT_MAX_BYTES = "1048588";

  private static final int TOPICS_AT_ONCE = 100;

  private final KafkaClients clients;
  private final KafkaConfig config;
  private final int brokers;
  private final Admin admin;
  private final String pipeline;
  private final TopicSettingsProbe probe;
  private final boolean runsHopOne;

  /** The names that exist or have been assigned, by their collision form. */
  private @Nullable Map<String, String> names;

  /** The topics that {@link #createAhead} has made, and that nobody has asked for yet. */
  private final Map<String, Found> createdAhead = new HashMap<>();

  /** What {@link #lookAhead} has found, for one look each. */
  private final Map<String, Described> lookedUp = new HashMap<>();

  private record Described(TopicDescription topic, UnaryOperator<String> settings) {}

  /** A topic that exists and is fit to use. */
  public record Found(String name, String id, int partitions, int maxRowBytes) {}

  public Topics(Config config) {
    this.clients = new KafkaClients(config);
    this.config = config.requireKafka();
    this.brokers = clients.countBrokers();
    this.admin = clients.admin();
    this.pipeline = config.name();
    this.probe = new TopicSettingsProbe(clients, admin, brokers);
    this.runsHopOne = config.readsMySql();
  }

  public int brokers() {
    return brokers;
  }

  /** A table's usual topic name, or the spare name if the usual one collides with another. */
  public String nameFor(TableName table) {
    String usual = TopicNames.of(pipeline, table);
    String spare = TopicNames.spare(usual);
    return names().containsKey(TopicNames.collisionForm(spare))
            || !usual.equals(
                names().computeIfAbsent(TopicNames.collisionForm(usual), free -> usual))
        ? spare
        : usual;
  }

  private Map<String, String> names() {
    if (names == null) {
      Map<String, String> listed = new HashMap<>();
      clients
          .get(admin.listTopics().names())
          .forEach(name -> listed.put(TopicNames.collisionForm(name), name));
      names = listed;
    }
    return names;
  }

  /** Throws if the control topic is unfit, or is missing and may not be created. */
  public void checkControl() {
    try {
      TopicSettings wanted = TopicSettings.control(config);
      if (findControl().isEmpty()) {
        wouldCreate(clients.controlTopic(), wanted);
      }
    } catch (TableProblem problem) {
      throw LakehopException.setup(problem.text());
    }
  }

  public Found ensureControl() {
    try {
      return findControl()
          .orElseGet(() -> create(clients.controlTopic(), TopicSettings.control(config)));
    } catch (TableProblem problem) {
      throw LakehopException.setup(problem.text());
    }
  }

  /**
   * Finds or makes the cuts topic, and gives its name. Empty if that can't be done: the pipeline
   * works without one.
   */
  public Optional<String> ensureCuts() {
    Optional<String> obstacle = obstacleToCuts(wanted -> create(clients.cutsTopic(), wanted));
    obstacle.ifPresent(why -> LOG.warn("No cuts are kept. {}", why));
    return obstacle.isPresent() ? Optional.empty() : Optional.of(clients.cutsTopic());
  }

  /** Says why hop 1 would keep no cuts, if it would keep none. Changes nothing. */
  public Optional<String> checkCuts() {
    return obstacleToCuts(
        wanted -> {
          checkMayCreate(clients.cutsTopic(), wanted);
          if (runsHopOne) {
            wouldCreate(clients.cutsTopic(), wanted);
          }
        });
  }

  private Optional<String> obstacleToCuts(Consumer<TopicSettings> ifMissing) {
    TopicSettings wanted = TopicSettings.cuts(config);
    try {
      if (find(clients.cutsTopic(), wanted, risk -> {}).isEmpty()) {
        ifMissing.accept(wanted);
      }
      return Optional.empty();
    } catch (TableProblem problem) {
      return Optional.of(problem.text());
    } catch (LakehopException e) {
      if (!Causes.has(e, AuthorizationException.class)) {
        throw e;
      }
      return Optional.of("Kafka denies this user topic " + clients.cutsTopic() + ".");
    }
  }

  private Optional<Found> findControl() {
    Optional<Found> found = find(clients.controlTopic(), TopicSettings.control(config), risk -> {});
    if (found.isPresent() && found.get().partitions > 1) {
      throw unfit(
          "Topic %s has %d partitions, and its records need the order of one. Delete it, make it with one partition and restart; every table is then loaded again."
              .formatted(found.get().name, found.get().partitions));
    }
    return found;
  }

  /**
   * Checks a table's topic without creating it, and gives the risks that its settings bring.
   *
   * @throws TableProblem if it is unfit, or is missing and may not be created
   */
  public List<String> check(String name, Mode mode) {
    TopicSettings wanted = TopicSettings.table(config, mode);
    List<String> risks = new ArrayList<>();
    if (find(name, wanted, risks::add).isPresent()) {
      return risks;
    }
    checkMayCreate(name, wanted);
    // Only hop 1's user may create the topic, and so may validate a request to create it.
    return wanted.risks(
        runsHopOne ? wouldCreate(name, wanted) : planned(wanted),
        wanted.replicas(brokers),
        brokers);
  }

  /** Asks the broker whether it would create a topic, and gives the settings that it would have. */
  private UnaryOperator<String> wouldCreate(String name, TopicSettings wanted) {
    try {
      return offer(name, wanted).settings();
    } catch (LakehopException e) {
      Throwable cause = Causes.root(e);
      // No problem: a run would use the existing topic, or a spare name for an invalid one.
      if (cause instanceof TopicExistsException || cause instanceof InvalidTopicException) {
        return planned(wanted);
      }
      throw cause instanceof AuthorizationException ? e : refusal(name, e);
    }
  }

  private TopicSettingsProbe.Offer offer(String name, TopicSettings wanted) {
    checkMayCreate(name, wanted);
    TopicSettingsProbe.Offer offer = probe.best(name, wanted);
    List<String> faults = wanted.faults(offer.settings());
    if (!faults.isEmpty()) {
      throw unfit(
          "Kafka would create topic %s only with %s, which takes a change to Kafka's policy or defaults."
              .formatted(name, String.join(". It would also have ", faults)));
    }
    return offer;
  }

  private static RuntimeException refusal(String name, LakehopException failure) {
    Throwable cause = Causes.root(failure);
    return cause instanceof ApiException && !(cause instanceof RetriableException)
        ? unfit(
            "Kafka refuses to create topic %s (%s). Mend kafka.topics in the config, or set kafka.topics.create to false and run `lakehop check`."
                .formatted(name, cause.getMessage()))
        : failure;
  }

  /** Throws if kafka.topics would make a topic that loses records. */
  public void checkConfig(Mode mode) {
    TopicSettings wanted = TopicSettings.table(config, mode);
    refuse("kafka.topics.properties", wanted.faults(planned(wanted)));
  }

  private UnaryOperator<String> planned(TopicSettings wanted) {
    Map<String, String> settings = wanted.wanted(brokers);
    return key -> settings.getOrDefault(key, "");
  }

  private void checkMayCreate(String name, TopicSettings wanted) {
    refuse("kafka.topics.properties", wanted.faults(planned(wanted)));
    if (!config.createTopics()) {
      throw unfit(
          "Topic %s does not exist, and kafka.topics.create is false. Create it with the command that `lakehop check` prints, and restart."
              .formatted(name));
    }
    if (wanted.replicas(brokers) > brokers) {
      throw unfit(
          "kafka.topics.replication-factor is more than the "
              + brokers
              + " that Kafka has brokers for. Lower it.");
    }
  }

  private static void refuse(String where, List<String> faults) {
    if (!faults.isEmpty()) {
      throw unfit(where + " has " + String.join(". It also has ", faults) + " and restart.");
    }
  }

  /** Looks a table's topic up. It is a {@link TableProblem} if its settings would lose records. */
  public Optional<Found> find(String name, Mode mode) {
    return find(name, TopicSettings.table(config, mode), risk -> {});
  }

  private Optional<Found> find(String name, TopicSettings wanted, Consumer<String> risks) {
    return clients
        .describe(admin, name)
        .map(topic -> check(topic, clients.settings(admin, name), wanted, risks));
  }

  /** Like {@link #find}, but takes what {@link #lookAhead} saw. Only for an unaltered topic. */
  public Optional<Found> findAsSeen(String name, Mode mode) {
    Described seen = lookedUp.remove(name);
    return seen == null
        ? find(name, mode)
        : Optional.of(
            check(seen.topic, seen.settings, TopicSettings.table(config, mode), risk -> {}));
  }

  /** Asks for many topics at once, for {@link #findAsSeen}, which tells of any failure. */
  public void lookAhead(List<String> topics) {
    lookedUp.clear();
    var settings =
        admin.describeConfigs(topics.stream().map(KafkaClients::resource).toList()).values();
    admin
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (name, topic) -> {
              try {
                lookedUp.put(
                    name,
                    new Described(
                        clients.get(topic),
                        KafkaClients.byName(
                            clients.get(
                                requireNonNull(settings.get(KafkaClients.resource(name)))))));
              } catch (LakehopException e) {
                LOG.debug("Topic {} was not found with the others", name, e);
              }
            });
  }

  private Found check(
      TopicDescription topic,
      UnaryOperator<String> settings,
      TopicSettings wanted,
      Consumer<String> risks) {
    refuse("Topic " + topic.name(), wanted.faults(settings));
    wanted.risks(settings, topic.partitions().get(0).replicas().size(), brokers).forEach(risks);
    String maxBytes = settings.apply(TopicSettings.MAX_BYTES);
    return found(topic.name(), topic.topicId().toString(), topic.partitions().size(), maxBytes);
  }

  /** Creates a table's topic, under its spare name if the name collides with a hidden topic. */
  public Found create(String name, Mode mode) {
    return create(name, TopicSettings.table(config, mode));
  }

  public Found create(String name, TopicSettings wanted) {
    try {
      TopicSettingsProbe.Offer offer = offer(name, wanted);
      String id = clients.get(admin.createTopics(List.of(offer.topic())).topicId(name)).toString();
      names().put(TopicNames.collisionForm(name), name);
      return found(name, id, wanted.partitions(), offer.settings().apply(TopicSettings.MAX_BYTES));
    } catch (LakehopException e) {
      Throwable cause = Causes.root(e);
      // Both hops may create the control topic at once.
      if (cause instanceof TopicExistsException) {
        return find(name, wanted, risk -> {}).orElseThrow(() -> e);
      }
      if (cause instanceof InvalidTopicException) {
        return createSpare(name, wanted, cause);
      }
      throw refusal(name, e);
    }
  }

  /**
   * Creates the topics of many new tables in few requests, each of which takes a round of Kafka's
   * controller. A topic that fails is left to {@link #create}, which tells why.
   */
  public void createAhead(Map<String, TopicSettings> wanted) {
    Set<String> present = clients.get(admin.listTopics().names());
    Map<List<Object>, Optional<TopicSettingsProbe.Offer>> offers = new HashMap<>();
    List<String> missing =
        wanted.keySet().stream().filter(name -> !present.contains(name)).toList();
    for (int from = 0; from < missing.size(); from += TOPICS_AT_ONCE) {
      Map<NewTopic, String> maxBytes = new HashMap<>();
      for (String name : missing.subList(from, Math.min(missing.size(), from + TOPICS_AT_ONCE))) {
        TopicSettings kind = requireNonNull(wanted.get(name));
        offers
            .computeIfAbsent(
                List.of(kind.wanted(brokers), kind.partitions()), none -> offerIfAny(name, kind))
            .ifPresent(
                offer ->
                    maxBytes.put(
                        new NewTopic(name, kind.partitions(), offer.topic().replicationFactor())
                            .configs(offer.topic().configs()),
                        offer.settings().apply(TopicSettings.MAX_BYTES)));
      }
      CreateTopicsResult answers = admin.createTopics(maxBytes.keySet());
      maxBytes.forEach(
          (topic, limit) -> {
            try {
              createdAhead.put(
                  topic.name(),
                  found(
                      topic.name(),
                      clients.get(answers.topicId(topic.name())).toString(),
                      topic.numPartitions(),
                      limit));
            } catch (LakehopException e) {
              LOG.debug("Topic {} was not created with the others", topic.name(), e);
            }
          });
    }
  }

  private Optional<TopicSettingsProbe.Offer> offerIfAny(String name, TopicSettings wanted) {
    try {
      return Optional.of(offer(name, wanted));
    } catch (TableProblem | LakehopException refused) {
      return Optional.empty();
    }
  }

  /** A topic that {@link #createAhead} has just made, and that is thus empty. It is given once. */
  public Optional<Found> takeCreated(String name) {
    return Optional.ofNullable(createdAhead.remove(name));
  }

  private Found createSpare(String name, TopicSettings wanted, Throwable refusal) {
    if (name.equals(clients.controlTopic())
        || name.equals(clients.cutsTopic())
        || TopicNames.isSpare(name)) {
      throw unfit(
          "Kafka refuses the topic name %s (%s). Give the pipeline another name."
              .formatted(name, refusal.getMessage()));
    }
    return create(TopicNames.spare(name), wanted);
  }

  private Found found(String name, String id, int partitions, String maxMessageBytes) {
    long limit =
        Math.min(
            KafkaClients.MAX_RECORD_BYTES,
            Long.parseLong(
                maxMessageBytes.isEmpty() ? DEFAULT_MAX_BYTES : maxMessageBytes.strip()));
    String ownLimit = config.properties().reveal().get("max.request.size");
    if (ownLimit != null) {
      limit = Math.min(limit, Long.parseLong(ownLimit.strip()));
    }
    return new Found(name, id, partitions, (int) (limit - limit / 1024 - RECORD_OVERHEAD));
  }

  public boolean has(Feed feed) {
    return clients.hasTopic(admin, feed);
  }

  public List<Long> endOffsets(String topic, int partitions) {
    return clients.endOffsets(admin, topic, partitions);
  }

  /**
   * Checks that a topic which the control topic does not mention is not someone else's.
   *
   * @throws TableProblem if it starts with records that Lakehop did not write
   */
  public void checkOurs(Found topic) {
    if (ForeignRecords.begin(topic, clients)) {
      throw unfit(
          "Topic %s already holds records that Lakehop did not write. Give the pipeline another name, or delete the topic, and restart."
              .formatted(topic.name));
    }
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }

  private static TableProblem unfit(String message) {
    return new TableProblem(ProblemCode.UNFIT_TOPIC, message);
  }
}
