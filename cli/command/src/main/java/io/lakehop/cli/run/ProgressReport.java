package io.lakehop.cli.run;

import static java.util.Objects.requireNonNull;

import io.lakehop.cli.print.StatusText;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlState;
import io.lakehop.kafka.status.ServerStatus;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.StreamEnds;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.process.Rate;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.text.Output;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Prints a run's progress on stderr, from the records of the control topic. */
final class ProgressReport implements AutoCloseable {
  private static final Duration LINE_INTERVAL = Duration.ofSeconds(2);
  private static final Duration REPEAT_INTERVAL = Duration.ofMinutes(1);
  private static final long LIVE_BINLOG_BYTES = 1 << 20;

  private final Config config;
  private final ControlLog log;
  private final Instant started = Instant.now();
  private final Rate sending = new Rate(Duration.ofSeconds(5));
  private final Rate binlogShrinking = new Rate(Duration.ofSeconds(5));
  private final Rate applying;
  private final Map<String, String> remarks = new HashMap<>();
  private final Set<TableName> reportedBlocked = new HashSet<>();
  private final long sentBefore;

  private Instant lastTick = started;
  private Instant lastPrint = started;
  private String lastLine = "";
  private @Nullable String sourceNote;
  private Ends streamEnds;
  private CompletableFuture<Ends> nextStreamEnds;

  /** The offset ranges of the streams that were known when they were asked for. */
  private record Ends(Set<TableName> asked, Map<TableName, TopicRange> ranges) {
    static Ends of(Config config, List<StreamConfig> streams) {
      return new Ends(
          streams.stream().map(StreamConfig::table).collect(Collectors.toSet()),
          StreamEnds.of(config, streams));
    }
  }

  ProgressReport(Config config) {
    this.config = config;
    this.log = new ControlLog(new KafkaClients(config)).refresh();
    this.applying =
        new Rate(
            config.lake() == null
                ? LINE_INTERVAL
                : config.lake().commitInterval().multipliedBy(3).plus(LINE_INTERVAL));
    this.streamEnds = Ends.of(config, log.streams(config));
    this.nextStreamEnds = CompletableFuture.completedFuture(streamEnds);
    Status status = Status.of(config, log, streamEnds.ranges);
    this.sentBefore = sent(status);
    sending.perSecond(sentBefore);
    log.forgetApplied();
    applying.perSecond(0);
  }

  boolean hasHopOneRun() {
    return log.hasHopOneRun();
  }

  void tick() {
    Instant now = Instant.now();
    log.follow();
    streamEnds = nextStreamEnds.getNow(streamEnds);
    Status status = Status.of(config, log, streamEnds.ranges);

    reportTables(status, true);
    reportServers(status);
    reportReplicaLag(status);
    if (now.isBefore(lastTick.plus(LINE_INTERVAL))) {
      return;
    }
    lastTick = now;
    if (nextStreamEnds.isDone() && config.lake() != null) {
      // A failure is ignored, since the job itself reports a Kafka outage.
      Ends last = streamEnds;
      List<StreamConfig> streams = log.streams(config);
      nextStreamEnds =
          CompletableFuture.supplyAsync(() -> Ends.of(config, streams)).exceptionally(away -> last);
    }
    StringJoiner line = new StringJoiner(" | ");
    if (config.readsMySql()) {
      line.add("to Kafka: " + (hasCommittedInThisRun() ? hopOneProgress(status) : "starting"));
    }
    if (config.lake() != null) {
      line.add(
          "to the lake: "
              + (hasHopOneRun() || !config.streams().isEmpty()
                  ? hopTwoProgress(status)
                  : "waiting for cdc-to-kafka"));
    }
    if (!line.toString().equals(lastLine) || now.isAfter(lastPrint.plus(REPEAT_INTERVAL))) {
      lastLine = line.toString();
      lastPrint = now;
      System.err.println(lastLine);
    }
  }

  private String hopOneProgress(Status status) {
    long rate = sending.perSecond(sent(status));
    long shrinking = binlogShrinking.perSecond(-status.binlogBytesBehind());
    List<TableStatus> reading =
        status.tables().stream().filter(table -> table.loadedRows() != null).toList();
    String speed = Output.count(rate, "row") + "/s";
    if (!reading.isEmpty()) {
      long done = reading.stream().mapToLong(table -> requireNonNull(table.loadedRows())).sum();
      long all = reading.stream().mapToLong(table -> requireNonNull(table.estimatedRows())).sum();
      return String.format(
          Locale.ROOT,
          "reading %s, %,d of about %,d rows, %s%s",
          Output.count(reading.size(), "table"),
          done,
          all,
          speed,
          Output.eta(all - done, rate));
    }
    return status.binlogBytesBehind() < LIVE_BINLOG_BYTES
        ? (status.sourceNote() == null ? "live, " : "up to date with the replica, ") + speed
        : Output.bytes(status.binlogBytesBehind())
            + " of binlog behind, "
            + speed
            + Output.eta(status.binlogBytesBehind(), shrinking);
  }

  private String hopTwoProgress(Status status) {
    long lag = status.tables().stream().mapToLong(TableStatus::uncommitted).sum();
    long rate = applying.perSecond(log.recordsApplied());
    String idle = lag(status) == 0 ? "caught up" : "caught up, but for Hive's next commit";
    return (lag == 0 ? idle : Output.count(lag, "record") + " behind")
        + (rate == 0 ? "" : ", " + Output.count(rate, "row") + "/s")
        + (lag == 0 ? "" : Output.eta(lag, rate));
  }

  /**
   * Prints each blocked, stale or retired table once, and returns whether none is blocked. {@code
   * onlyThisRun} skips states from an earlier run, which this run may be about to clear.
   */
  private boolean reportTables(Status status, boolean onlyThisRun) {
    boolean blocked = false;
    for (TableStatus table : status.tables()) {
      boolean ofLake = table.isBlockedInLake() || table.isStream();
      // Derived tables print their own state.
      if (table.isDerived()
          || (ofLake && config.lake() == null)
          || (onlyThisRun && table.isStream() && !streamEnds.asked.contains(table.name()))) {
        continue;
      }
      blocked |= table.problem() != null;
      boolean current =
          ofLake
              ? isFromThisRun(
                  table.problem() == null
                      ? log.lakeReportedAt(table.name())
                      : log.lakeBlockedAt(table.name())
                          .or(
                              () ->
                                  log.lakeReportedAt(table.name())
                                      .filter(any -> table.shards() != null)))
              : !config.readsMySql()
                  || (table.name().isMerged()
                      ? hasCommittedInThisRun()
                      : isFromThisRun(log.serverOf(table.name()).markWrittenAt()));
      if (current || !onlyThisRun) {
        String remark = StatusText.remark(table).orElse("");
        if (!remark.equals(remarks.put(table.table(), remark)) && !remark.isEmpty()) {
          System.err.println(remark);
        }
        if (table.problem() != null) {
          reportedBlocked.add(table.name());
        } else if (reportedBlocked.remove(table.name())) {
          System.err.println(Output.printable(table.table() + " is no longer blocked."));
        }
      }
    }
    return !blocked;
  }

  /** Prints once why the source, a MySQL replica, is behind its primary. */
  private void reportReplicaLag(Status status) {
    if (hasCommittedInThisRun() && !Objects.equals(sourceNote, status.sourceNote())) {
      sourceNote = status.sourceNote();
      System.err.println(
          sourceNote == null
              ? "MySQL no longer holds the lake back."
              : Output.printable(sourceNote));
    }
  }

  private boolean hasCommittedInThisRun() {
    return log.servers().stream().anyMatch(server -> isFromThisRun(server.markWrittenAt()));
  }

  /** Prints once why one of several servers is not read, and returns whether all are. */
  private boolean reportServers(Status status) {
    boolean areRead = true;
    for (ServerStatus server : config.readsMySql() ? status.servers() : List.<ServerStatus>of()) {
      Problem problem = server.cdcToKafka().problem();
      boolean hasFailed =
          problem != null
              && isFromThisRun(
                  log.server(server.server())
                      .job(Heartbeat.Hop.CDC_TO_KAFKA)
                      .map(ControlState.Dated::at));
      String remark = problem != null && hasFailed ? problem.message() : "";
      if (!remark.equals(remarks.put("server " + server.server(), remark)) && hasFailed) {
        System.err.println(Output.printable(remark));
      }
      areRead &= !hasFailed;
    }
    return areRead;
  }

  private boolean isFromThisRun(Optional<Instant> time) {
    return time.filter(started::isBefore).isPresent();
  }

  /** Prints the run's totals. {@code derivedBehind} counts derived tables that are not current. */
  boolean summarize(int derivedBehind) {
    // Detects a Kafka outage in seconds. Reading the control topic would take a minute to fail.
    new KafkaClients(config).countBrokers();
    Status status = Status.of(config, log.refresh(), StreamEnds.of(config, log.streams(config)));
    reportReplicaLag(status);
    boolean fine = reportTables(status, false) && derivedBehind == 0;
    double seconds = Duration.between(started, Instant.now()).toMillis() / 1000.0;
    StringBuilder summary =
        new StringBuilder(String.format(Locale.ROOT, "Ran for %,.1f s.", seconds));
    if (config.readsMySql()) {
      summary.append(" To Kafka: ").append(moved(sent(status) - sentBefore, seconds));
    }
    if (config.lake() != null) {
      summary.append(" To the lake: ").append(moved(log.recordsApplied(), seconds));
      if (lag(status) != 0) {
        summary.append(" It is " + Output.count(lag(status), "record") + " behind.");
      }
      long deadLetters = status.tables().stream().mapToLong(TableStatus::deadLetters).sum();
      if (deadLetters != 0) {
        summary.append(" It holds " + Output.count(deadLetters, "dead letter") + ".");
      }
    }
    long blocked =
        derivedBehind
            + status.tables().stream()
                .filter(table -> table.problem() != null && !table.isDerived())
                .count();
    System.out.println(summary + (fine ? "" : " Blocked: " + Output.count(blocked, "table") + "."));
    return reportServers(status) && fine;
  }

  private static String moved(long count, double seconds) {
    return Output.count(count, "row")
        + ", "
        + Output.count(Math.round(count / seconds), "row")
        + "/s.";
  }

  private static long sent(Status status) {
    return status.tables().stream().mapToLong(table -> table.rowsRead() + table.changes()).sum();
  }

  private static long lag(Status status) {
    return status.tables().stream().mapToLong(TableStatus::lagRecords).sum();
  }

  @Override
  public void close() {
    log.close();
  }
}
