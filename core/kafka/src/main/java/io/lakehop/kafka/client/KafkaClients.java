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

/**
 * Makes a pipeline's Kafka clients. The user's properties override our tuning, and never the
 * settings that the guarantees rest on.
 */
public final class KafkaClients {
  /** The largest record that a table's topic takes, unless the user sets another. */
  public static final int MAX_RECORD_BYTES = 64 << 20;

  public static final int BATCH_BYTES = 256 << 10;

  private static final String TRANSACTION_TIMEOUT = "transaction.timeout.ms";
  private static final int HEAP_PER_FETCHED_BYTE = 3_500;
  private static final Duration NEW_TOPIC_PATIENCE = Duration.ofSeconds(5);

  private final KafkaConfig config;
  private final String pipeline;

  public KafkaClients(Config config) {
    this.config = config.requireKafka();
    this.pipeline = config.name();
  }

  public KafkaClients(KafkaConfig config, String pipeline) {
    this.config = config;
    this.pipeline = pipeline;
  }

  public String controlTopic() {
    return TopicNames.control(pipeline);
  }

  public String transactionalId() {
    return pipeline + ".cdc-to-kafka";
  }

  public Admin admin() {
    return create(
        Admin::create,
        Map.of("request.timeout.ms", 30_000, "default.api.timeout.ms", 30_000),
        Map.of());
  }

  /** A consumer of committed records that belongs to no group and never skips an offset. */
  public KafkaConsumer<byte[], byte[]> consumer() {
    return create(
        BoundedConsumer::new,
        Map.of(
            "max.poll.records",
            20_000,
            "fetch.max.wait.ms",
            100,
            // An ordinary fetch then fits one poll, though lz4 shrinks rows up to 255 times.
            "fetch.max.bytes",
            (int) Math.min(512 << 10, Runtime.getRuntime().maxMemory() / HEAP_PER_FETCHED_BYTE),
            "receive.buffer.bytes",
            -1),
        Map.of(
            "isolation.level",
            "read_committed",
            "enable.auto.commit",
            false,
            "auto.offset.reset",
            "none",
            "allow.auto.create.topics",
            false));
  }

  /** Hop 1's producer. Its id is fixed, so starting it fences any earlier one. */
  public KafkaProducer<byte[], byte[]> transactionalProducer() {
    return producer(
        Map.of(
            "batch.size",
            BATCH_BYTES,
            "linger.ms",
            20,
            "compression.type",
            "lz4",
            "buffer.memory",
            2L * MAX_RECORD_BYTES,
            "max.request.size",
            MAX_RECORD_BYTES,
            "send.buffer.bytes",
            -1,
            TRANSACTION_TIMEOUT,
            Long.toString(transactionTimeout().toMillis())),
        Map.of("transactional.id", transactionalId(), "enable.idempotence", true, "acks", "all"));
  }

  public Duration transactionTimeout() {
    String millis = config.properties().reveal().getOrDefault(TRANSACTION_TIMEOUT, "").strip();
    // Kafka's client refuses one that is no number.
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
        tuning,
        fixed);
  }

  private <T> T create(
      Function<Map<String, Object>, T> factory,
      Map<String, Object> tuning,
      Map<String, Object> fixed) {
    Map<String, Object> all = new HashMap<>(tuning);
    all.put("enable.metrics.push", false);
    all.putAll(config.properties().reveal());
    // With one from the config, all clients and pipelines would fence each other.
    all.remove("transactional.id");
    all.putAll(fixed);
    all.put("bootstrap.servers", config.bootstrapServers());
    try {
      return factory.apply(all);
    } catch (KafkaException e) {
      throw refusal(e, all.containsKey("sasl.jaas.config"));
    }
  }

  /** A client that can't even be made has wrong settings, so trying again is no use. */
  private LakehopException refusal(KafkaException failure, boolean hasLogin) {
    if (Causes.find(failure, ConfigException.class).isPresent()) {
      // A broker's name can go with its container, and come back with it.
      return explain(
          Stream.of(config.bootstrapServers().split(",")).allMatch(BrokerProbe::isUnknown)
              ? new UnknownHostException("no such host")
              : failure);
    }
    boolean badPem = Causes.find(failure, InvalidConfigurationException.class).isPresent();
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

  /** Counts the brokers, and so finds out within seconds whether Kafka is there. */
  public int countBrokers() {
    boolean hasAnswered =
        !config.securityProtocol().endsWith("SSL")
            && Stream.of(config.bootstrapServers().split(","))
                .parallel()
                .map(BrokerProbe::check)
                .toList()
                .contains(true);
    // On a busy machine, the client can take longer to start than a broker that is up to answer.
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

  public Optional<TopicDescription> ifExists(Future<TopicDescription> answer) {
    try {
      return Optional.of(answer.get());
    } catch (ExecutionException | InterruptedException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        return Optional.empty();
      }
      throw explain(e);
    }
  }

  /** Whether the feed's topic is there, and is not a later one of the same name. */
  public boolean hasTopic(Admin admin, Feed feed) {
    return feed.topicId().equals(topicIds(admin, Set.of(feed.topic())).get(feed.topic()));
  }

  /** The same, for a topic that should be there. A broker can hear of a new one late. */
  public boolean awaitTopic(Admin admin, Feed feed) {
    long deadline = System.nanoTime() + NEW_TOPIC_PATIENCE.toNanos();
    while (!hasTopic(admin, feed)) {
      if (System.nanoTime() > deadline) {
        return false;
      }
      LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
    }
    return true;
  }

  /** Tries for a few seconds to add a record to the control topic, if that exists. */
  public void tryToTell(ControlRecord record) {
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

  /** The id of each of these topics that exists. */
  public Map<String, String> topicIds(Admin admin, Set<String> topics) {
    Map<String, String> ids = new HashMap<>();
    admin
        .describeTopics(topics)
        .topicNameValues()
        .forEach(
            (name, answer) ->
                ifExists(answer).ifPresent(topic -> ids.put(name, topic.topicId().toString())));
    return ids;
  }

  /**
   * One offset for each of a topic's first so many partitions. A topic that was just created is
   * waited for, since the client gives up at once if its broker has not heard of it yet.
   */
  public List<Long> offsets(
      Admin admin, String topic, int partitions, OffsetSpec spec, IsolationLevel isolation) {
    List<TopicPartition> all = partitionsOf(topic, partitions);
    long deadline = System.nanoTime() + NEW_TOPIC_PATIENCE.toNanos();
    while (true) {
      ListOffsetsResult answer =
          admin.listOffsets(
              all.stream().collect(Collectors.toMap(each -> each, each -> spec)),
              new ListOffsetsOptions(isolation));
      try {
        return all.stream().map(each -> get(answer.partitionResult(each)).offset()).toList();
      } catch (LakehopException e) {
        if (Causes.find(e, UnknownTopicOrPartitionException.class).isEmpty()
            || System.nanoTime() > deadline) {
          throw e;
        }
        LockSupport.parkNanos(Duration.ofMillis(20).toNanos());
      }
    }
  }

  /** The ends of a topic's first so many partitions, with the records of open transactions. */
  public List<Long> endOffsets(Admin admin, String topic, int partitions) {
    return offsets(admin, topic, partitions, OffsetSpec.latest(), IsolationLevel.READ_UNCOMMITTED);
  }

  public static List<TopicPartition> partitionsOf(String topic, int count) {
    return IntStream.range(0, count)
        .mapToObj(partition -> new TopicPartition(topic, partition))
        .toList();
  }

  /** A topic's settings, by name. One that the broker lacks is empty. */
  public UnaryOperator<String> settings(Admin admin, String topic) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
    return byName(
        get(requireNonNull(admin.describeConfigs(List.of(resource)).values().get(resource))));
  }

  public static UnaryOperator<String> byName(org.apache.kafka.clients.admin.Config settings) {
    return name -> Optional.ofNullable(settings.get(name)).map(ConfigEntry::value).orElse("");
  }

  public <T> T get(Future<T> answer) {
    try {
      return answer.get();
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
