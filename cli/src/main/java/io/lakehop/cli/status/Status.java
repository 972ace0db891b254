package io.lakehop.cli.status;

import io.lakehop.cli.print.Output;
import io.lakehop.cli.print.TextTable;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.Pulse;
import io.lakehop.contract.kafka.TopicRange;
import io.lakehop.contract.wire.Heartbeat;
import io.lakehop.contract.wire.Mark;
import io.lakehop.contract.wire.TableName;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a pipeline stands, from Kafka alone.
 *
 * @param cdcToKafka whether hop 1 is up; likewise {@code kafkaToLake}
 * @param sourceLagSeconds how far Kafka is behind MySQL's clock; null until hop 1 first catches up
 */
public record Status(
    String pipeline,
    @Nullable String binlogPosition,
    long binlogBytesBehind,
    Job cdcToKafka,
    Job kafkaToLake,
    @Nullable Long sourceLagSeconds,
    List<TableStatus> tables) {

  /**
   * A hop's signs of life.
   *
   * @param secondsSinceHeard null if it never ran
   */
  public record Job(boolean running, @Nullable Long secondsSinceHeard) {
    static Job of(ControlLog log, Heartbeat.Hop hop) {
      Optional<Duration> silence =
          log.heardAt(hop).map(time -> Duration.between(time, Instant.now()));
      return new Job(
          silence.filter(length -> length.compareTo(Pulse.SILENCE) < 0).isPresent(),
          silence.map(length -> Math.max(0, length.toSeconds())).orElse(null));
    }

    String text() {
      if (secondsSinceHeard == null) {
        return "has not run";
      }
      return (running ? "was heard " : "is down, and was last heard ")
          + Output.duration(secondsSinceHeard)
          + " ago";
    }
  }

  /** {@code streams} is what {@link StreamEnds} gives. */
  public static Status of(Config config, ControlLog log, Map<TableName, TopicRange> streams) {
    long now = System.currentTimeMillis();
    Optional<Mark> mark = log.mark();
    return new Status(
        config.name(),
        mark.map(last -> last.position().toString()).orElse(null),
        mark.map(Mark::bytesBehind).orElse(0L),
        Job.of(log, Heartbeat.Hop.CDC_TO_KAFKA),
        Job.of(log, Heartbeat.Hop.KAFKA_TO_LAKE),
        mark.filter(last -> last.sourceTime() > 0)
            .map(last -> Math.max(0, now - last.sourceTime()) / 1000)
            .orElse(null),
        Stream.concat(
                log.tables().stream().map(state -> TableStatus.of(state, log)),
                config.streams().stream()
                    .map(stream -> TableStatus.of(stream, streams.get(stream.table()), log)))
            .toList());
  }

  public String text() {
    if (binlogPosition == null && tables.isEmpty()) {
      return "Pipeline " + pipeline + " has not run yet. Start it with `lakehop run`.\n";
    }
    StringBuilder text = new StringBuilder();
    if (binlogPosition != null) {
      text.append("cdc-to-kafka ")
          .append(cdcToKafka.text())
          .append(". It is at ")
          .append(binlogPosition);
      if (sourceLagSeconds != null) {
        text.append(", ").append(Output.duration(sourceLagSeconds)).append(" behind MySQL");
      }
      text.append(".\n");
    }
    text.append("kafka-to-lake ").append(kafkaToLake.text()).append(".\n\n").append(grid());
    tables.forEach(
        table -> table.remark().ifPresent(remark -> text.append('\n').append(remark).append('\n')));
    return text.toString();
  }

  private TextTable grid() {
    TextTable grid =
        new TextTable(
            "TABLE",
            "PHASE",
            "TARGET",
            "LAKE ROWS",
            "ROWS READ",
            "CHANGES",
            "LAG (RECORDS)",
            "ZERO DATES",
            "DEAD LETTERS");
    for (TableStatus table : tables) {
      String phase = table.phase();
      if (table.problem() == null && table.loadedRows() != null && table.estimatedRows() != null) {
        phase +=
            " " + Math.min(99, 100 * table.loadedRows() / Math.max(1, table.estimatedRows())) + "%";
      }
      boolean stream = table.isStream();
      for (int i = 0; i < Math.max(1, table.targets().size()); i++) {
        TableStatus.InTarget target = table.targets().isEmpty() ? null : table.targets().get(i);
        grid.add(
            table.table(),
            target != null
                    && table.isBlockedInLake()
                    && target.problem() == null
                    && table.targets().stream().anyMatch(other -> other.problem() != null)
                ? "live"
                : phase + (target != null && target.oldColumns() ? ", old columns" : ""),
            target == null ? null : target.target(),
            target == null ? null : target.rows(),
            stream ? null : table.rowsRead(),
            stream ? null : table.changes(),
            target == null ? table.lagRecords() : target.lagRecords(),
            stream ? null : table.zeroDates(),
            stream && target != null ? target.deadLetters() : null);
      }
    }
    return grid.withoutEmptyColumns();
  }
}
