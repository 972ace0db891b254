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
 * A problem as {@code status}, the page and the metrics tell it.
 *
 * @param hop the command of the job that has it; null for one of a table, or of both hops
 * @param table null if it is the pipeline's
 * @param command what mends it, or else finds out what to mend; null if no command does
 */
public record Alert(
    Severity severity,
    ProblemCode code,
    @Nullable String hop,
    @Nullable String table,
    String text,
    @Nullable String command) {
  private static final Duration LOW_HEADROOM = Duration.ofHours(6);

  /** Whether rows that should arrive do not. */
  public enum Severity {
    ERROR,
    WARNING
  }

  /** The worst first. The config tells by its sections which hops should run. */
  public static List<Alert> in(Status status, boolean hasMySql, boolean hasLake) {
    List<Alert> all = new ArrayList<>(ofJobs(status, hasMySql, hasLake));
    if (status.sourceNote() != null) {
      all.add(
          ofPipeline(
              Severity.ERROR, null, new Problem(ProblemCode.REPLICA_BEHIND, status.sourceNote())));
    }
    Long headroom = status.binlogHeadroomSeconds();
    long lag = requireNonNullElse(status.sourceLagSeconds(), Long.MAX_VALUE);
    if (headroom != null && headroom < Math.min(lag, LOW_HEADROOM.toSeconds())) {
      all.add(
          ofPipeline(
              Severity.WARNING,
              null,
              new Problem(
                  ProblemCode.LOW_BINLOG_HEADROOM,
                  "MySQL may purge the binlog that cdc-to-kafka has yet to read in %,d min, and every table would be read again. Raise binlog_expire_logs_seconds, and see that it catches up."
                      .formatted(Math.max(0, headroom) / 60))));
    }
    boolean anyRuns = status.cdcToKafka().running() || status.kafkaToLake().running();
    boolean saysRun =
        !anyRuns
            && all.stream()
                .anyMatch(
                    each ->
                        each.code == ProblemCode.JOB_NOT_RUNNING
                            && each.severity == Severity.ERROR);
    for (TableStatus table : status.tables()) {
      if (!Set.of("retired", "loading", "computing").contains(table.phase())
          && !(table.phase().equals("stopped") && (saysRun || !table.stalled()))) {
        table.standing().ifPresent(text -> all.add(of(table, text)));
      }
      if (table.warning() != null) {
        all.add(
            new Alert(
                Severity.WARNING,
                ProblemCode.EARLIER_VALUES,
                null,
                table.table(),
                table.table() + ": " + table.warning(),
                null));
      }
    }
    return all.stream().sorted(Comparator.comparing(Alert::severity)).toList();
  }

  /** With what its command needs to find the config. */
  public Alert withOptions(String options) {
    return new Alert(severity, code, hop, table, text, command == null ? null : command + options);
  }

  public static boolean anyError(List<Alert> alerts) {
    return alerts.stream().anyMatch(each -> each.severity == Severity.ERROR);
  }

  private static List<Alert> ofJobs(Status status, boolean hasMySql, boolean hasLake) {
    Optional<Alert> capture =
        of(Heartbeat.Hop.CDC_TO_KAFKA, status.cdcToKafka(), hasMySql, status.kafkaToLake());
    Optional<Alert> apply =
        of(Heartbeat.Hop.KAFKA_TO_LAKE, status.kafkaToLake(), hasLake, status.cdcToKafka());
    List<Alert> both = Stream.concat(capture.stream(), apply.stream()).toList();
    return both.size() == 2
            && both.stream()
                .allMatch(
                    each ->
                        each.code == ProblemCode.JOB_NOT_RUNNING
                            && each.severity == both.get(0).severity)
        ? List.of(
            new Alert(
                both.get(0).severity,
                ProblemCode.JOB_NOT_RUNNING,
                null,
                null,
                "Neither hop is running.",
                "lakehop run"))
        : both;
  }

  /**
   * A hop that has caught up and ended, or that is yet to be started with the other, is as it was
   * meant to be.
   */
  private static Optional<Alert> of(
      Heartbeat.Hop hop, JobStatus job, boolean isConfigured, JobStatus other) {
    if (job.problem() != null) {
      return Optional.of(ofPipeline(Severity.ERROR, hop, job.problem()));
    }
    if (job.running() || !(isConfigured || job.finished())) {
      return Optional.empty();
    }
    return Optional.of(
        ofPipeline(
            !job.finished() && other.running() ? Severity.ERROR : Severity.WARNING,
            hop,
            new Problem(
                ProblemCode.JOB_NOT_RUNNING,
                hop.command()
                    + (job.finished() ? " has caught up and ended." : " is not running."))));
  }

  private static Alert ofPipeline(Severity severity, Heartbeat.@Nullable Hop hop, Problem problem) {
    String name = hop == null ? null : hop.command();
    return new Alert(
        severity,
        problem.code(),
        name,
        null,
        problem.message(),
        problem.code() == ProblemCode.JOB_NOT_RUNNING
            ? "lakehop " + name
            : problem.command().orElse(null));
  }

  private static Alert of(TableStatus table, String text) {
    Problem problem = table.problem();
    if (problem != null) {
      return new Alert(
          Severity.ERROR,
          problem.code(),
          null,
          table.table(),
          text,
          problem.command(table.name()).orElse(null));
    }
    if (table.phase().equals("stopped")) {
      return new Alert(
          Severity.ERROR, ProblemCode.JOB_NOT_RUNNING, null, table.table(), text, "lakehop derive");
    }
    Problem remark =
        table.isStream()
            ? new Problem(
                ProblemCode.DEAD_LETTERS,
                text
                    + " To apply them, mend the stream's format or columns, and stop kafka-to-lake first.")
            : new Problem(ProblemCode.NOT_LIVE, text);
    return new Alert(
        Severity.WARNING,
        remark.code(),
        null,
        table.table(),
        remark.message(),
        remark.command(table.name()).orElse(null));
  }
}
