package io.lakehop.cli.status;

import io.lakehop.cli.print.Output;
import io.lakehop.cli.print.TextTable;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.Pulse;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Heartbeat;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.Mark;
import io.lakehop.contract.wire.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a pipeline stands, from its control topic alone.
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
    List<Table> tables) {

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

  /**
   * One table.
   *
   * @param loadedRows of the read under way, as is {@code estimatedRows}
   * @param lakeRows null until hop 2 has taken the table up
   * @param lagRecords records in Kafka that are not in the lake yet
   * @param note why a table is stale or retired
   */
  public record Table(
      String table,
      String phase,
      @Nullable Long loadedRows,
      @Nullable Long estimatedRows,
      long rowsRead,
      long changes,
      @Nullable Long lakeRows,
      long lagRecords,
      long zeroDates,
      @Nullable String note,
      @Nullable String problem) {}

  public static Status of(Config config, ControlLog log) {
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
        log.tables().stream().map(state -> table(state, log)).toList());
  }

  private static Table table(TableState state, ControlLog log) {
    Feed feed = state.feed();
    TableState.Read read = state.read();
    Optional<LakeState> lake = log.lakeState(state);
    String problem = log.problem(state).orElse(null);
    return new Table(
        state.table().toString(),
        problem != null ? "blocked" : state.phase().name().toLowerCase(Locale.ROOT),
        read == null ? null : read.rowsRead(),
        read == null ? null : read.rowsEstimated(),
        state.counts().read(),
        state.counts().changed(),
        lake.map(LakeState::rows).orElse(null),
        feed == null
            ? 0
            : feed.remainingAfter(lake.map(LakeState::offsets).orElse(feed.firstOffsets())),
        state.counts().zeroDates(),
        problem == null ? state.note() : null,
        problem);
  }

  public String text() {
    if (binlogPosition == null) {
      return "Pipeline " + pipeline + " has not run yet. Start it with `lakehop run`.\n";
    }
    StringBuilder text =
        new StringBuilder("cdc-to-kafka " + cdcToKafka.text() + ". It is at " + binlogPosition);
    if (sourceLagSeconds != null) {
      text.append(", ").append(Output.duration(sourceLagSeconds)).append(" behind MySQL");
    }
    TextTable grid =
        new TextTable(
            "TABLE", "PHASE", "LAKE ROWS", "ROWS READ", "CHANGES", "LAG (RECORDS)", "ZERO DATES");
    for (Table table : tables) {
      String phase = table.phase;
      if (table.problem == null && table.loadedRows != null && table.estimatedRows != null) {
        phase +=
            " " + Math.min(99, 100 * table.loadedRows / Math.max(1, table.estimatedRows)) + "%";
      }
      grid.add(
          table.table,
          phase,
          table.lakeRows,
          table.rowsRead,
          table.changes,
          table.lagRecords,
          table.zeroDates);
    }
    text.append(".\nkafka-to-lake ").append(kafkaToLake.text()).append(".\n\n").append(grid);
    for (Table table : tables) {
      remark(table).ifPresent(remark -> text.append('\n').append(remark).append('\n'));
    }
    return text.toString();
  }

  /** A sentence on a table that needs one. */
  public static Optional<String> remark(Table table) {
    if (table.problem != null) {
      return Optional.of(Output.blocked(table.table, table.problem));
    }
    String lead =
        table.phase.equals("retired") ? " is no longer mirrored. " : " is read again, because ";
    return Optional.ofNullable(table.note)
        .map(note -> Output.printable(table.table + lead + note + (note.endsWith(".") ? "" : ".")));
  }
}
