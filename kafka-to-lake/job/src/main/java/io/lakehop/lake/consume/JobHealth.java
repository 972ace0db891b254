package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNullElse;
import static org.apache.commons.lang3.ObjectUtils.max;

import io.lakehop.kafka.control.ControlState;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.process.StallWatch;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Decides what hop 2 reports of itself: that it is up, stalled, restarted or recovered. */
final class JobHealth {
  private static final Heartbeat.Hop HOP = Heartbeat.Hop.KAFKA_TO_LAKE;

  /** A checkpoint that is overdue by this much means that the job has stalled. */
  private static final Duration LONGEST_ROUND = Duration.ofMinutes(2);

  /** A restarted job counts as recovered after this long, even if no commit was due. */
  private static final Duration RECOVERY_TIME = Duration.ofSeconds(30);

  private final long submittedAt;
  private final Duration pace;
  private final boolean bounded;
  private final InstantSource clock;
  private final Map<Integer, Instant> readersHeardAt = new HashMap<>();
  private @Nullable Instant assignedAt;
  private Instant committedAt;
  private Instant settledAt = Instant.MIN;
  private boolean hasRestarted;
  private ControlState.@Nullable Dated<JobState> failure;
  private Instant failureSeenAt = Instant.MIN;

  JobHealth(long submittedAt, Duration pace, boolean bounded, InstantSource clock) {
    this.submittedAt = submittedAt;
    this.pace = pace;
    this.bounded = bounded;
    this.clock = clock;
    this.committedAt = clock.instant();
  }

  synchronized void heard(int reader) {
    readersHeardAt.put(reader, clock.instant());
  }

  /** Notes that the readers have been given the tables that existed at the start. */
  synchronized void assigned() {
    assignedAt = requireNonNullElse(assignedAt, clock.instant());
  }

  /** Notes a checkpoint. The commits that the one before began have had their time by now. */
  synchronized void committed() {
    settledAt = committedAt;
    committedAt = clock.instant();
  }

  synchronized void restarted() {
    hasRestarted = true;
    assignedAt = null;
  }

  synchronized List<ControlRecord> heartbeat() {
    return List.of(new Heartbeat(HOP, 0, submittedAt, stall(), pace.toMillis()));
  }

  /** A bounded run never counts as stalled, since its readers end before its last commits. */
  private @Nullable Problem stall() {
    Instant now = clock.instant();
    if (bounded) {
      return null;
    }
    if (readersHeardAt.values().stream().anyMatch(now.minus(StallWatch.STALL)::isAfter)) {
      return new Problem(
          ProblemCode.JOB_STALLED,
          "One of its tasks has not been heard for more than %d s. See its job and its TaskManagers in Flink."
              .formatted(StallWatch.STALL.toSeconds()));
    }
    return assignedAt != null
            && max(assignedAt, committedAt).plus(pace).plus(LONGEST_ROUND).isBefore(now)
        ? new Problem(
            ProblemCode.JOB_STALLED,
            "Its commits are more than %d minutes overdue. See its log, and the back pressure of its job in Flink."
                .formatted(LONGEST_ROUND.toMinutes()))
        : null;
  }

  /**
   * The report that should follow the job's last on the control topic, if any. A task that knew the
   * cause of a restart has reported it by now.
   */
  synchronized Optional<JobState> nextReport(Optional<ControlState.Dated<JobState>> last) {
    boolean restarted = hasRestarted;
    hasRestarted = false;
    if (last.isEmpty() || last.get().record().phase() != JobState.Phase.FAILED) {
      Problem unexplained =
          new Problem(ProblemCode.JOB_FAILED, "Flink has restarted it. Its log has the cause.");
      return restarted ? Optional.of(JobState.failed(HOP, unexplained)) : Optional.empty();
    }
    // A task fails some time before Flink restarts it, so earlier commits prove no recovery.
    if (!last.get().equals(failure)) {
      failure = last.get();
      failureSeenAt = clock.instant();
    }
    Instant since = assignedAt == null ? null : max(assignedAt, failureSeenAt);
    boolean isProven =
        since != null
            && (settledAt.isAfter(since) || clock.instant().isAfter(since.plus(RECOVERY_TIME)));
    return isProven ? Optional.of(JobState.recovered(HOP)) : Optional.empty();
  }
}
