package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.lakehop.kafka.client.KafkaClients;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;

/** A topic that a test writes, as another program would. */
final class Topic implements AutoCloseable {
  private final String name;
  private final KafkaClients clients;
  private final Admin admin;
  private final KafkaProducer<byte[], byte[]> producer;

  /** Refers to a topic that exists, or that {@link #create} will make. */
  Topic(Mirror pipeline, String name) {
    this.name = name;
    this.clients = pipeline.kafka();
    this.admin = clients.admin();
    this.producer = clients.plainProducer();
  }

  /** Every committed record of any topic, in order within each partition. */
  static List<ConsumerRecord<byte[], byte[]>> records(KafkaClients clients, String topic) {
    return records(clients, List.of(topic));
  }

  /** The topics of a pipeline. */
  static List<String> namesOf(Mirror pipeline) {
    try (Admin admin = pipeline.kafka().admin()) {
      String prefix = pipeline.kafka().controlTopic().replace(".control", ".");
      return pipeline.kafka().get(admin.listTopics().names()).stream()
          .filter(name -> name.startsWith(prefix))
          .toList();
    }
  }

  /** The records of all a pipeline's topics that have any. */
  static Map<String, List<ConsumerRecord<byte[], byte[]>>> recordsOfAll(Mirror pipeline) {
    return records(pipeline.kafka(), namesOf(pipeline)).stream()
        .collect(Collectors.groupingBy(ConsumerRecord::topic));
  }

  private static List<ConsumerRecord<byte[], byte[]>> records(
      KafkaClients clients, List<String> topics) {
    KafkaConsumer<byte[], byte[]> consumer = clients.consumer();
    try {
      List<TopicPartition> partitions =
          topics.stream()
              .flatMap(topic -> consumer.partitionsFor(topic).stream())
              .map(each -> new TopicPartition(each.topic(), each.partition()))
              .toList();
      consumer.assign(partitions);
      consumer.seekToBeginning(partitions);
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
      await()
          .atMost(Run.PATIENCE)
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .until(
              () -> {
                consumer.poll(Duration.ofMillis(10)).forEach(records::add);
                return partitions.stream()
                    .allMatch(each -> consumer.position(each) >= ends.get(each));
              });
      return records;
    } finally {
      consumer.close(Duration.ZERO);
    }
  }

  /** The latest value of each key that is not deleted. */
  static Map<String, String> upserted(List<ConsumerRecord<byte[], byte[]>> records) {
    Map<String, String> rows = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      rows.compute(
          new String(record.key(), UTF_8),
          (key, old) -> record.value() == null ? null : new String(record.value(), UTF_8));
    }
    return rows;
  }

  Topic create(int partitions) {
    await()
        .atMost(Run.PATIENCE)
        .ignoreExceptions()
        .until(
            () ->
                clients.get(
                        admin
                            .createTopics(List.of(new NewTopic(name, partitions, (short) 1)))
                            .topicId(name))
                    != null);
    // A leader that comes up between a producer's first two batches refuses the first for good.
    await()
        .atMost(Run.PATIENCE)
        .pollDelay(Duration.ZERO)
        .ignoreExceptions()
        .until(() -> clients.endOffsets(admin, name, partitions).size() == partitions);
    return this;
  }

  void delete() {
    clients.get(admin.deleteTopics(List.of(name)).all());
  }

  void growTo(int partitions) {
    clients.get(admin.createPartitions(Map.of(name, NewPartitions.increaseTo(partitions))).all());
  }

  void set(String key, String value) {
    AlterConfigOp change = new AlterConfigOp(new ConfigEntry(key, value), AlterConfigOp.OpType.SET);
    clients.get(
        admin
            .incrementalAlterConfigs(
                Map.of(new ConfigResource(ConfigResource.Type.TOPIC, name), List.of(change)))
            .all());
    await()
        .atMost(Run.PATIENCE)
        .until(() -> clients.settings(admin, name).apply(key).equals(value));
  }

  /** Deletes a partition's records below an offset, as retention would. */
  void expireBelow(int partition, long offset) {
    set("cleanup.policy", "delete");
    await()
        .atMost(Run.PATIENCE)
        .ignoreExceptions()
        .until(
            () ->
                clients.get(
                        admin
                            .deleteRecords(
                                Map.of(
                                    new TopicPartition(name, partition),
                                    RecordsToDelete.beforeOffset(offset)))
                            .all())
                    == null);
  }

  Topic send(int partition, String... values) {
    Stream.of(values)
        .map(value -> producer.send(record(partition, null, value)))
        .toList()
        .forEach(clients::get);
    return this;
  }

  /** In the key and the value, a single quote stands for a double one. Either may be null. */
  Topic sendJson(int partition, String key, String value) {
    sendBytes(partition, json(key), json(value));
    return this;
  }

  private static byte[] json(String text) {
    return text == null ? null : text.replace('\'', '"').getBytes(UTF_8);
  }

  void send(ProducerRecord<byte[], byte[]> record) {
    clients.get(producer.send(record));
  }

  void sendAt(int partition, Instant timestamp, String value) {
    clients.get(producer.send(record(partition, timestamp.toEpochMilli(), value)));
  }

  void sendBytes(int partition, byte[] key, byte[] value) {
    clients.get(producer.send(new ProducerRecord<>(name, partition, key, value)));
  }

  void sendInTransaction(int partition, boolean commits, String value) {
    try (KafkaProducer<byte[], byte[]> own =
        clients.producer(Map.of(), Map.of("transactional.id", name))) {
      own.initTransactions();
      own.beginTransaction();
      clients.get(own.send(record(partition, null, value)));
      if (commits) {
        own.commitTransaction();
      } else {
        own.abortTransaction();
      }
    }
  }

  private ProducerRecord<byte[], byte[]> record(int partition, Long timestamp, String value) {
    return new ProducerRecord<>(name, partition, timestamp, null, value.getBytes(UTF_8));
  }

  @Override
  public void close() {
    producer.close();
    admin.close();
  }
}
