package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.process.StallWatch;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What hop 2 tells {@code status} of itself: that it is up, that it is stuck, or that it has
 * restarted or recovered.
 */
final class JobHealth {
  private static final Heartbeat.Hop HOP = Heartbeat.Hop.KAFKA_TO_LAKE;

  /** A round of commits that takes this much longer than its interval is stuck. */
  private static final Duration LONGEST_ROUND = Duration.ofMinutes(2);

  /** Where commits are further apart, a job that has stayed up for so long has recovered. */
  private static final Duration PROOF = Duration.ofSeconds(30);

  private final long submittedAt;
  private final Duration pace;
  private final boolean bounded;
  private final Map<Integer, Instant> readersHeardAt = new HashMap<>();
  private @Nullable Instant assignedAt;
  private Instant committedAt = Instant.now();
  private boolean hasRestarted;
  private ControlLog.@Nullable Dated<JobState> failure;
  private Instant failureSeenAt = Instant.MIN;

  JobHealth(long submittedAt, Duration pace, boolean bounded) {
    this.submittedAt = submittedAt;
    this.pace = pace;
    this.bounded = bounded;
  }

  synchronized void heard(int reader) {
    readersHeardAt.put(reader, Instant.now());
  }

  /** The tables that there were at the start are with their readers. */
  synchronized void assigned() {
    assignedAt = requireNonNullElse(assignedAt, Instant.now());
  }

  synchronized void committed() {
    committedAt = Instant.now();
  }

  synchronized void restarted() {
    hasRestarted = true;
    assignedAt = null;
  }

  /** For the thread of the pulse. */
  synchronized List<ControlRecord> beat() {
    return List.of(new Heartbeat(HOP, 0, submittedAt, stall()));
  }

  /** The readers of a run that is to end do so before its last commits. */
  private @Nullable Problem stall() {
    Instant now = Instant.now();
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
            && Collections.max(List.of(assignedAt, committedAt))
                .plus(pace)
                .plus(LONGEST_ROUND)
                .isBefore(now)
        ? new Problem(
            ProblemCode.JOB_STALLED,
            "Its commits are more than %d minutes overdue. See its log, and the back pressure of its job in Flink."
                .formatted(LONGEST_ROUND.toMinutes()))
        : null;
  }

  /**
   * What the control topic has yet to hear. A task that knew the cause of a restart has told it by
   * now.
   */
  synchronized Optional<JobState> news(ControlLog log) {
    boolean restarted = hasRestarted;
    hasRestarted = false;
    if (!log.hasFailed(HOP)) {
      return Optional.of(
              JobState.failed(
                  HOP,
                  new Problem(
                      ProblemCode.JOB_FAILED, "Flink has restarted it. Its log has the cause.")))
          .filter(any -> restarted);
    }
    // A task fails some time before Flink restarts it, and what came before proves nothing.
    if (!log.job(HOP).equals(Optional.ofNullable(failure))) {
      failure = log.job(HOP).orElseThrow();
      failureSeenAt = Instant.now();
    }
    Instant since = assignedAt == null ? null : Collections.max(List.of(assignedAt, failureSeenAt));
    boolean isProven =
        since != null
            && (committedAt.isAfter(since.plus(pace.dividedBy(2)))
                || Instant.now().isAfter(since.plus(PROOF)));
    return Optional.of(JobState.recovered(HOP)).filter(any -> isProven);
  }
}
