package io.lakehop.sql.derive;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.changes.RecomputeRequired;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.lake.table.Attempt;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.state.DerivedState;
import io.lakehop.sql.check.SqlErrors;
import io.lakehop.sql.derive.DerivedTables.Manner;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobExecutionResult;
import org.apache.flink.runtime.client.JobCancellationException;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps one derived table's job running, a look at a time. It is for one thread. */
final class DerivedTableRunner {
  private static final Logger LOG = LoggerFactory.getLogger(DerivedTableRunner.class);
  private static final Duration LOOKS = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
  private static final Duration EAGERNESS = Duration.ofSeconds(20);
  private static final int FAILURES_TO_BLOCK = 6;

  private final DerivedConfig derived;
  private final DeriveLauncher launcher;
  private final Manner manner;
  private final DerivedStatusReporter bulletin;
  private final InstantSource clock;
  private DeriveLauncher.@Nullable Launched running;
  private @Nullable CompletableFuture<JobExecutionResult> result;
  private List<ProjectedScan> sources = List.of();
  private @Nullable LakeTableId awaited;
  private @Nullable String mustStartOver;
  private @Nullable Problem unproven;
  private boolean hasStepped;
  private boolean isSettled;
  private int failures;
  private int failedRestores;
  private Instant launchedAt = Instant.MIN;
  private Instant nextLook = Instant.MIN;

  DerivedTableRunner(
      DerivedConfig derived,
      DeriveLauncher launcher,
      Manner manner,
      DerivedStatusReporter bulletin,
      InstantSource clock) {
    this.derived = derived;
    this.launcher = launcher;
    this.manner = manner;
    this.bulletin = bulletin;
    this.clock = clock;
  }

  /** Whether it has caught up once, or can't for now. */
  boolean isSettled() {
    return isSettled;
  }

  /** {@code unsettled} are the lake tables of the derived ones above it that it should wait for. */
  void tick(Set<LakeTableId> unsettled) {
    if (isSettled && manner != Manner.FOLLOW) {
      return;
    }
    try {
      if (result != null && result.isDone()) {
        ended(result);
      } else if (running != null) {
        watch(running);
      } else if (clock.instant().isAfter(nextLook) && !unsettled.contains(awaited)) {
        launch(unsettled);
      }
    } catch (DerivedQuery.SourceMissing missing) {
      if (!unsettled.contains(missing.place())) {
        rest(
            bulletin.last(derived.table()).idle(DerivedState.Phase.WAITING, missing.getMessage()),
            LOOKS);
      }
      awaited = missing.place();
    } catch (Exception e) {
      stop();
      failed(e);
    }
  }

  private void launch(Set<LakeTableId> unsettled) throws Exception {
    launchedAt = clock.instant();
    hasStepped = false;
    launcher.checkNotTakenOver();
    DerivedQuery query = launcher.plan(unsettled);
    sources = query.tables();
    awaited = null;
    DeriveLauncher.Launched job =
        launcher.launch(
            query,
            mustStartOver,
            bulletin.request(derived.table()),
            bulletin.last(derived.table()),
            unproven);
    running = job;
    mustStartOver = null;
    bulletin.launched(job.state());
    isSettled |= manner == Manner.DETACHED;
    result = manner == Manner.DETACHED ? null : job.client().getJobExecutionResult();
  }

  /** A catalog that is away for a moment must not cost a job its work. */
  private void watch(DeriveLauncher.Launched job) {
    Instant now = clock.instant();
    boolean isDue = now.isAfter(nextLook);
    nextLook = isDue ? now.plus(LOOKS) : nextLook;
    try {
      if (!hasStepped && (isDue || now.isBefore(launchedAt.plus(EAGERNESS)))) {
        launcher.table().filter(table -> hasStepOf(job, table)).ifPresent(this::stepped);
      }
      if (isDue && running != null) {
        stopIfOutdated(job);
      }
    } catch (TableProblem | DerivedQuery.SourceMissing problem) {
      throw problem;
    } catch (RuntimeException e) {
      LOG.warn("Could not look at {} or its sources", derived.table(), e);
    }
  }

  private void stopIfOutdated(DeriveLauncher.Launched job) {
    String served = job.computation().request();
    if (!bulletin.request(derived.table()).orElse(served).equals(served)) {
      stop();
    } else if (sources.stream()
        .anyMatch(source -> !launcher.source(source.place()).equals(Optional.of(source)))) {
      // SELECT * takes in a new column, of which the job knows nothing.
      DerivedQuery query = launcher.plan(Set.of());
      sources = query.tables();
      if (!query.fingerprint().equals(job.computation().query())) {
        stop();
      }
    }
  }

  private static boolean hasStepOf(DeriveLauncher.Launched job, Table table) {
    return !Rebuild.isUnderWay(table)
        && job.job().label().equals(table.properties().get(StepOperator.DERIVED_BY));
  }

  private void stepped(Table table) {
    DerivedState first = requireNonNull(running).state();
    hasStepped = true;
    isSettled = true;
    failures = 0;
    unproven = null;
    if (manner == Manner.CATCH_UP) {
      stop();
    }
    DerivedState state =
        first.reached(
            launchedAt.toEpochMilli(),
            StoredOffsets.liveRows(table),
            StoredOffsets.committedAt(table),
            null);
    bulletin.caughtUp(manner == Manner.CATCH_UP ? state.asFinished() : state);
  }

  private void ended(CompletableFuture<JobExecutionResult> end) {
    DeriveLauncher.Launched job = requireNonNull(running);
    running = null;
    result = null;
    Throwable failure = end.handle((none, cause) -> cause).join();
    if (failure == null || Causes.find(failure, JobCancellationException.class).isPresent()) {
      throw LakehopException.setup(
          "The job of %s was stopped or cancelled. Start derive again to go on."
              .formatted(derived.table()));
    }
    LOG.warn("The job of {} failed", derived.table(), failure);
    launcher.clearAfter(job);
    mustStartOver = RecomputeRequired.reasonIn(failure).orElse(null);
    boolean isUnknown =
        LakehopException.within(failure).isEmpty()
            && Causes.find(failure, TableProblem.class).isEmpty();
    boolean hadState = hasStepped || job.afresh() == null;
    // The first may be a lost TaskManager's.
    failedRestores = isUnknown && hadState && !hasStepped ? failedRestores + 1 : 0;
    if (failedRestores > 1) {
      mustStartOver = "it could not go on from its checkpoint";
    }
    if (hadState && (isUnknown || mustStartOver != null)) {
      // The next job tells whether the cause lasts.
      nextLook = Instant.MIN;
    } else {
      failed(failure);
    }
  }

  private void failed(Throwable failure) {
    LOG.warn("Deriving {} failed", derived.table(), failure);
    Optional<LakehopException> known = LakehopException.within(failure);
    boolean mayPass =
        RecomputeRequired.reasonIn(failure).isPresent()
            || known.filter(cause -> cause.fault() == LakehopException.Fault.OUTAGE).isPresent();
    if (known.isPresent() && !mayPass) {
      throw known.get();
    }
    failures++;
    Duration pause = Attempt.backoff(failures, LONGEST_PAUSE);
    // Computing afresh in vain must not take most of the time.
    pause = hasStepped ? pause : pause.plus(Duration.between(launchedAt, clock.instant()));
    Problem problem =
        known
            .map(LakehopException::problem)
            .or(() -> Causes.find(failure, TableProblem.class).map(TableProblem::problem))
            .orElseGet(
                () ->
                    new Problem(
                        ProblemCode.JOB_FAILED,
                        "Its job failed: %s Mend its query or its source; it is tried again."
                            .formatted(SqlErrors.explain(failure))));
    unproven =
        RecomputeRequired.reasonIn(failure).isPresent() && failures < FAILURES_TO_BLOCK
            ? null
            : problem;
    if (mayPass && manner != Manner.DETACHED && failures < FAILURES_TO_BLOCK) {
      bulletin.willTryAgain(derived.table(), problem);
      nextLook = clock.instant().plus(pause);
    } else {
      rest(bulletin.last(derived.table()).blocked(problem), pause);
    }
  }

  private void rest(DerivedState state, Duration pause) {
    stop();
    isSettled = true;
    nextLook = clock.instant().plus(pause);
    bulletin.resting(state);
  }

  /** Cancels its job, which leaves its checkpoint. */
  void stop() {
    if (running != null && result != null) {
      CompletableFuture<JobExecutionResult> end = result;
      running
          .client()
          .cancel()
          .thenCompose(none -> end)
          .orTimeout(1, TimeUnit.MINUTES)
          .handle((none, cancelled) -> true)
          .join();
      nextLook = Instant.MIN;
    }
    running = null;
    result = null;
  }
}
