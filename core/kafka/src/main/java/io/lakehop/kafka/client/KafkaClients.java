package io.lakehop.kafka.client;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.protocol.ControlCodec;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.KafkaConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.TopicNames;
import io.lakehop.model.state.ControlRecord;
import java.io.IOException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.errors.InvalidConfigurationException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes a pipeline's Kafka clients, and runs the admin calls that several modules need. The user's
 * properties override Lakehop's tuning, but never the settings that exactly-once delivery needs.
 */
public final class KafkaClients {
  /** The largest record that a table's topic accepts, unless the user sets another limit. */
  public static final int MAX_RECORD_BYTES = 64 << 20;

  public static final int BATCH_BYTES = 256 << 10;

  private static final String TRANSACTION_TIMEOUT = "transaction.timeout.ms";
  private static final int HEAP_PER_FETCHED_BYTE = 3_500;
  private static final Duration NEW_TOPIC_TIMEOUT = Duration.ofSeconds(5);

  private final KafkaConfig config;
  private final String pipeline;

  public KafkaClients(Config config) {
    this(config.requireKafka(), config.name());
  }

  public KafkaClients(KafkaConfig config, String pipeline) {
    this.config = config;
    this.pipeline = pipeline;
  }

  /** The clients of the pipeline within this one that reads a server. */
  public KafkaClients on(@Nullable String server) {
    return new KafkaClients(config, TopicNames.pipelineOf(pipeline, server));
  }

  public String controlTopic() {
    return TopicNames.control(pipeline);
  }

  public String cutsTopic() {
    return TopicNames.cuts(pipeline);
  }

  public String transactionalId() {
    return pipeline + ".cdc-to-kafka";
  }

  public Admin admin() {
    return create(
        Admin::create,
        settings(Map.of("request.timeout.ms", 30_000, "default.api.timeout.ms", 30_000), Map.of()));
  }

  /** A consumer of committed records that belongs to no group and never skips an offset. */
  public KafkaConsumer<byte[], byte[]> consumer() {
    return create(BoundedConsumer::new, consumerSettings());
  }

  /** Like {@link #consumer}, but it also gives the records of open and aborted transactions. */
  public KafkaConsumer<byte[], byte[]> uncommittedConsumer() {
    Map<String, Object> settings = consumerSettings();
    settings.put("isolation.level", "read_uncommitted");
    return create(BoundedConsumer::new, settings);
  }

  /** The settings of a {@link #consumer}, which may hold secrets. */
  public Map<String, Object> consumerSettings() {
    long fetchBytes = Math.min(512 << 10, Runtime.getRuntime().maxMemory() / HEAP_PER_FETCHED_BYTE);
    return settings(
        Map.ofEntries(
            Map.entry("max.poll.records", 20_000),
            Map.entry("fetch.max.wait.ms", 100),
            // A fetch then fits in one poll, even though lz4 can compress rows 255 times.
            Map.entry("fetch.max.bytes", (int) fetchBytes),
            Map.entry("receive.buffer.bytes", -1)),
        Map.ofEntries(
            Map.entry("isolation.level", "read_committed"),
            Map.entry("enable.auto.commit", false),
            Map.entry("auto.offset.reset", "none"),
            Map.entry("allow.auto.create.topics", false)));
  }

  /** Hop 1's producer. Its transactional id is fixed, so it fences any earlier producer. */
  public KafkaProducer<byte[], byte[]> transactionalProducer() {
    return producer(
        Map.ofEntries(
            Map.entry("batch.size", BATCH_BYTES),
            Map.entry("linger.ms", 20),
            Map.entry("compression.type", "lz4"),
            Map.entry("buffer.memory", 2L * MAX_RECORD_BYTES),
            Map.entry("max.request.size", MAX_RECORD_BYTES),
            Map.entry("send.buffer.bytes", -1),
            Map.entry(TRANSACTION_TIMEOUT, Long.toString(transactionTimeout().toMillis()))),
        Map.of("transactional.id", transactionalId(), "enable.idempotence", true, "acks", "all"));
  }

  public Duration transactionTimeout() {
    String millis = config.properties().reveal().getOrDefault(TRANSACTION_TIMEOUT, "").strip();
    // Kafka's client itself reports a value that is not a number.
    return millis.matches("\\d{1,10}")
        ? Duration.ofMillis(Long.parseLong(millis))
        : Duration.ofMinutes(15);
  }

  public KafkaProducer<byte[], byte[]> plainProducer() {
    return producer(Map.of(), Map.of());
  }

  public KafkaProducer<byte[], byte[]> producer(
      Map<String, Object> tuning, Map<String, Object> fixed) {
    return create(
        all -> new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer()),
        settings(tuning, fixed));
  }

  private Map<String, Object> settings(Map<String, Object> tuning, Map<String, Object> fixed) {
    Map<String, Object> all = new HashMap<>(tuning);
    all.put("enable.metrics.push", false);
    all.putAll(config.properties().reveal());
    // With a transactional id from the config, all clients would fence each other.
    all.remove("transactional.id");
    all.putAll(fixed);
    all.put("bootstrap.servers", config.bootstrapServers());
    return all;
  }

  private <T> T create(Function<Map<String, Object>, T> factory, Map<String, Object> all) {
    try {
      return factory.apply(all);
    } catch (KafkaException e) {
      throw refusal(e, all.containsKey("sasl.jaas.config"));
    }
  }

  /** Explains why a client could not be created, which usually means wrong settings. */
  private LakehopException refusal(KafkaException failure, boolean hasLogin) {
    if (Causes.has(failure, ConfigException.class)) {
      // An unknown host is an outage: a broker's name can vanish and return with its container.
      return explain(
          Stream.of(config.bootstrapServers().split(",")).allMatch(BrokerProbe::isUnknown)
              ? new UnknownHostException("no such host")
              : failure);
    }
    boolean badPem = Causes.has(failure, InvalidConfigurationException.class);
    if (hasLogin && !badPem && Causes.root(failure) instanceof IllegalArgumentException) {
      // The parser's own message quotes the text, password and all.
      return LakehopException.usage(
          "Kafka's client refuses the SASL settings in kafka.properties. Write sasl.jaas.config as: LOGIN_MODULE required username=\"...\" password=\"...\";");
    }
    return LakehopException.setup(
        "Kafka's client can't start with the settings in kafka.properties (%s: %s). Check the ssl and sasl ones, and that any files they name are on this machine."
            .formatted(Causes.root(failure).getClass().getSimpleName(), Causes.summary(failure)),
        failure);
  }

  /** Counts the brokers, and fails within seconds if Kafka is unreachable. */
  public int countBrokers() {
    boolean hasAnswered =
        !config.securityProtocol().endsWith("SSL")
            && Stream.of(config.bootstrapServers().split(","))
                .parallel()
                .map(BrokerProbe::check)
                .toList()
                .contains(true);
    // If a broker has answered the probe, allow for a client that is slow to start.
    int seconds = hasAnswered ? 20 : 6;
    Admin admin = admin();
    try {
      return admin.describeCluster().nodes().get(seconds, TimeUnit.SECONDS).size();
    } catch (TimeoutException e) {
      throw explain(new IOException("no answer in " + seconds + " s", e.getCause()));
    } catch (ExecutionException | InterruptedException e) {
      throw explain(e);
    } finally {
      admin.close(Duration.ZERO);
    }
  }

  public Optional<TopicDescription> describe(Admin admin, String topic) {
    return ifExists(
        requireNonNull(admin.describeTopics(List.of(topic)).topicNameValues().get(topic)));
  }

  public <T> Optional<T> ifExists(Future<T> result) {
    try {
      return Optional.of(result.get());
    } catch (ExecutionException | InterruptedException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return Optional.empty();
      }
      throw explain(e);
    }
  }

  /**
   * Whether the feed's topic exists, and has not been recreated since. A pattern's topics may come
   * and go.
   */
  public boolean hasTopic(Admin admin, Feed feed) {
    return feed.hasSeveralTopics()
        || feed.topicId().equals(topicIds(admin, Set.of(feed.topic())).get(feed.topic()));
  }

  /** Like {@link #hasTopic}, but waits a few seconds, since brokers learn of new topics late. */
  public boolean awaitTopic(Admin admin, Feed feed) {
    long deadline = System.nanoTime() + NEW_TOPIC_TIMEOUT.toNanos();
    while (!hasTopic(admin, feed)) {
      if (System.nanoTime() > deadline) {
        return false;
      }
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
    return true;
  }

  /** Tries for a few seconds to add a record to the control topic, if that exists. */
  public void tryToReport(ControlRecord record) {
    int millis = 2_000;
    Admin admin = admin();
    KafkaProducer<byte[], byte[]> producer = producer(Map.of(), Map.of("max.block.ms", millis));
    try {
      // Sending to a topic that is missing could create it, with the wrong settings.
      admin
          .describeTopics(List.of(controlTopic()))
          .allTopicNames()
          .get(millis, TimeUnit.MILLISECONDS);
      producer.send(ControlCodec.encode(controlTopic(), record)).get(millis, TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException | InterruptedException e) {
      throw explain(e);
    } finally {
      producer.close(Duration.ZERO);
      admin.close(Duration.ZERO);
    }
  }

  /** The ids of all topics. One call gives them, however many there are. */
  public Set<String> allTopicIds(Admin admin) {
    return get(admin.listTopics().listings()).stream()
        .map(topic -> topic.topicId().toString())
        .collect(Collectors.toSet());
  }

  /** The id of each of these topics that exists. */
  public Map<String, String> topicIds(Admin admin, Set<String> topics) {
    Map<String, String> ids = new HashMap<>();
    admin
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (name, result) ->
                ifExists(result).ifPresent(topic -> ids.put(name, topic.topicId().toString())));
    return ids;
  }

  /**
   * Lists an offset for each of a topic's first {@code partitions} partitions. It retries for a new
   * topic, since the admin client fails at once if its broker does not know the topic yet.
   */
  public List<Long> offsets(
      Admin admin, String topic, int partitions, OffsetSpec spec, IsolationLevel isolation) {
    return offsets(admin, partitionsOf(topic, partitions), spec, isolation);
  }

  /** The same for any partitions, in their order. */
  public List<Long> offsets(
      Admin admin, List<TopicPartition> all, OffsetSpec spec, IsolationLevel isolation) {
    long deadline = System.nanoTime() + NEW_TOPIC_TIMEOUT.toNanos();
    while (true) {
      ListOffsetsResult result =
          admin.listOffsets(
              all.stream().collect(Collectors.toMap(each -> each, each -> spec)),
              new ListOffsetsOptions(isolation));
      try {
        return all.stream().map(each -> get(result.partitionResult(each)).offset()).toList();
      } catch (LakehopException e) {
        if (!Causes.has(e, UnknownTopicOrPartitionException.class)
            || System.nanoTime() > deadline) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
  }

  /** The partitions' end offsets, including the records of open transactions. */
  public List<Long> endOffsets(Admin admin, String topic, int partitions) {
    return offsets(admin, topic, partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
  }

  public static List<TopicPartition> partitionsOf(String topic, int count) {
    return IntStream.range(0, count)
        .mapToObj(partition -> new TopicPartition(topic, partition))
        .toList();
  }

  /** Looks up a topic's settings by name. A missing setting is an empty string. */
  public UnaryOperator<String> settings(Admin admin, String topic) {
    ConfigResource resource = resource(topic);
    return byName(
        get(requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource))));
  }

  /** The settings of those of some topics that exist. */
  public List<UnaryOperator<String>> settings(Admin admin, Collection<String> topics) {
    return admin
        .describeConfigs(topics.stream().distinct().map(KafkaClients::resource).toList())
        .values()
        .values()
        .stream()
        .flatMap(answer -> ifExists(answer).stream())
        .map(KafkaClients::byName)
        .toList();
  }

  public static ConfigResource resource(String topic) {
    return new ConfigResource(ConfigResource.Type.TOPIC, topic);
  }

  public static UnaryOperator<String> byName(org.apache.kafka.clients.admin.Config settings) {
    return name -> Optional.ofNullable(settings.get(name)).map(ConfigEntry::value).orElse("");
  }

  public <T> T get(Future<T> result) {
    try {
      return result.get();
    } catch (ExecutionException | InterruptedException e) {
      throw explain(e);
    }
  }

  public LakehopException explain(Throwable failure) {
    if (failure instanceof InterruptedException) {
      Thread.currentThread().interrupt();
    }
    return KafkaErrors.explain(failure, config.bootstrapServers());
  }
}
