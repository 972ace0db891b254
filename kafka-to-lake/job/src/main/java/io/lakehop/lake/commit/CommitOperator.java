package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;

import io.lakehop.flink.Hop;
import io.lakehop.flink.Jobs;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.lake.table.Attempt;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Keeps an {@link IsolatedOwner} for each of its tables. At a checkpoint, those with changes commit
 * side by side. The checkpoint waits for the commits that work, and not for those that wait for a
 * server, which are reported when they end. Hive tables are published on threads of their own,
 * which only the end of the input waits for.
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
              OwnerContexts.open(pipeline, getContainingTask(), submittedAt),
              new TopicSampler(new KafkaClients(pipeline)),
              new CallPool("commit", THREADS, Call.GRACE),
              new CallPool("publish", PUBLISHERS, StallWatch.STALL));
    } catch (LakehopException e) {
      throw Jobs.failure(pipeline, HOP, e);
    }
    reporter = new ControlWriter(new KafkaClients(pipeline));
    pollEvery(Duration.ofMillis(500), this::follow);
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
            owner.news().ifPresent(reporter::report);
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
            commitForGood();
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
          commitForGood();
          awaitAll(true);
          owners.values().forEach(owner -> owner.publish(true));
          awaitAll(true);
          owners.values().forEach(IsolatedOwner::finishUpkeep);
          awaitAll(true);
          owners.values().forEach(IsolatedOwner::haltIfOver);
          follow();
          tryAgainIfWorthIt();
          reporter.report(JobState.finished(HOP, submittedAt));
          reporter.flush();
        });
  }

  /**
   * Readers that have ended take no table up again, so a failure that may pass at once takes a
   * restart.
   */
  private void tryAgainIfWorthIt() {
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
    follow();
    List<IsolatedOwner> due = owners.values().stream().filter(IsolatedOwner::isDue).toList();
    start(due, true);
    for (IsolatedOwner owner : due) {
      owner.await(Call.GRACE);
      owner.news().ifPresent(reporter::report);
    }
    // What is left has come for commits that were late already.
    if (owners.values().stream().mapToLong(IsolatedOwner::waitingKeys).sum() > MOST_WAITING_KEYS) {
      for (IsolatedOwner owner : owners.values()) {
        owner.makeRoom();
      }
    }
    waitingKeys = 0;
    follow();
  }

  /**
   * Commits all that has come, however long a server takes, short of the point where a table is
   * given up.
   */
  private void commitForGood() throws InterruptedException {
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
          follow();
        }
      }
    }
    follow();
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

  private void follow() throws InterruptedException {
    for (IsolatedOwner owner : owners.values()) {
      owner.follow();
      owner.news().ifPresent(reporter::report);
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
