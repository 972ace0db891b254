package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.cdc.capture.Capture;
import io.lakehop.cli.run.LocalPipeline;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.ConfigPart;
import io.lakehop.model.config.ConfigReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.utils.Utils;
import org.awaitility.Awaitility;

/** Runs the hops in this process, for tests that need not start the command. */
final class InProcess {
  private InProcess() {}

  static Config config(Mirror mirror) {
    return ConfigReader.read(
        mirror.folder.resolve("lakehop.yaml"), ConfigPart.MYSQL, ConfigPart.KAFKA);
  }

  /** Runs hop 1 alone, until Kafka has all that MySQL has now. */
  static void catchUp(Mirror mirror) {
    try (Capture capture = capture(mirror, true)) {
      until(() -> !capture.step());
    }
  }

  /** Runs hop 2 alone, until it has caught up with Kafka. */
  static void apply(Mirror mirror) {
    long deadline = System.nanoTime() + Run.PATIENCE.toNanos();
    try (LocalPipeline hop2 =
        new LocalPipeline(
            ConfigReader.read(
                mirror.folder.resolve("lakehop.yaml"), ConfigPart.KAFKA, ConfigPart.LAKE),
            false,
            () -> {})) {
      assertThat(hop2.catchUp(() -> System.nanoTime() > deadline)).as("caught up in time").isTrue();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  static Capture capture(Mirror mirror, boolean untilCaughtUp) {
    return new Capture(
        config(mirror),
        untilCaughtUp,
        mirror.folder,
        mirror.folder.resolve("state"),
        System.currentTimeMillis());
  }

  /** Steps a hop 1 that was made without {@code untilCaughtUp}, until the condition holds. */
  static void step(Capture capture, Callable<Boolean> condition) {
    until(() -> capture.step() && condition.call());
  }

  static void until(Callable<Boolean> condition) {
    Awaitility.await()
        .atMost(Run.PATIENCE)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(condition);
  }

  /** The keys, values and headers of all the pipeline's topics, committed or not. */
  static String everythingInKafka(Mirror mirror) {
    Config config = config(mirror);
    StringBuilder text = new StringBuilder();
    try (KafkaConsumer<byte[], byte[]> consumer =
        new KafkaConsumer<>(
            Map.of(
                "bootstrap.servers",
                config.requireKafka().bootstrapServers(),
                "fetch.max.wait.ms",
                10),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      List<TopicPartition> all =
          consumer.listTopics().values().stream()
              .flatMap(List::stream)
              .filter(each -> each.topic().startsWith(config.name() + "."))
              .map(each -> new TopicPartition(each.topic(), each.partition()))
              .toList();
      consumer.assign(all);
      consumer.seekToBeginning(all);
      Map<TopicPartition, Long> ends = consumer.endOffsets(all);
      until(
          () -> {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(10))) {
              text.append(Utils.utf8(Objects.requireNonNullElse(record.key(), new byte[0])))
                  .append(Utils.utf8(Objects.requireNonNullElse(record.value(), new byte[0])));
              record.headers().forEach(header -> text.append(Utils.utf8(header.value())));
              text.append('\n');
            }
            return all.stream().allMatch(each -> consumer.position(each) >= ends.get(each));
          });
    }
    return text.toString();
  }
}
