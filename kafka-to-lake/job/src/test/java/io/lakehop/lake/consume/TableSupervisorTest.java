package io.lakehop.lake.consume;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.lake.consume.TableSupervisor.Start;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.LocalLake;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Store;
import io.lakehop.model.config.Target;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Comments;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.LakeState.Stage;
import io.lakehop.model.state.SourceSample;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableSupervisorTest {
  private static final Problem PASSING = new Problem(ProblemCode.WRITE_FAILED, "may pass");
  private static final Problem LASTING = new Problem(ProblemCode.BAD_SETTINGS, "needs a person");

  private final CallPool pool = new CallPool("test", 1, Call.GRACE);
  private final List<Attempt> attempts = new ArrayList<>();
  private final List<Start> starts = new ArrayList<>();
  private Instant now = Instant.parse("2025-01-05T10:00:00Z");
  private String generation = "first";
  private Problem refusal;
  private LakeState report;
  private LocalLake lake;
  private TableSupervisor supervisor;

  @BeforeEach
  void open(@TempDir Path folder) throws IOException {
    lake = LocalLake.in(folder, "");
    supervisor = supervisor(false);
  }

  @AfterEach
  void close() {
    pool.close();
    lake.close();
  }

  private TableSupervisor supervisor(boolean bounded) {
    return new TableSupervisor(
        new TargetTable.Id(LocalLake.TABLE, Target.of(Store.ICEBERG)),
        new TableSupervisor.Context(
            id -> Optional.ofNullable(report),
            sent -> report = sent,
            pool,
            this::prepare,
            starts::add,
            () -> attempts.size() + 1,
            bounded,
            () -> now),
        0);
  }

  private Start prepare(
      TablePreparation.Discovered found,
      TargetTable.Id id,
      Attempt attempt,
      Itinerary itinerary,
      boolean topicIsDue) {
    attempts.add(attempt);
    if (refusal != null) {
      throw new TableProblem(refusal);
    }
    return new Start(lake.target(found.source()).in(attempt), List.of(7L));
  }

  private SourceTopic source() {
    return LocalLake.mirror(generation, ValueType.Kind.INT);
  }

  /** Runs one round of discovery, and returns whether an attempt began. */
  private boolean beginsAfter(long millis) throws InterruptedException {
    int before = attempts.size();
    now = now.plusMillis(millis);
    supervisor.update(
        generation,
        () ->
            new TablePreparation.Discovered(
                source(), SourceSample.NONE, null, null, Comments.NONE));
    supervisor.poll();
    return attempts.size() > before;
  }

  private void ownerReports(long attempt, Stage stage, Problem problem)
      throws InterruptedException {
    report =
        LakeState.unopened(LocalLake.TABLE, Store.ICEBERG, source().feed())
            .told(0, problem, new LakeState.Writer(attempt, stage, 0));
    supervisor.heard(report);
    supervisor.poll();
  }

  private Start lastStart() {
    return starts.get(starts.size() - 1);
  }

  @Test
  void aTableStartsOnceForEachGeneration() throws InterruptedException {
    assertThat(beginsAfter(0)).isTrue();
    assertThat(beginsAfter(1_000_000)).isFalse();
    generation = "second";
    assertThat(beginsAfter(0)).isTrue();
    assertThat(starts)
        .extracting(start -> start.target().feed().generation())
        .containsExactly("first", "second");
  }

  @Test
  void aRefusalIsReportedAndRetriedAfterPausesThatDoubleUpToALimit() throws InterruptedException {
    refusal = PASSING;
    beginsAfter(0);
    assertThat(report.problem()).isEqualTo(PASSING);
    for (long pause : List.of(500, 1000, 2000, 4000, 8000, 16_000, 30_000, 30_000)) {
      assertThat(beginsAfter(pause)).as("at %d ms", pause).isFalse();
      assertThat(beginsAfter(1)).as("after %d ms", pause).isTrue();
    }
    assertThat(starts).isEmpty();
  }

  @Test
  void aRefusalThatNeedsAPersonIsRetriedRarely() throws InterruptedException {
    refusal = LASTING;
    beginsAfter(0);
    refusal = null;
    assertThat(beginsAfter(30_000)).isFalse();
    assertThat(beginsAfter(1)).isTrue();
    assertThat(lastStart().offsets()).containsExactly(7L);
  }

  @Test
  void aTableThatKeepsHaltingIsReadSlowlyUntilItCommits() throws InterruptedException {
    beginsAfter(0);
    ownerReports(1, Stage.HALTED, PASSING);
    assertThat(lastStart().offsets()).isEmpty();
    assertThat(beginsAfter(501)).isTrue();
    assertThat(lastStart().target().attempt()).isEqualTo(new Attempt(2, 1, PASSING));
    ownerReports(2, Stage.HALTED, PASSING);
    assertThat(beginsAfter(1001)).isTrue();
    assertThat(lastStart().target().attempt().rate()).isPositive();
    ownerReports(3, Stage.WRITING, null);
    assertThat(lastStart().target().attempt()).isEqualTo(new Attempt(3, 2, null));
  }

  @Test
  void aHaltThatNeedsAPersonIsNotRetriedAndThatOfAnotherAttemptIsIgnored()
      throws InterruptedException {
    beginsAfter(0);
    ownerReports(99, Stage.HALTED, LASTING);
    assertThat(lastStart().offsets()).isNotEmpty();
    ownerReports(1, Stage.HALTED, LASTING);
    assertThat(lastStart().offsets()).isEmpty();
    assertThat(beginsAfter(1_000_000)).isFalse();
  }

  @Test
  void aBoundedRunGivesATableThreeTries() throws InterruptedException {
    supervisor = supervisor(true);
    refusal = PASSING;
    for (int tries = 1; tries <= 3; tries++) {
      assertThat(beginsAfter(60_000)).isTrue();
      assertThat(supervisor.isSettled()).isEqualTo(tries == 3);
    }
    assertThat(beginsAfter(60_000)).isFalse();
  }
}
