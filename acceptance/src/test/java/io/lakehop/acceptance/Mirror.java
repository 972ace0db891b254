package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.lakehop.contract.config.ConfigReader;
import io.lakehop.contract.config.Part;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.BinlogPosition;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableState;
import io.lakehop.contract.wire.TopicNames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;

/** A pipeline under test: its folder, its config file, and ways to see what it did. */
final class Mirror implements AutoCloseable {
  final Path folder;

  private final String name;
  private final Database mysql;
  private final List<Run> runs = new ArrayList<>();
  private final KafkaClients clients;
  private final ControlLog log;

  /** Mirrors every table of the databases that match a glob. */
  Mirror(String name, Database mysql, String databases) {
    this.name = name;
    this.mysql = mysql;
    this.folder = Servers.folder(name);
    write(
        """
        name: %s
        mysql:
          host: 127.0.0.1
          port: %d
          user: cdc
          password: %s
          tables: ["%s.*"]
          snapshot: {chunk-rows: 100000}
        kafka:
          bootstrap-servers: %s
          topics: {partitions: 2}
        lake:
          commit-interval: 1s
          iceberg:
            catalog: {type: hadoop, warehouse: ./warehouse}
        """
            .formatted(
                name,
                mysql.server().port(),
                Servers.PASSWORD,
                databases,
                Servers.kafka().bootstrapServers()));
    this.clients = new KafkaClients(ConfigReader.read(folder.resolve("lakehop.yaml"), Part.KAFKA));
    this.log = new ControlLog(clients);
  }

  /** Creates a database, and a pipeline of the same name for it. */
  static Mirror of(String database, String script) {
    Servers.mysql().create(database, script);
    return new Mirror(database, Servers.mysql(), database);
  }

  Mirror replace(String from, String to) {
    assertThat(config()).contains(from);
    return write(config().replace(from, to));
  }

  Mirror append(String yaml) {
    return write(config() + yaml + "\n");
  }

  String config() {
    try {
      return Files.readString(folder.resolve("lakehop.yaml"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Mirror write(String yaml) {
    try {
      Files.writeString(folder.resolve("lakehop.yaml"), yaml);
      return this;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Run start(String... arguments) {
    Run run = new Run(folder, List.of(arguments));
    runs.add(run);
    return run;
  }

  Run catchUp(int exitCode) {
    return start("run", "--until-caught-up").exits(exitCode);
  }

  ControlLog log() {
    return log.refresh();
  }

  KafkaClients kafka() {
    return clients;
  }

  TableState state(String table) {
    return log().tables().stream()
        .filter(state -> state.table().table().equals(table))
        .findFirst()
        .orElseThrow();
  }

  /** Waits until a running pipeline has applied all that MySQL has now, or blocked its table. */
  void awaitCaughtUp(Run run) {
    BinlogPosition end = mysql.position();
    run.until(
        () ->
            log().mark().filter(mark -> mark.position().hasReached(end)).isPresent()
                && log.openRequests().isEmpty()
                && log.tables().stream().noneMatch(state -> state.read() != null));
    List<TableState> sent = log.tables();
    run.until(() -> sent.stream().allMatch(this::isApplied));
  }

  private boolean isApplied(TableState state) {
    return state.feed() == null
        || log()
            .lakeState(state)
            .filter(
                lake -> lake.problem() != null || state.feed().remainingAfter(lake.offsets()) == 0)
            .isPresent();
  }

  Contents spark(String sql) {
    return Spark.sql(folder.resolve("warehouse"), sql);
  }

  void assertEqual(TableName table) {
    spark("SELECT * FROM " + table.quoted()).assertEqualTo(Contents.expected(mysql, table), table);
  }

  void assertEqual(String table) {
    assertEqual(new TableName(name, table));
  }

  /** Every committed record of a table's topic, in order within each partition. */
  List<ConsumerRecord<byte[], byte[]>> records(TableName table) {
    try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
      List<TopicPartition> partitions =
          consumer.partitionsFor(TopicNames.of(name, table)).stream()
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
    }
  }

  /** The topic's latest value for each key that is not deleted. */
  Map<String, String> upserted(TableName table) {
    Map<String, String> rows = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : records(table)) {
      rows.compute(
          new String(record.key(), UTF_8),
          (key, old) -> record.value() == null ? null : new String(record.value(), UTF_8));
    }
    return rows;
  }

  @Override
  public void close() {
    runs.forEach(Run::close);
    log.close();
  }
}
