package io.lakehop.cdc.progress;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.process.StallWatch;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import io.lakehop.mysql.binlog.BinlogStream;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What hop 1 tells {@code status} of itself: that it is up, that it is stuck, or that it has
 * recovered.
 */
public final class JobHealth {
  private static final Heartbeat.Hop HOP = Heartbeat.Hop.CDC_TO_KAFKA;

  /** How long a run must last to count as recovered. A failure at each start comes sooner. */
  private static final long PROOF = Duration.ofSeconds(3).toNanos();

  private final MySqlConfig mysql;
  private final long submittedAt;
  private final long startedAt = System.nanoTime();
  private volatile StallWatch step = new StallWatch();
  private volatile @Nullable BinlogStream stream;

  public JobHealth(MySqlConfig mysql, long submittedAt) {
    this.mysql = mysql;
    this.submittedAt = submittedAt;
  }

  public void beginStep(BinlogStream binlog) {
    stream = binlog;
    step = new StallWatch();
  }

  /** Called on the heartbeat's thread. */
  public List<ControlRecord> beat() {
    return List.of(new Heartbeat(HOP, submittedAt, submittedAt, stall().orElse(null), null));
  }

  private Optional<Problem> stall() {
    Optional<StallWatch.Server> awaited = step.stalledOn();
    BinlogStream binlog = stream;
    long seconds = StallWatch.STALL.toSeconds();
    if (awaited.filter(StallWatch.Server.MYSQL::equals).isPresent()
        || (binlog != null && binlog.silence().compareTo(StallWatch.STALL) > 0)) {
      return Optional.of(
          new Problem(
              ProblemCode.MYSQL_AWAY,
              "MySQL at %s has not answered for more than %d s. Check the server, and the network to it."
                  .formatted(mysql.address(), seconds)));
    }
    return awaited.map(
        server ->
            new Problem(
                server == StallWatch.Server.KAFKA
                    ? ProblemCode.KAFKA_AWAY
                    : ProblemCode.JOB_STALLED,
                "It has waited for %s for more than %d s. Check that, and its log."
                    .formatted(server.title(), seconds)));
  }

  /**
   * The job's new state to add to a commit, if it has finished or recovered.
   *
   * @param advances whether this run has come further in the binlog, or is at its end
   */
  public Optional<JobState> jobState(ControlLog log, boolean advances, boolean finished) {
    if (finished) {
      return Optional.of(JobState.finished(HOP, submittedAt));
    }
    return Optional.of(JobState.recovered(HOP))
        .filter(
            any -> advances && log.own().hasFailed(HOP) && System.nanoTime() - startedAt > PROOF);
  }
}
