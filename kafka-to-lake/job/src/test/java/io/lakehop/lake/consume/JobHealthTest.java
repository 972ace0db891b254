package io.lakehop.lake.consume;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.kafka.control.ControlLog;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class JobHealthTest {
  private static final Heartbeat.Hop HOP = Heartbeat.Hop.KAFKA_TO_LAKE;
  private static final Optional<ControlLog.Dated<JobState>> FAILED =
      Optional.of(
          new ControlLog.Dated<>(
              JobState.failed(HOP, new Problem(ProblemCode.LAKE_AWAY, "away")), Instant.EPOCH));

  private Instant now = Instant.parse("2025-01-05T10:00:00Z");
  private final JobHealth health = new JobHealth(1, Duration.ofSeconds(10), false, () -> now);

  private void pass(int seconds) {
    now = now.plusSeconds(seconds);
  }

  private static Optional<ProblemCode> stall(JobHealth job) {
    return Optional.ofNullable(((Heartbeat) job.heartbeat().get(0)).problem()).map(Problem::code);
  }

  @Test
  void oneSilentReaderStallsTheJob() {
    health.heard(0);
    health.heard(1);
    pass(8);
    health.heard(0);
    assertThat(stall(health)).isEmpty();
    pass(1);
    assertThat(stall(health)).contains(ProblemCode.JOB_STALLED);
    health.heard(1);
    assertThat(stall(health)).isEmpty();
  }

  @Test
  void commitsAreOverdueTwoMinutesAfterTheirIntervalOnceTablesAreAssigned() {
    pass(1000);
    assertThat(stall(health)).isEmpty();
    health.assigned();
    pass(130);
    assertThat(stall(health)).isEmpty();
    pass(1);
    assertThat(stall(health)).contains(ProblemCode.JOB_STALLED);
    health.committed();
    assertThat(stall(health)).isEmpty();
  }

  @Test
  void aBoundedRunNeverStalls() {
    JobHealth bounded = new JobHealth(1, Duration.ofSeconds(10), true, () -> now);
    bounded.heard(0);
    bounded.assigned();
    pass(1000);
    assertThat(stall(bounded)).isEmpty();
  }

  @Test
  void aRestartIsReportedOnceAndOnlyIfNoTaskGaveItsCause() {
    health.restarted();
    assertThat(health.nextReport(Optional.empty()).map(JobState::phase))
        .contains(JobState.Phase.FAILED);
    assertThat(health.nextReport(Optional.empty())).isEmpty();
    health.restarted();
    assertThat(health.nextReport(FAILED)).isEmpty();
  }

  @Test
  void onlyACommitWellAfterTheFailureProvesRecovery() {
    health.assigned();
    pass(100);
    health.committed();
    assertThat(health.nextReport(FAILED)).isEmpty();
    pass(5);
    health.committed();
    assertThat(health.nextReport(FAILED)).isEmpty();
    pass(1);
    health.committed();
    assertThat(health.nextReport(FAILED)).contains(JobState.recovered(HOP));
  }

  @Test
  void withoutACommitAJobRecoversByStayingUpWithItsTables() {
    health.nextReport(FAILED);
    pass(100);
    assertThat(health.nextReport(FAILED)).isEmpty();
    health.assigned();
    pass(30);
    assertThat(health.nextReport(FAILED)).isEmpty();
    pass(1);
    assertThat(health.nextReport(FAILED)).contains(JobState.recovered(HOP));
  }
}
