package io.lakehop.cli.print;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.kafka.status.Alert;
import io.lakehop.kafka.status.JobStatus;
import io.lakehop.kafka.status.ServerStatus;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.text.Output;
import io.lakehop.model.text.TextTable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Formats a pipeline's {@link Status} for a terminal. */
public final class StatusText {
  private StatusText() {}

  public static String of(Status status, List<Alert> alerts) {
    if (status.binlogPosition() == null
        && !Alert.anyError(alerts)
        && status.tables().stream()
            .allMatch(table -> table.phase().equals("new") && table.lagRecords() == 0)) {
      return "Pipeline " + status.pipeline() + " has not run yet. Start it with `lakehop run`.\n";
    }
    StringBuilder text = new StringBuilder();
    for (Alert alert : alerts) {
      if (alert.table() == null
          && alert.severity() == Alert.Severity.ERROR
          && alert.code() != ProblemCode.REPLICA_BEHIND) {
        text.append(
            (status.servers().isEmpty() || !Heartbeat.Hop.CDC_TO_KAFKA.command().equals(alert.hop())
                    ? "Rows are not arriving. "
                    : "A server's rows are not arriving. ")
                + Output.printable(alert.text())
                + "\n\n");
      }
    }
    status.servers().forEach(server -> text.append(hopOne(server)));
    if (status.binlogPosition() != null && status.servers().isEmpty()) {
      text.append(
          hopOne(
              new ServerStatus(
                  null,
                  status.binlogPosition(),
                  status.binlogBytesBehind(),
                  status.cdcToKafka(),
                  status.sourceLagSeconds(),
                  status.sourceNote(),
                  status.binlogHeadroomSeconds())));
    }
    text.append("kafka-to-lake " + of(status.kafkaToLake()) + ".\n\n" + grid(status.tables()));
    for (TableStatus table : status.tables()) {
      remark(table).ifPresent(remark -> text.append("\n" + remark + "\n"));
    }
    return text.toString();
  }

  private static String hopOne(ServerStatus status) {
    String job =
        "cdc-to-kafka " + (status.server() == null ? "" : "on server " + status.server() + " ");
    if (status.binlogPosition() == null) {
      return job + "has not read it yet.\n";
    }
    Long lag = status.sourceLagSeconds();
    Long headroom = status.binlogHeadroomSeconds();
    return job
        + of(status.cdcToKafka())
        + (". It is at " + status.binlogPosition() + ", ")
        + (lag == null ? "an unknown time" : Output.duration(lag))
        + " behind MySQL"
        + (headroom == null
            ? ""
            : ", which keeps that binlog for " + Output.duration(headroom) + " more")
        + ".\n"
        + (status.sourceNote() == null ? "" : Output.printable(status.sourceNote()) + "\n");
  }

  private static String of(JobStatus job) {
    Long silence = job.secondsSinceHeard();
    return silence == null
        ? "has not run"
        : (job.running()
                ? "was heard "
                : job.finished() ? "caught up and ended " : "is down, and was last heard ")
            + Output.duration(silence)
            + " ago";
  }

  /** Why a table is blocked or not live, and its warning. Empty for a healthy table. */
  public static Optional<String> remark(TableStatus table) {
    return Stream.concat(
            table.standing().stream(),
            Stream.ofNullable(table.warning())
                .map(text -> "warning: " + table.table() + ": " + text))
        .map(Output::printable)
        .reduce((first, second) -> first + "\n" + second);
  }

  /** A line for each table that is further behind than a limit, or has never run. */
  public static List<String> breaches(Status status, boolean hasMySql, Duration limit) {
    List<String> lines = new ArrayList<>();
    if (status.binlogPosition() == null && (hasMySql || status.tables().isEmpty())) {
      lines.add("cdc-to-kafka has not run yet.");
    }
    if (status.isLagUnknown()) {
      lines.add(
          Output.printable(
                  "The lag behind MySQL is unknown. " + requireNonNullElse(status.sourceNote(), ""))
              .strip());
    }
    for (TableStatus table : status.tables()) {
      Long lag = table.lagSeconds();
      if (table.phase().equals("new")) {
        lines.add(Output.printable(table.table() + " has not run yet."));
      } else if (lag != null && Duration.ofSeconds(lag).compareTo(limit) > 0) {
        lines.add(Output.printable(table.table() + " is " + Output.duration(lag) + " behind."));
      }
    }
    return lines;
  }

  private static TextTable grid(List<TableStatus> tables) {
    TextTable grid =
        new TextTable(
                "TABLE",
                "PHASE",
                "TARGET",
                "LAKE ROWS",
                "ROWS READ",
                "CHANGES",
                "LAG (RECORDS)",
                "LAG",
                "ZERO DATES",
                "DEAD LETTERS")
            .withNumbersFrom(3);
    for (TableStatus table : tables) {
      String phase = table.stalled() && !table.isDerived() ? "stalled" : table.phase();
      if (table.problem() == null && table.loadedRows() != null && table.estimatedRows() != null) {
        phase +=
            " " + Math.min(99, 100 * table.loadedRows() / Math.max(1, table.estimatedRows())) + "%";
      }
      boolean ofMySql = table.isOfMySql();
      for (int i = 0; i < Math.max(1, table.targets().size()); i++) {
        TableStatus.InTarget target = table.targets().isEmpty() ? null : table.targets().get(i);
        grid.add(
            table.table()
                + (table.shards() == null
                    ? ""
                    : " (" + Output.count(table.shards().count(), "shard") + ")"),
            target != null
                    && table.isBlockedInLake()
                    && target.problem() == null
                    && table.targets().stream().anyMatch(other -> other.problem() != null)
                ? "live"
                : phase + (target != null && target.oldColumns() ? ", old columns" : ""),
            target == null ? null : target.target(),
            target == null ? null : target.rows(),
            ofMySql ? table.rowsRead() : null,
            ofMySql ? table.changes() : null,
            table.isDerived() ? null : target == null ? table.lagRecords() : target.lagRecords(),
            Optional.ofNullable(target == null ? table.lagSeconds() : target.lagSeconds())
                .map(Output::duration)
                .orElse(null),
            ofMySql ? table.zeroDates() : null,
            table.isStream() && target != null ? target.deadLetters() : null);
      }
    }
    return grid.withoutEmptyColumns();
  }
}
