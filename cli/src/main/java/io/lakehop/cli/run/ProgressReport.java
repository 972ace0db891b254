package io.lakehop.cli.run;

import static java.util.Objects.requireNonNull;

import io.lakehop.cli.print.Output;
import io.lakehop.cli.status.Status;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.TableState;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.StringJoiner;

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
  private final long sentBefore;
  private final long appliedBefore;
  private Instant lastTick = started;
  private Instant lastPrint = started;
  private String lastLine = "";

  ProgressReport(Config config) {
    this.config = config;
    this.log = new ControlLog(new KafkaClients(config)).refresh();
    this.applying =
        new Rate(
            config.lake() == null
                ? BUSY_LINES
                : config.lake().commitInterval().multipliedBy(3).plus(BUSY_LINES));
    Status status = Status.of(config, log);
    this.sentBefore = sent(status);
    sending.perSecond(sentBefore);
    this.appliedBefore = log.recordsApplied();
    applying.perSecond(appliedBefore);
  }

  boolean hasCaptureRun() {
    return log.mark().isPresent();
  }

  void tick() {
    Instant now = Instant.now();
    log.follow();
    Status status = Status.of(config, log);

    remark(status, true);
    if (now.isBefore(lastTick.plus(BUSY_LINES))) {
      return;
    }
    lastTick = now;
    StringJoiner line = new StringJoiner(" | ");
    if (config.mysql() != null) {
      line.add("to Kafka: " + (isFresh(log.markWrittenAt()) ? capture(status) : "starting"));
    }
    if (config.lake() != null) {
      line.add("to the lake: " + (hasCaptureRun() ? lake(status) : "waiting for cdc-to-kafka"));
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
    List<Status.Table> reading =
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
        ? "live, " + speed
        : Output.bytes(status.binlogBytesBehind())
            + " of binlog behind, "
            + speed
            + Output.eta(status.binlogBytesBehind(), shrinking);
  }

  private String lake(Status status) {
    long lag = lag(status);
    long rate = applying.perSecond(log.recordsApplied());
    return (lag == 0 ? "caught up" : Output.count(lag, "record") + " behind")
        + (rate == 0 ? "" : ", " + Output.count(rate, "row") + "/s")
        + (lag == 0 ? "" : Output.eta(lag, rate));
  }

  /**
   * Says once what is blocked, stale or retired. What an earlier run left may be mended by this
   * one.
   */
  private boolean remark(Status status, boolean onlyNews) {
    boolean blocked = false;
    List<TableState> states = log.tables();
    for (int i = 0; i < states.size(); i++) {
      TableState state = states.get(i);
      Status.Table table = status.tables().get(i);
      boolean ofLake = table.problem() != null && state.phase().isFlowing();
      if (ofLake && config.lake() == null) {
        continue;
      }
      blocked |= table.problem() != null;
      boolean news =
          ofLake
              ? isFresh(log.lakeReportedAt(state.table()))
              : config.mysql() == null || isFresh(log.markWrittenAt());
      if (news || !onlyNews) {
        String remark = Status.remark(table).orElse("");
        if (!remark.equals(remarks.put(table.table(), remark)) && !remark.isEmpty()) {
          System.err.println(remark);
        }
      }
    }
    return !blocked;
  }

  private boolean isFresh(Optional<Instant> time) {
    return time.filter(started::isBefore).isPresent();
  }

  boolean summarize() {
    // Finds out in seconds, where reading would take a minute, that Kafka is away.
    new KafkaClients(config).countBrokers();
    Status status = Status.of(config, log.refresh());
    boolean fine = remark(status, false);
    double seconds = Duration.between(started, Instant.now()).toMillis() / 1000.0;
    StringBuilder summary =
        new StringBuilder(String.format(Locale.ROOT, "Ran for %,.1f s.", seconds));
    if (config.mysql() != null) {
      summary.append(" To Kafka: ").append(moved(sent(status) - sentBefore, seconds));
    }
    if (config.lake() != null) {
      summary.append(" To the lake: ").append(moved(log.recordsApplied() - appliedBefore, seconds));
      summary.append(
          lag(status) == 0 ? "" : " It is " + Output.count(lag(status), "record") + " behind.");
    }
    long blocked = status.tables().stream().filter(table -> table.problem() != null).count();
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
    return status.tables().stream().mapToLong(Status.Table::lagRecords).sum();
  }

  @Override
  public void close() {
    log.close();
  }
}
