package io.lakehop.kafka.status;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlLog.Dated;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * How a hop's job stands.
 *
 * @param secondsSinceHeard null if it never ran
 * @param finished whether its last run had {@code --until-caught-up}, and came to its end
 * @param problem why it moves no rows, in sentences that name it
 */
public record JobStatus(
    boolean running,
    @Nullable Long secondsSinceHeard,
    boolean finished,
    @Nullable Problem problem) {
  /** A job that fails pauses for far less than this before it tries again. */
  private static final Duration RETRIES = Duration.ofMinutes(2);

  static JobStatus of(ControlLog log, Heartbeat.Hop hop) {
    Heartbeat beat = log.lastBeat(hop).map(Dated::record).orElse(null);
    Dated<JobState> last = log.job(hop).orElse(null);
    boolean finished =
        last != null
            && last.record().phase() == JobState.Phase.FINISHED
            && (beat == null || (beat.run() > 0 && beat.run() <= last.record().run()));
    boolean running = !finished && isRecent(log.heardAt(hop));
    Long silence =
        log.heardAt(hop)
            .or(() -> log.job(hop).map(Dated::at))
            .map(at -> Status.secondsSince(at.toEpochMilli()))
            .orElse(null);
    Problem failure = last == null ? null : last.record().problem();
    Problem stall = beat == null || !running ? null : beat.problem();
    Problem problem = null;
    if (failure != null
        && (running
            || !log.heardAt(hop)
                .filter(requireNonNull(last).at().plus(RETRIES)::isBefore)
                .isPresent())) {
      boolean retries =
          running
              || (failure.code().isRetryable()
                  && requireNonNull(last).at().plus(RETRIES).isAfter(Instant.now()));
      problem =
          failure.withMessage(
              hop.command()
                  + (retries
                      ? " has failed, and has moved no rows since. "
                      : " has stopped after a failure. ")
                  + failure.message());
    } else if (stall != null) {
      problem = stall.withMessage(hop.command() + " is stuck. " + stall.message());
    } else if (silence != null && !running && !finished) {
      problem = new Problem(ProblemCode.JOB_NOT_RUNNING, hop.command() + " is not running.");
    }
    return new JobStatus(running, silence, finished, problem);
  }

  static boolean isRecent(Optional<Instant> heardAt) {
    return heardAt.filter(Instant.now().minus(HeartbeatSender.SILENCE)::isBefore).isPresent();
  }

  @JsonProperty
  public @Nullable ProblemCode problemCode() {
    return problem == null ? null : problem.code();
  }
}
