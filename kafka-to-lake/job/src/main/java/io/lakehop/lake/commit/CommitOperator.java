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
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/**
 * Commits each table through an {@link IsolatedOwner}, as soon as all of its partitions have come
 * to a cut. Commits run on other threads, and so does the publishing of Hive tables. No checkpoint
 * waits for either; only the end of the input does.
 */
public final class CommitOperator extends PollingOperator<Written, Void> {
  private static final long serialVersionUID = 1L;
  private static final Heartbeat.Hop HOP = Heartbeat.Hop.KAFKA_TO_LAKE;
  private static final int THREADS = 4;
  private static final int PUBLISHERS = 2;
  private static final long MOST_WAITING_BYTES = Runtime.getRuntime().maxMemory() / 24;
  private static final Duration POLL = Duration.ofMillis(10);
  private static final int POLLS_PER_ROUND = 50;
  private static final int STARTS_AT_ONCE = 32;

  private final long submittedAt;
  private transient ControlWriter reporter;
  private transient IsolatedOwner.Shared shared;
  private transient Map<TargetTable.Id, IsolatedOwner> owners;

  private transient Set<IsolatedOwner> active;
  private transient long addedBytes;
  private transient long polls;

  public CommitOperator(Config pipeline, long submittedAt) {
    super(pipeline);
    this.submittedAt = submittedAt;
  }

  @Override
  public void open() {
    owners = new LinkedHashMap<>();
    active = new LinkedHashSet<>();
    try {
      shared =
          new IsolatedOwner.Shared(
              ownerContext(pipeline, getContainingTask(), submittedAt),
              new TopicSampler(pipeline),
              new CallPool("commit", THREADS, Call.GRACE),
              new CallPool("publish", PUBLISHERS, StallWatch.STALL));
    } catch (LakehopException e) {
      throw Jobs.failure(pipeline, HOP, e);
    }
    reporter = new ControlWriter(new KafkaClients(pipeline));
    pollEvery(POLL, () -> poll(++polls % POLLS_PER_ROUND == 0));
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
    if (owner != last) {
      active.remove(last);
    }
    active.add(owner);
    long before = owner.inbox().heapBytes();
    owner.accept(written);
    addedBytes += owner.inbox().heapBytes() - before;
    if (addedBytes > MOST_WAITING_BYTES / 4) {
      guarded(this::makeRoom);
    }
  }

  /** Spills the largest inboxes, until the rest fit beside the batches that are being committed. */
  private void makeRoom() {
    addedBytes = 0;
    long room =
        MOST_WAITING_BYTES - owners.values().stream().mapToLong(IsolatedOwner::bytesInCall).sum();
    if (owners.values().stream().mapToLong(each -> each.inbox().heapBytes()).sum() <= room) {
      return;
    }
    for (IsolatedOwner owner :
        owners.values().stream()
            .sorted(Comparator.comparingLong(each -> each.inbox().heapBytes()))
            .toList()) {
      room -= owner.inbox().heapBytes();
      if (room < 0) {
        owner.spill();
      }
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    guarded(
        () -> {
          samplePublishedTopics();
          owners.values().forEach(IsolatedOwner::checkpoint);
          poll();
        });
  }

  @Override
  public void endInput() {
    guarded(
        () -> {
          commitAndWait();
          if (isStopping()) {
            return;
          }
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

  /** Commits all that can be, and waits for slow servers up to {@link Call#PATIENCE}. */
  private void commitAndWait() throws InterruptedException {
    owners.values().forEach(owner -> owner.inbox().checkpoint());
    awaitAll(false);
    owners.values().forEach(owner -> owner.inbox().close());
    awaitAll(false);
  }

  private void awaitAll(boolean withPublishing) throws InterruptedException {
    poll();
    while (true) {
      poll(false);
      Call<?> call =
          owners.values().stream()
              .flatMap(owner -> owner.lastCalls(withPublishing))
              .findFirst()
              .orElse(null);
      if (call != null && !call.await(call.waited().plus(Call.GRACE))) {
        owners.values().forEach(each -> each.giveUpAfter(Call.PATIENCE));
        poll();
      } else if (call == null
          && owners.values().stream()
              .noneMatch(owner -> withPublishing ? owner.isActive() : owner.isCommitting())) {
        poll();
        return;
      }
    }
  }

  private void start(List<IsolatedOwner> due) {
    makeRoom();
    Map<IsolatedOwner, Inbox.Work> work = new LinkedHashMap<>();
    due.forEach(owner -> work.put(owner, owner.inbox().take()));
    List<Feed> written =
        work.entrySet().stream()
            .filter(each -> !each.getValue().batches().isEmpty())
            .map(each -> each.getKey().target().feed())
            .toList();
    Predicate<Feed> isSameTopic = shared.sampler().sameTopics(written.stream());
    // A table that has had its turn goes to the back of the line.
    due.forEach(active::remove);
    active.addAll(due);
    work.forEach(
        (owner, taken) ->
            owner.start(
                taken, taken.batches().isEmpty() || isSameTopic.test(owner.target().feed())));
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
    poll(true);
  }

  /** A poll of all owners also notes what has changed without a call, such as a stall. */
  private void poll(boolean all) throws InterruptedException {
    for (IsolatedOwner owner :
        all
            ? List.copyOf(owners.values())
            : active.stream().filter(IsolatedOwner::hasResult).toList()) {
      owner.poll();
      owner.nextReport().ifPresent(reporter::report);

      if (owner.isActive()) {
        active.add(owner);
      }
    }
    // Work that waits in its inbox, and not in the pool, is committed with all that comes
    // meanwhile.
    if (shared.commits().backlog() <= THREADS) {
      active.removeIf(owner -> !owner.isActive());
      List<IsolatedOwner> due =
          active.stream().filter(IsolatedOwner::isDue).limit(STARTS_AT_ONCE).toList();
      if (!due.isEmpty()) {
        start(due);
      }
    }
    if (all) {
      reporter.flush();
    }
  }

  @Override
  protected void release() throws InterruptedException {
    shared.commits().stop();
    shared.publishers().stop();
    owners.values().forEach(owner -> owner.inbox().release());
    try {
      shared.context().close(owners.values().stream().flatMap(IsolatedOwner::openOwners).toList());
    } finally {
      Quietly.close(reporter, shared.sampler(), shared.publishers(), shared.commits());
    }
  }
}
