package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;

import io.lakehop.flink.Hop;
import io.lakehop.flink.Jobs;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.owner.OwnerContext;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.PollingOperator;
import io.lakehop.lake.write.Written;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Feed;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.process.StallWatch;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.SourceSample;
import java.time.Duration;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/**
 * Commits each table through an {@link IsolatedOwner}. At a checkpoint, all tables with changes
 * commit in parallel. The checkpoint waits for a commit that is making progress, but not for one
 * that waits for a server, which is reported when it ends. Hive tables are published on separate
 * threads, which only the end of a bounded run waits for.
 */
public final class CommitOperator extends PollingOperator<Written, Void> {
  private static final long serialVersionUID = 1L;
  private static final Heartbeat.Hop HOP = Heartbeat.Hop.KAFKA_TO_LAKE;
  private static final int THREADS = 4;
  private static final int PUBLISHERS = 2;
  private static final long MOST_WAITING_KEYS = 2_000_000;

  private final long submittedAt;
  private transient ControlWriter reporter;
  private transient IsolatedOwner.Shared shared;
  private transient Map<TargetTable.Id, IsolatedOwner> owners;

  private transient long waitingKeys;

  public CommitOperator(Config pipeline, long submittedAt) {
    super(pipeline);
    this.submittedAt = submittedAt;
  }

  @Override
  public void open() {
    owners = new LinkedHashMap<>();
    try {
      shared =
          new IsolatedOwner.Shared(
              ownerContext(pipeline, getContainingTask(), submittedAt),
              new TopicSampler(new KafkaClients(pipeline)),
              new CallPool("commit", THREADS, Call.GRACE),
              new CallPool("publish", PUBLISHERS, StallWatch.STALL));
    } catch (LakehopException e) {
      throw Jobs.failure(pipeline, HOP, e);
    }
    reporter = new ControlWriter(new KafkaClients(pipeline));
    pollEvery(Duration.ofMillis(500), this::poll);
  }

  /**
   * What the table owners of a task share. {@code submittedAt} is when the job was submitted, in
   * epoch milliseconds.
   */
  public static OwnerContext ownerContext(
      Config pipeline, StreamTask<?, ?> task, long submittedAt) {
    return new OwnerContext(
        Lakes.open(pipeline),
        new DerivedTableSnapshots(pipeline),
        Jobs.scratch(task.getEnvironment().getTaskManagerInfo().getConfiguration()),
        pipeline.requireLake().pace(),
        submittedAt,
        new CallPool("upkeep", 1, StallWatch.STALL),
        InstantSource.system());
  }

  @Override
  public void processElement(StreamRecord<Written> element) {
    Written written = element.getValue();
    TargetTable target = written.target();
    IsolatedOwner last = owners.get(target.id());
    IsolatedOwner owner =
        last == null || last.target().attempt().id() < target.attempt().id()
            ? new IsolatedOwner(shared, target, last)
            : last;
    owners.put(target.id(), owner);
    long before = owner.waitingKeys();
    boolean isUrgent = owner.accept(written);
    waitingKeys += owner.waitingKeys() - before;
    guarded(
        () -> {
          if (isUrgent && !owner.isBusy()) {
            start(List.of(owner), !(written instanceof Written.Opened));
            owner.await(Call.GRACE);
            owner.nextReport().ifPresent(reporter::report);
          }
          if (waitingKeys > MOST_WAITING_KEYS) {
            commitAll();
          }
        });
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    guarded(
        () -> {
          if (isStopping()) {
            commitAndWait();
          } else {
            commitAll();
          }
          samplePublishedTopics();
          owners.values().forEach(owner -> owner.publish(false));
        });
  }

  @Override
  public void endInput() {
    guarded(
        () -> {
          commitAndWait();
          awaitAll(true);
          owners.values().forEach(owner -> owner.publish(true));
          awaitAll(true);
          owners.values().forEach(IsolatedOwner::finishMaintenance);
          awaitAll(true);
          owners.values().forEach(IsolatedOwner::haltIfOver);
          poll();
          restartIfRetryMayHelp();
          reporter.report(JobState.finished(HOP, submittedAt));
          reporter.flush();
        });
  }

  /** Finished readers start no new attempt, so a bounded run retries a table by restarting. */
  private void restartIfRetryMayHelp() {
    for (IsolatedOwner owner : owners.values()) {
      LakeState state = owner.state();
      Problem problem = state.problem();
      if (getRuntimeContext().getTaskInfo().getAttemptNumber() + 1 < Attempt.TRIES_BEFORE_ENDING
          && problem != null
          && Attempt.mayPassSoon(problem)) {
        throw LakehopException.outage(
            ProblemCode.JOB_FAILED,
            Hop.blocked(state.table(), state.store().explain(problem)),
            new TimeoutException("It has not caught up"));
      }
    }
  }

  private void commitAll() throws InterruptedException {
    poll();
    List<IsolatedOwner> due = owners.values().stream().filter(IsolatedOwner::isDue).toList();
    start(due, true);
    for (IsolatedOwner owner : due) {
      owner.await(Call.GRACE);
      owner.nextReport().ifPresent(reporter::report);
    }
    // The keys that still wait belong to tables whose previous commit has not ended.
    if (owners.values().stream().mapToLong(IsolatedOwner::waitingKeys).sum() > MOST_WAITING_KEYS) {
      for (IsolatedOwner owner : owners.values()) {
        owner.makeRoom();
      }
    }
    waitingKeys = 0;
    poll();
  }

  /** Commits all input, and waits for slow servers up to {@link Call#PATIENCE}. */
  private void commitAndWait() throws InterruptedException {
    commitAll();
    awaitAll(false);
    if (owners.values().stream().anyMatch(IsolatedOwner::hasInput)) {
      commitAll();
      awaitAll(false);
    }
  }

  private void awaitAll(boolean withPublishing) throws InterruptedException {
    for (IsolatedOwner owner : owners.values()) {
      for (Call<?> call : owner.lastCalls(withPublishing).toList()) {
        while (!call.await(call.waited().plus(Call.GRACE))) {
          owners.values().forEach(each -> each.giveUpAfter(Call.PATIENCE));
          poll();
        }
      }
    }
    poll();
  }

  private void start(List<IsolatedOwner> due, boolean commits) {
    TopicSampler sampler = shared.sampler();
    Map<TargetTable.Id, SourceSample> samples =
        sampler.sample(due.stream().filter(IsolatedOwner::wantsSample));
    Predicate<Feed> isSameTopic =
        sampler.sameTopics(
            due.stream().filter(IsolatedOwner::hasBatches).map(owner -> owner.target().feed()));
    for (IsolatedOwner owner : due) {
      owner.start(
          commits || owner.hasBatches(),
          samples.get(owner.target().id()),
          !owner.hasBatches() || isSameTopic.test(owner.target().feed()));
    }
  }

  /** A Hive table needs fresh samples of its topic to tell which partitions are complete. */
  private void samplePublishedTopics() {
    Map<TargetTable.Id, SourceSample> samples =
        shared
            .sampler()
            .sample(owners.values().stream().filter(owner -> owner.afterCommit().isPresent()));
    samples.forEach(
        (id, sample) -> requireNonNull(owners.get(id)).afterCommit().orElseThrow().observe(sample));
  }

  private void poll() throws InterruptedException {
    for (IsolatedOwner owner : owners.values()) {
      owner.poll();
      owner.nextReport().ifPresent(reporter::report);
    }
    reporter.flush();
  }

  @Override
  protected void release() throws InterruptedException {
    shared.commits().stop();
    shared.publishers().stop();
    try {
      shared
          .context()
          .close(owners.values().stream().flatMap(each -> each.owner().stream()).toList());
    } finally {
      Quietly.close(reporter, shared.sampler(), shared.publishers(), shared.commits());
    }
  }
}
