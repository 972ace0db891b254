package io.lakehop.kafka.status;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.state.Heartbeat;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A problem as {@code status}, the status page and the metrics show it.
 *
 * @param hop the command of the affected job; null for a problem of a table, or of both hops
 * @param table null for a problem of the whole pipeline
 * @param command the command that fixes or diagnoses the problem; null if there is none
 */
public record Alert(
    Severity severity,
    ProblemCode code,
    @Nullable String hop,
    @Nullable String table,
    String text,
    @Nullable String command) {
  private static final Duration LOW_HEADROOM = Duration.ofHours(6);

  /** An error means that rows which should arrive do not. */
  public enum Severity {
    ERROR,
    WARNING
  }

  /** A status's alerts, errors first. The config's sections say which hops should run. */
  public static List<Alert> in(Status status, boolean hasMySql, boolean hasLake) {
    List<Alert> all = new ArrayList<>(ofJobs(status, hasMySql, hasLake));
    status.servers().stream()
        .flatMap(server -> Stream.ofNullable(server.cdcToKafka().problem()))
        .skip(1)
        .forEach(
            problem -> all.add(ofPipeline(Severity.ERROR, Heartbeat.Hop.CDC_TO_KAFKA, problem)));
    if (status.sourceNote() != null) {
      Problem behind = new Problem(ProblemCode.REPLICA_BEHIND, status.sourceNote());
      all.add(ofPipeline(Severity.ERROR, null, behind));
    }
    Long headroom = status.binlogHeadroomSeconds();
    long lag = requireNonNullElse(status.sourceLagSeconds(), Long.MAX_VALUE);
    if (headroom != null && headroom < Math.min(lag, LOW_HEADROOM.toSeconds())) {
      String text =
          "MySQL may purge the binlog that cdc-to-kafka has yet to read in %,d min, and every table would be read again. Raise binlog_expire_logs_seconds, and see that it catches up."
              .formatted(Math.max(0, headroom) / 60);
      all.add(
          ofPipeline(Severity.WARNING, null, new Problem(ProblemCode.LOW_BINLOG_HEADROOM, text)));
    }
    boolean anyRuns = status.cdcToKafka().running() || status.kafkaToLake().running();
    // If an error already says to start the jobs, stopped derived tables need no alert each.
    boolean saysRun =
        !anyRuns
            && all.stream()
                .filter(each -> each.severity == Severity.ERROR)
                .anyMatch(each -> each.code == ProblemCode.JOB_NOT_RUNNING);
    for (TableStatus table : status.tables()) {
      if (!Set.of("retired", "loading", "computing").contains(table.phase())
          && !(table.phase().equals("stopped") && (saysRun || !table.stalled()))) {
        table.standing().ifPresent(text -> all.add(of(table, text)));
      }
      if (table.warning() != null) {
        String text = table.table() + ": " + table.warning();
        all.add(ofTable(Severity.WARNING, table, new Problem(ProblemCode.EARLIER_VALUES, text)));
      }
    }
    return all.stream().sorted(Comparator.comparing(Alert::severity)).toList();
  }

  /** Appends options to the command, such as the config file's path. */
  public Alert withOptions(String options) {
    return new Alert(severity, code, hop, table, text, command == null ? null : command + options);
  }

  public static boolean anyError(List<Alert> alerts) {
    return alerts.stream().anyMatch(each -> each.severity == Severity.ERROR);
  }

  private static List<Alert> ofJobs(Status status, boolean hasMySql, boolean hasLake) {
    Optional<Alert> hopOne =
        of(Heartbeat.Hop.CDC_TO_KAFKA, status.cdcToKafka(), hasMySql, status.kafkaToLake());
    Optional<Alert> hopTwo =
        of(Heartbeat.Hop.KAFKA_TO_LAKE, status.kafkaToLake(), hasLake, status.cdcToKafka());
    List<Alert> both = Stream.concat(hopOne.stream(), hopTwo.stream()).toList();
    if (both.size() == 2
        && both.get(0).severity == both.get(1).severity
        && both.stream().allMatch(each -> each.code == ProblemCode.JOB_NOT_RUNNING)) {
      String text = "Neither hop is running.";
      return List.of(
          new Alert(
              both.get(0).severity, ProblemCode.JOB_NOT_RUNNING, null, null, text, "lakehop run"));
    }
    return both;
  }

  /**
   * A hop's alert, if any. It is only a warning if the hop has caught up and ended, or if neither
   * hop has been started.
   */
  private static Optional<Alert> of(
      Heartbeat.Hop hop, JobStatus job, boolean isConfigured, JobStatus other) {
    if (job.problem() != null) {
      return Optional.of(ofPipeline(Severity.ERROR, hop, job.problem()));
    }
    if (job.running() || !(isConfigured || job.finished())) {
      return Optional.empty();
    }
    Severity severity = !job.finished() && other.running() ? Severity.ERROR : Severity.WARNING;
    String text =
        hop.command() + (job.finished() ? " has caught up and ended." : " is not running.");
    return Optional.of(ofPipeline(severity, hop, new Problem(ProblemCode.JOB_NOT_RUNNING, text)));
  }

  private static Alert ofPipeline(Severity severity, Heartbeat.@Nullable Hop hop, Problem problem) {
    String name = hop == null ? null : hop.command();
    boolean isDown = problem.code() == ProblemCode.JOB_NOT_RUNNING;
    String command = isDown ? "lakehop " + name : problem.command().orElse(null);
    return new Alert(severity, problem.code(), name, null, problem.message(), command);
  }

  private static Alert of(TableStatus table, String text) {
    if (table.problem() != null) {
      return ofTable(Severity.ERROR, table, table.problem().withMessage(text));
    }
    if (table.phase().equals("stopped")) {
      return new Alert(
          Severity.ERROR, ProblemCode.JOB_NOT_RUNNING, null, table.table(), text, "lakehop derive");
    }
    if (table.isStream()) {
      String advice =
          " To apply them, mend the stream's format or columns, and stop kafka-to-lake first.";
      return ofTable(Severity.WARNING, table, new Problem(ProblemCode.DEAD_LETTERS, text + advice));
    }
    return ofTable(Severity.WARNING, table, new Problem(ProblemCode.NOT_LIVE, text));
  }

  private static Alert ofTable(Severity severity, TableStatus table, Problem problem) {
    String command = problem.command(table.name()).orElse(null);
    return new Alert(severity, problem.code(), null, table.table(), problem.message(), command);
  }
}
