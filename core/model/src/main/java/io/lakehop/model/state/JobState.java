package io.lakehop.model.state;

import io.lakehop.model.error.Problem;
import org.jspecify.annotations.Nullable;

/**
 * The last failure, recovery or end of a hop's job. A failure stands until the hop has moved rows
 * again, so a job that keeps restarting never looks healthy.
 *
 * @param run as in the job's {@link Heartbeat}s
 * @param problem null unless the job has failed
 */
public record JobState(Heartbeat.Hop hop, Phase phase, long run, @Nullable Problem problem)
    implements ControlRecord {
  public enum Phase {
    FAILED,
    RECOVERED,
    /** A run with {@code --until-caught-up} has come to its end. */
    FINISHED
  }

  public static JobState failed(Heartbeat.Hop hop, Problem problem) {
    return new JobState(hop, Phase.FAILED, 0, problem);
  }

  public static JobState recovered(Heartbeat.Hop hop) {
    return new JobState(hop, Phase.RECOVERED, 0, null);
  }

  public static JobState finished(Heartbeat.Hop hop, long run) {
    return new JobState(hop, Phase.FINISHED, run, null);
  }
}
