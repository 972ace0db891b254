package io.lakehop.cli.run;

import static java.util.Objects.requireNonNull;

import io.lakehop.cli.print.StatusText;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.status.Status;
import io.lakehop.kafka.status.StreamEnds;
import io.lakehop.kafka.status.TableStatus;
import io.lakehop.kafka.topic.TopicRange;
import io.lakehop.model.config.Config;
import io.lakehop.model.process.Rate;
import io.lakehop.model.schema.TableName;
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
import org.jspecify.annotations.Nullable;

/** Tells on stderr how a run is going, from the control topic. */
final class ProgressReport implements AutoCloseable {
  private static final Duration BUSY_LINES = Duration.ofSeconds(2);
  private static final Duration SAME_LINES = Duration.ofMinutes(1);
  private static final long NOTABLE_BINLOG = 1 << 20;

  private final Config config;
  private final ControlLog log;
  private final Instant started = Instant.now();
  private final Rate sending = new Rate(Duration.ofSeconds(5));
  private final Rate binlogShrinking = new Rate(Duration.ofSeconds(5));
  private final Rate applying;
  private final Map<String, String> remarks = new HashMap<>();
  private final Set<TableName> toldBlocked = new HashSet<>();
  private final long sentBefore;

  private Instant lastTick = started;
  private Instant lastPrint = started;
  private String lastLine = "";
  private @Nullable String sourceNote;
  private Map<TableName, TopicRange> streamEnds;
  private CompletableFuture<Map<TableName, TopicRange>> nextStreamEnds;

  ProgressReport(Config config) {
    this.config = config;
    this.log = new ControlLog(new KafkaClients(config)).refresh();
    this.applying =
        new Rate(
            config.lake() == null
                ? BUSY_LINES
                : config.lake().commitInterval().multipliedBy(3).plus(BUSY_LINES));
    this.streamEnds = StreamEnds.of(config);
    this.nextStreamEnds = CompletableFuture.completedFuture(streamEnds);
    Status status = Status.of(config, log, streamEnds);
    this.sentBefore = sent(status);
    sending.perSecond(sentBefore);
    log.forgetApplied();
    applying.perSecond(0);
  }

  boolean hasCaptureRun() {
    return log.mark().isPresent();
  }

  void tick() {
    Instant now = Instant.now();
    log.follow();
    streamEnds = nextStreamEnds.getNow(streamEnds);
    Status status = Status.of(config, log, streamEnds);

    remark(status, true);
    remarkOnSource(status);
    if (now.isBefore(lastTick.plus(BUSY_LINES))) {
      return;
    }
    lastTick = now;
    if (nextStreamEnds.isDone() && config.lake() != null) {
      // The job itself tells if Kafka is away.
      Map<TableName, TopicRange> last = streamEnds;
      nextStreamEnds =
          CompletableFuture.supplyAsync(() -> StreamEnds.of(config)).exceptionally(away -> last);
    }
    StringJoiner line = new StringJoiner(" | ");
    if (config.mysql() != null) {
      line.add("to Kafka: " + (isFresh(log.markWrittenAt()) ? capture(status) : "starting"));
    }
    if (config.lake() != null) {
      line.add(
          "to the lake: "
              + (hasCaptureRun() || !config.streams().isEmpty()
                  ? lake(status)
                  : "waiting for cdc-to-kafka"));
    }
    if (!line.toString().equals(lastLine) || now.isAfter(lastPrint.plus(SAME_LINES))) {
      lastLine = line.toString();
      lastPrint = now;
      System.err.println(lastLine);
    }
  }

  private String capture(Status status) {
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
    return status.binlogBytesBehind() < NOTABLE_BINLOG
        ? (status.sourceNote() == null ? "live, " : "up to date with the replica, ") + speed
        : Output.bytes(status.binlogBytesBehind())
            + " of binlog behind, "
            + speed
            + Output.eta(status.binlogBytesBehind(), shrinking);
  }

  private String lake(Status status) {
    long lag = status.tables().stream().mapToLong(TableStatus::uncommitted).sum();
    long rate = applying.perSecond(log.recordsApplied());
    String idle = lag(status) == 0 ? "caught up" : "caught up, but for Hive's next commit";
    return (lag == 0 ? idle : Output.count(lag, "record") + " behind")
        + (rate == 0 ? "" : ", " + Output.count(rate, "row") + "/s")
        + (lag == 0 ? "" : Output.eta(lag, rate));
  }

  /**
   * Says once what is blocked, stale or retired. What an earlier run left may be mended by this
   * one.
   */
  private boolean remark(Status status, boolean onlyNews) {
    boolean blocked = false;
    for (TableStatus table : status.tables()) {
      boolean ofLake = table.isBlockedInLake() || table.isStream();
      // The derived tables tell of themselves.
      if (table.isDerived() || (ofLake && config.lake() == null)) {
        continue;
      }
      blocked |= table.problem() != null;
      boolean news =
          ofLake
              ? isFresh(
                  table.problem() == null
                      ? log.lakeReportedAt(table.name())
                      : log.lakeBlockedAt(table.name()))
              : config.mysql() == null || isFresh(log.markWrittenAt());
      if (news || !onlyNews) {
        String remark = StatusText.remark(table).orElse("");
        if (!remark.equals(remarks.put(table.table(), remark)) && !remark.isEmpty()) {
          System.err.println(remark);
        }
        if (table.problem() != null) {
          toldBlocked.add(table.name());
        } else if (toldBlocked.remove(table.name())) {
          System.err.println(Output.printable(table.table() + " is no longer blocked."));
        }
      }
    }
    return !blocked;
  }

  /** Says once why a replica holds the lake back. */
  private void remarkOnSource(Status status) {
    if (isFresh(log.markWrittenAt()) && !Objects.equals(sourceNote, status.sourceNote())) {
      sourceNote = status.sourceNote();
      System.err.println(
          sourceNote == null
              ? "MySQL no longer holds the lake back."
              : Output.printable(sourceNote));
    }
  }

  private boolean isFresh(Optional<Instant> time) {
    return time.filter(started::isBefore).isPresent();
  }

  /** {@code heldUp} is the number of derived tables that are not up to date. */
  boolean summarize(int heldUp) {
    // Finds out in seconds, where reading would take a minute, that Kafka is away.
    new KafkaClients(config).countBrokers();
    Status status = Status.of(config, log.refresh(), StreamEnds.of(config));
    remarkOnSource(status);
    boolean fine = remark(status, false) && heldUp == 0;
    double seconds = Duration.between(started, Instant.now()).toMillis() / 1000.0;
    StringBuilder summary =
        new StringBuilder(String.format(Locale.ROOT, "Ran for %,.1f s.", seconds));
    if (config.mysql() != null) {
      summary.append(" To Kafka: ").append(moved(sent(status) - sentBefore, seconds));
    }
    if (config.lake() != null) {
      summary.append(" To the lake: ").append(moved(log.recordsApplied(), seconds));
      summary.append(
          lag(status) == 0 ? "" : " It is " + Output.count(lag(status), "record") + " behind.");
      long deadLetters = status.tables().stream().mapToLong(TableStatus::deadLetters).sum();
      summary.append(
          deadLetters == 0 ? "" : " It holds " + Output.count(deadLetters, "dead letter") + ".");
    }
    long blocked =
        heldUp
            + status.tables().stream()
                .filter(table -> table.problem() != null && !table.isDerived())
                .count();
    System.out.println(summary + (fine ? "" : " Blocked: " + Output.count(blocked, "table") + "."));
    return fine;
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
