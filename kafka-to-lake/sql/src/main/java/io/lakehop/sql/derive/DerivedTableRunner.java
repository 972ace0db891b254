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
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import io.lakehop.sql.check.SqlErrors;
import io.lakehop.sql.cut.CutFinder;
import io.lakehop.sql.derive.DeriveLauncher.Launched;
import io.lakehop.sql.derive.DerivedTables.RunMode;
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
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps one derived table's job running: launches it, replaces it when its query or its sources
 * change, and retries with a backoff when it fails. Not thread-safe.
 */
final class DerivedTableRunner {
  private static final Logger LOG = LoggerFactory.getLogger(DerivedTableRunner.class);
  private static final Duration POLL_INTERVAL = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
  private static final Duration FAST_POLLING = Duration.ofSeconds(20);
  private static final int FAILURES_TO_BLOCK = 6;

  private final DerivedConfig derived;
  private final DeriveLauncher launcher;
  private final RunMode runMode;
  private final DerivedStatusReporter status;
  private final InstantSource clock;
  private @Nullable Launched running;
  private @Nullable CompletableFuture<JobExecutionResult> result;
  private List<ProjectedScan> sources = List.of();
  private @Nullable LakeTableId awaited;
  private @Nullable String recomputeReason;
  private @Nullable Problem lastProblem;
  private boolean hasStepped;
  private boolean isSettled;
  private int failures;
  private int failedRestores;
  private Instant launchedAt = Instant.MIN;
  private Instant nextPollAt = Instant.MIN;

  DerivedTableRunner(
      DerivedConfig derived,
      DeriveLauncher launcher,
      RunMode runMode,
      DerivedStatusReporter status,
      InstantSource clock) {
    this.derived = derived;
    this.launcher = launcher;
    this.runMode = runMode;
    this.status = status;
    this.clock = clock;
  }

  /** Whether the table has caught up once, or is blocked or waiting for a source. */
  boolean isSettled() {
    return isSettled;
  }

  /** Acts if something is due. {@code unsettled} are the earlier derived tables to wait for. */
  void tick(Set<LakeTableId> unsettled) {
    if (isSettled && runMode != RunMode.FOLLOW) {
      return;
    }
    try {
      if (result != null && result.isDone()) {
        ended(result);
      } else if (running != null) {
        watch(running);
      } else if (clock.instant().isAfter(nextPollAt) && !unsettled.contains(awaited)) {
        launch(unsettled);
      }
    } catch (DerivedQuery.SourceMissing missing) {
      if (!unsettled.contains(missing.place())) {
        idle(
            status.last(derived.table()).idle(DerivedState.Phase.WAITING, missing.getMessage()),
            POLL_INTERVAL);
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
    TableName table = derived.table();
    Launched job =
        launcher.launch(
            query, recomputeReason, status.request(table), status.last(table), lastProblem);
    running = job;
    recomputeReason = null;
    status.launched(job.state());
    isSettled |= runMode == RunMode.DETACHED;
    result = runMode == RunMode.DETACHED ? null : job.client().getJobExecutionResult();
  }

  /** Polls the running job's table and sources. A brief catalog outage must not stop the job. */
  private void watch(Launched job) {
    Instant now = clock.instant();
    boolean isDue = now.isAfter(nextPollAt);
    nextPollAt = isDue ? now.plus(POLL_INTERVAL) : nextPollAt;
    try {
      if (!hasStepped && (isDue || now.isBefore(launchedAt.plus(FAST_POLLING)))) {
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

  private void stopIfOutdated(Launched job) {
    String served = job.computation().request();
    if (!status.request(derived.table()).orElse(served).equals(served)) {
      stop();
    } else if (sources.stream()
        .anyMatch(source -> !launcher.source(source.place()).equals(Optional.of(source)))) {
      // SELECT * would include a new column, which the running job does not know.
      DerivedQuery query = launcher.plan(Set.of());
      sources = query.tables();
      if (!query.fingerprint().equals(job.computation().fingerprint())) {
        stop();
      }
    }
  }

  private static boolean hasStepOf(Launched job, Table table) {
    return !Rebuild.isUnderWay(table)
        && job.job().label().equals(table.properties().get(ResultCommitOperator.DERIVED_BY));
  }

  private void stepped(Table table) {
    DerivedState first = requireNonNull(running).state();
    hasStepped = true;
    isSettled = true;
    failures = 0;
    lastProblem = null;
    if (runMode == RunMode.CATCH_UP) {
      stop();
    }
    long begun = launchedAt.toEpochMilli();
    long asOf =
        PropertyUtil.propertyAsLong(table.properties(), ResultCommitOperator.DERIVED_AS_OF, begun);
    DerivedState state =
        first.reached(
            Math.min(begun, asOf),
            StoredOffsets.liveRows(table),
            StoredOffsets.committedAt(table),
            null);
    status.stepped(
        runMode == RunMode.CATCH_UP ? state.asFinished() : state,
        runMode != RunMode.CATCH_UP && begun - asOf > CutFinder.NOTABLE_LAG.toMillis());
  }

  private void ended(CompletableFuture<JobExecutionResult> end) {
    Launched job = requireNonNull(running);
    running = null;
    result = null;
    Throwable failure = end.handle((none, cause) -> cause).join();
    if (failure == null || Causes.has(failure, JobCancellationException.class)) {
      throw LakehopException.setup(
          "The job of %s was stopped or cancelled. Start derive again to go on."
              .formatted(derived.table()));
    }
    LOG.warn("The job of {} failed", derived.table(), failure);
    launcher.clearAfter(job);
    recomputeReason = RecomputeRequired.reasonIn(failure).orElse(null);
    boolean isUnknown =
        LakehopException.within(failure).isEmpty()
            && Causes.find(failure, TableProblem.class).isEmpty();
    boolean hadState = hasStepped || job.afresh() == null;
    // One failed restore may be due to a lost TaskManager, so only the second counts.
    failedRestores = isUnknown && hadState && !hasStepped ? failedRestores + 1 : 0;
    if (failedRestores > 1) {
      recomputeReason = "it could not go on from its checkpoint";
    }
    if (hadState && (isUnknown || recomputeReason != null)) {
      // Restart at once: the next job shows whether the cause lasts.
      nextPollAt = Instant.MIN;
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
    // Also pause for as long as the job ran, so that futile work takes at most half the time.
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
    lastProblem =
        RecomputeRequired.reasonIn(failure).isPresent() && failures < FAILURES_TO_BLOCK
            ? null
            : problem;
    if (mayPass && runMode != RunMode.DETACHED && failures < FAILURES_TO_BLOCK) {
      status.willTryAgain(derived.table(), problem);
      nextPollAt = clock.instant().plus(pause);
    } else {
      idle(status.last(derived.table()).blocked(problem), pause);
    }
  }

  private void idle(DerivedState state, Duration pause) {
    stop();
    isSettled = true;
    nextPollAt = clock.instant().plus(pause);
    status.idle(state);
  }

  /** Cancels the job, and keeps its checkpoint. */
  void stop() {
    if (running != null && result != null) {
      CompletableFuture<JobExecutionResult> end = result;
      CompletableFuture<?> cancelled = running.client().cancel().thenCompose(none -> end);
      cancelled.orTimeout(1, TimeUnit.MINUTES).handle((none, failure) -> true).join();
      nextPollAt = Instant.MIN;
    }
    running = null;
    result = null;
  }
}
