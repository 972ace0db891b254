package io.lakehop.bench;

import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TopicNames;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.UUID;
import org.apache.commons.io.FileUtils;
import org.jspecify.annotations.Nullable;

/**
 * The names of one benchmark. All that it makes on any server carries its id, and it touches
 * nothing else.
 *
 * @param folder has its report, its logs, and under {@code work} what is deleted at the end
 */
public record Scope(String id, Path folder) {

  public static Scope create(Path output) {
    String id =
        DateTimeFormatter.ofPattern("uuuuMMdd_HHmmss", Locale.ROOT)
                .withZone(ZoneOffset.UTC)
                .format(Instant.now())
            + "_"
            + UUID.randomUUID().toString().substring(0, 4);
    try {
      return new Scope(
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

  public void deleteWork() {
    FileUtils.deleteQuietly(work().toFile());
  }

  /** In MySQL and in Iceberg. */
  String database() {
    return "lakehop_bench_" + id;
  }

  String hiveDatabase() {
    return database() + "_hive";
  }

  TableName orders() {
    return new TableName(database(), "orders");
  }

  String topicPrefix() {
    return database().replace('_', '-');
  }

  String clicksTopic() {
    return topicPrefix() + ".clicks";
  }

  /** The name of a pipeline, which is also the start of its topics'. */
  String pipeline(Contender contender, int round) {
    return topicPrefix() + "-" + contender.key().replace('_', '-') + "-" + round;
  }

  String topic(Contender contender, Work work, int round) {
    boolean oneTopic = contender == Contender.LAKEHOP || contender == Contender.DEBEZIUM;
    return TopicNames.of(pipeline(contender, round), orders())
        + (oneTopic || work == Work.SNAPSHOT ? "" : ".updates");
  }

  /** The lake table of a run. The updates go into the one that has the rows. */
  String table(Contender contender, Work work, int round) {
    return (work == Work.CLICKS ? "clicks_" : "orders_") + contender.key() + "_" + round;
  }

  List<String> hopArguments(Path file, Work work, int round, @Nullable Integer parallelism) {
    return List.of(
        file.toString(),
        id,
        folder.toString(),
        work.name(),
        Integer.toString(round),
        Objects.toString(parallelism, ""));
  }

  /**
   * The config of the run that {@link #hopArguments} stand for. So no secret is written or passed
   * anywhere.
   */
  public static Config configOf(List<String> arguments) {
    return new HopConfig(
            new Scope(arguments.get(1), Path.of(arguments.get(2))),
            Servers.read(Path.of(arguments.get(0))),
            arguments.get(5).isEmpty() ? null : Integer.valueOf(arguments.get(5)))
        .of(Work.valueOf(arguments.get(3)), Integer.parseInt(arguments.get(4)));
  }
}
