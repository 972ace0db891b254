package io.lakehop.bench;

import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.UUID;

/**
 * Names one benchmark's databases, topics and tables. Every name contains the benchmark's id, and
 * the benchmark touches nothing else on a server.
 *
 * @param folder holds the report, the logs, and a {@code work} folder that is deleted at the end
 */
record BenchNames(String id, Path folder) {

  static BenchNames create(Path output) {
    String id =
        DateTimeFormatter.ofPattern("uuuuMMdd_HHmmss", Locale.ROOT)
                .withZone(ZoneOffset.UTC)
                .format(Instant.now())
            + "_"
            + UUID.randomUUID().toString().substring(0, 4);
    try {
      return new BenchNames(
          id, Files.createDirectory(Files.createDirectories(output).resolve(id)).toAbsolutePath());
    } catch (IOException e) {
      throw LakehopException.setup(
          "Can't create a folder in " + output + ". Give --output a folder that you may write to.",
          e);
    }
  }

  Path work() {
    return folder.resolve("work");
  }

  /** The database in both MySQL and Iceberg. */
  String database() {
    return "lakehop_bench_" + id;
  }

  String hiveDatabase() {
    return database() + "_hive";
  }

  String shardDatabase() {
    return database() + "_shards";
  }

  TableName orders() {
    return new TableName(database(), "orders");
  }

  String topicPrefix() {
    return database().replace('_', '-');
  }

  String debeziumTopic() {
    return topicPrefix() + "." + orders();
  }

  String clicksTopic() {
    return topicPrefix() + ".clicks";
  }

  /** A pipeline's name, which is also the prefix of its topics. */
  String pipeline(Contender contender, int round) {
    return topicPrefix() + "-" + contender.key().replace('_', '-') + "-" + round;
  }

  String topic(Contender contender, Scenario scenario, int round) {
    boolean oneTopic = contender == Contender.LAKEHOP || contender == Contender.DEBEZIUM;
    return TopicNames.of(pipeline(contender, round), orders())
        + (oneTopic || scenario == Scenario.SNAPSHOT ? "" : ".updates");
  }

  /** A run's lake table. The updates go into the same table as the snapshot's rows. */
  String table(Contender contender, Scenario scenario, int round) {
    return (scenario == Scenario.CLICKS
            ? "clicks_"
            : scenario == Scenario.DEBEZIUM ? "debezium_" : "orders_")
        + contender.key()
        + "_"
        + round;
  }
}
