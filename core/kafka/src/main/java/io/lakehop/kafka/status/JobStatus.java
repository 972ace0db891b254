package io.lakehop.kafka.status;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.lakehop.kafka.control.ControlState.Dated;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.kafka.control.ServerState;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The status of a hop's job.
 *
 * @param secondsSinceHeard null if the job never ran
 * @param finished whether the last run had {@code --until-caught-up}, and caught up
 * @param problem why the job moves no rows, in sentences that name the job
 */
public record JobStatus(
    boolean running,
    @Nullable Long secondsSinceHeard,
    boolean finished,
    @Nullable Problem problem) {
  /** A failed job that will restart does so well within this time. */
  private static final Duration RETRY_WINDOW = Duration.ofMinutes(2);

  /** Hop 1 as a whole, from its status on each server. It has the first problem that any has. */
  static JobStatus ofAll(List<JobStatus> servers) {
    return new JobStatus(
        servers.stream().anyMatch(JobStatus::running),
        servers.stream()
            .flatMap(each -> Stream.ofNullable(each.secondsSinceHeard))
            .min(Long::compare)
            .orElse(null),
        servers.stream().allMatch(JobStatus::finished),
        servers.stream().flatMap(each -> Stream.ofNullable(each.problem)).findFirst().orElse(null));
  }

  static JobStatus of(ServerState log, Heartbeat.Hop hop, Instant now) {
    String job = hop.command() + (log.name() == null ? "" : " on server " + log.name());
    Heartbeat beat = log.lastHeartbeat(hop).map(Dated::record).orElse(null);
    Optional<Instant> heardAt = log.heardAt(hop);
    Dated<JobState> last = log.job(hop).orElse(null);
    boolean finished =
        last != null
            && last.record().phase() == JobState.Phase.FINISHED
            && (beat == null || (beat.run() > 0 && beat.run() <= last.record().run()));
    boolean running = !finished && isRecent(heardAt, now);
    Long silence =
        heardAt
            .or(() -> log.job(hop).map(Dated::at))
            .map(at -> Status.secondsBetween(at.toEpochMilli(), now))
            .orElse(null);
    Problem failure = last == null ? null : last.record().problem();
    Instant retriesEnd = last == null ? Instant.MIN : last.at().plus(RETRY_WINDOW);
    Problem problem = null;
    // A job that was still up long after its failure did not stop because of that failure.
    if (failure != null && (running || heardAt.filter(retriesEnd::isBefore).isEmpty())) {
      boolean retries = running || (failure.code().isRetryable() && retriesEnd.isAfter(now));
      String lead =
          retries ? " has failed, and has moved no rows since. " : " has stopped after a failure. ";
      problem = failure.withMessage(job + lead + failure.message());
    } else if (running && beat != null && beat.problem() != null) {
      problem = beat.problem().withMessage(job + " is stuck. " + beat.problem().message());
    } else if (silence != null && !running && !finished) {
      problem = new Problem(ProblemCode.JOB_NOT_RUNNING, job + " is not running.");
    }
    return new JobStatus(running, silence, finished, problem);
  }

  static boolean isRecent(Optional<Instant> heardAt, Instant now) {
    return heardAt.filter(now.minus(HeartbeatSender.SILENCE)::isBefore).isPresent();
  }

  @JsonProperty
  public @Nullable ProblemCode problemCode() {
    return problem == null ? null : problem.code();
  }
}
