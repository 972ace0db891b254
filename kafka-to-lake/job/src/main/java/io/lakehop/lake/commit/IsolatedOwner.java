package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.maintenance.TableMaintenance;
import io.lakehop.iceberg.owner.AfterCommit;
import io.lakehop.iceberg.owner.CutCommit;
import io.lakehop.iceberg.owner.HeldBatch;
import io.lakehop.iceberg.owner.InputEnd;
import io.lakehop.iceberg.owner.OwnerContext;
import io.lakehop.iceberg.owner.TableOwner;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.lake.consume.Step;
import io.lakehop.lake.consume.TopicCompaction;
import io.lakehop.lake.past.PastMerge;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.Written;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Feed;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.LakeState.Stage;
import io.lakehop.model.state.TableCut;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * Drives one attempt's {@link TableOwner} from the Flink task. All calls to the catalog and the
 * storage run on other threads, so a table that waits for a server holds up no other table, and its
 * wait can be reported. At most one commit and one Hive publication are under way at a time.
 */
final class IsolatedOwner {
  static final Duration TOMBSTONE_INTERVAL = Duration.ofMinutes(1);

  private final Shared shared;
  private final TargetTable target;
  private final Object publishLock;
  private final Inbox inbox;
  private final Supplier<Duration> compactionLag;
  private volatile @Nullable TableOwner owner;
  private final AtomicReference<@Nullable TableOwner> predecessor = new AtomicReference<>();
  private volatile boolean retired;
  private volatile long tombstonesCheckedAt = System.currentTimeMillis();
  private @Nullable Call<Optional<Problem>> call;
  private @Nullable Call<?> publishCall;
  private List<Call<Boolean>> lastRounds = List.of();
  private @Nullable Problem halt;
  private @Nullable Problem writerStall;

  private @Nullable LakeState reported;
  private volatile long landedCut;
  private boolean isPublishDue;
  private boolean hasCommitted;
  private long bytesInCall;
  private int stalledWriters;

  record Shared(
      OwnerContext context, TopicSampler sampler, CallPool commits, CallPool publishers) {}

  /** Ends {@code before}, the owner of the table's previous attempt. */
  IsolatedOwner(Shared shared, TargetTable target, @Nullable IsolatedOwner before) {
    this.shared = shared;
    this.target = target;
    this.inbox = new Inbox(target);
    this.compactionLag = shared.sampler.compactionLag(target);
    // A stuck publisher never releases its lock, so take a new one. The old publisher is fenced
    // like that of a frozen process.
    this.publishLock =
        before == null
                || (before.publishCall != null && before.publishCall.stall().isPresent())
                || before.halt != null
            ? new Object()
            : before.publishLock;
    if (before != null) {
      boolean hasSoundIndex =
          before.halt == null
              && before.call == null
              && before.owner().filter(own -> own.problem().isEmpty()).isPresent();
      predecessor.set(hasSoundIndex ? before.owner : null);
      inbox.inherit(before.inbox);
      before.retire(!hasSoundIndex);
    }
  }

  TargetTable target() {
    return target;
  }

  Optional<TableOwner> owner() {
    return Optional.ofNullable(owner);
  }

  Stream<TableOwner> openOwners() {
    return Stream.concat(owner().stream(), Stream.ofNullable(predecessor.get()));
  }

  Optional<AfterCommit> afterCommit() {
    return owner().flatMap(TableOwner::afterCommit);
  }

  Inbox inbox() {
    return inbox;
  }

  void accept(Written written) {
    if (!(written instanceof Written.Waiting waiting)) {
      inbox.add(written);
    } else if (written.target().attempt().id() == target.attempt().id()) {
      stalledWriters += waiting.problem() == null ? -1 : 1;
      writerStall =
          stalledWriters <= 0 ? null : waiting.problem() == null ? writerStall : waiting.problem();
    }
  }

  /** Whether a call is under way or due. */
  boolean isActive() {
    return isCommitting() || publishCall != null;
  }

  boolean isCommitting() {
    return call != null || inbox.hasWork();
  }

  /** Whether a call has ended since the last {@link #poll}. */
  boolean hasResult() {
    return (call != null && call.isDone()) || (publishCall != null && publishCall.isDone());
  }

  boolean isDue() {
    return call == null && inbox.hasWork();
  }

  /**
   * Starts a call that does some work from the inbox. No other may be under way.
   *
   * @param hasTopic false if Kafka has just said that the topic is gone
   */
  void start(Inbox.Work work, boolean hasTopic) {
    bytesInCall = work.batches().stream().mapToLong(HeldBatch::heapBytes).sum();
    Problem halted = halt;
    hasCommitted |= work.step() != null || !work.batches().isEmpty();
    call =
        shared.commits.submit(
            () -> {
              try {
                work(work, hasTopic, halted);
                return Optional.empty();
              } catch (IOException | RuntimeException e) {
                return Optional.of(Lakes.problemOf(shared.context.lake(), target.source(), e));
              }
            });
  }

  private void work(Inbox.Work work, boolean hasTopic, @Nullable Problem halted)
      throws IOException {
    TableOwner own = owner;
    if (own == null) {
      if (halted != null) {
        work.unwanted().forEach(HeldBatch::release);
        return;
      }
      own =
          new TableOwner(
              shared.context,
              target.rows(),
              target.deadLetters(),
              target.feed(),
              new InputEnd(target.sample().ends(), !target.hasCuts()),
              target.publishing(shared.context.lake(), shared.context.pace(), publishLock));
      own.stageWith(PastMerge.stagers(shared.context.lake(), target, false, compactionLag));
      owner = own;
      try (TableOwner earlier = predecessor.getAndSet(null)) {
        if (earlier != null) {
          own.succeed(earlier);
        }
      }
    }
    if (retired || work.isOutdated()) {
      own.close();
    }
    if (halted != null) {
      own.halt(halted);
    }
    work.unwanted().forEach(own::discard);
    for (HeldBatch batch : work.batches()) {
      own.accept(batch);
    }
    if ((!hasTopic && !shared.sampler.awaitTopic(target.feed()))
        || !shared.sampler.hasShardTopics(target, work.batches())) {
      own.halt(new Problem(ProblemCode.LOST_TOPIC, target.lostTopic()));
    }
    if (own.problem().isEmpty() && work.step() != null) {
      commit(own, work.step());
    } else if (!work.batches().isEmpty()) {
      TopicCompaction compaction =
          target.feed().mode() == Mode.STREAM_MIRROR && mayBeFarBehind()
              ? shared.sampler.compactionUpToNow(target).orElse(null)
              : null;
      if (compaction != null) {
        checkTombstones(own, compaction);
      }
      own.commit();
    }
    if (work.blocked() != null) {
      own.halt(work.blocked());
    }
  }

  private void commit(TableOwner own, Step step) throws IOException {
    TableCut cut = step.stop().cut();
    TopicCompaction compaction = shared.sampler.compaction(target, cut.feed());
    if (mayBeFarBehind()) {
      checkTombstones(own, compaction);
    }
    own.endsAt(new InputEnd(cut.ends(), cut.isFilled()));
    StoredCut label =
        StoredCut.of(cut, compaction.isExact(cut, compactionLag), step.changedAfter());
    own.commit(new CutCommit(label, step.stop().isPinned(), step.stop().tags()));
    if (own.problem().isEmpty() && !own.isOver()) {
      landedCut = cut.number();
    }
  }

  private boolean mayBeFarBehind() {
    return System.currentTimeMillis() - tombstonesCheckedAt > TOMBSTONE_INTERVAL.toMillis();
  }

  /** Halts a mirror that lags beyond Kafka's tombstone retention. The next attempt rebuilds it. */
  private void checkTombstones(TableOwner own, TopicCompaction compaction) {
    tombstonesCheckedAt = System.currentTimeMillis();

    Duration grace = TOMBSTONE_INTERVAL.plus(shared.context.pace().multipliedBy(2));
    own.haltIf(
        (table, offsets) -> compaction.mayHaveLostTombstones(table, offsets, grace),
        new Problem(
            ProblemCode.TABLE_MOVED,
            "%s is further behind than Kafka keeps deletes, so it is built again from its topic."
                .formatted(target.rows())));
  }

  /** Collects finished calls, and gives up the attempt if one hangs. Throws to fail the job. */
  void poll() throws InterruptedException {
    if (call != null && call.isDone()) {
      Optional<Problem> failure = call.result();
      call = null;
      failure.ifPresent(this::halt);
      isPublishDue |= hasCommitted;
    }
    if (publishCall != null && publishCall.isDone()) {
      publishCall.result();
      publishCall = null;
    }
    if (isPublishDue && publishCall == null) {
      isPublishDue = false;
      publish(false);
    }
    if (halt != null
        || owner().filter(own -> own.isOver() || own.problem().isPresent()).isPresent()) {
      inbox.close();
    }
    owner().ifPresent(TableOwner::throwJobFailure);
    giveUpAfter(target.attempt().patience());
  }

  /** The unfinished calls that a job must wait for before it ends. */
  Stream<Call<?>> lastCalls(boolean withPublishing) {
    Stream<Call<?>> others = Stream.concat(Stream.ofNullable(publishCall), lastRounds.stream());
    return Stream.concat(Stream.ofNullable(call), withPublishing ? others : Stream.<Call<?>>empty())
        .filter(each -> !each.isDone());
  }

  /** All unfinished calls, among them the rounds of table maintenance. */
  private Stream<Call<?>> calls() {
    Stream<Call<?>> rounds = maintenance().flatMap(each -> each.round().stream());
    return Stream.concat(lastCalls(true), rounds.filter(each -> !each.isDone()));
  }

  private Stream<TableMaintenance> maintenance() {
    return owner().stream().flatMap(own -> own.maintenance().stream());
  }

  void giveUpAfter(Duration patience) {
    Optional<Problem> hung =
        calls()
            .filter(each -> each.waited().compareTo(patience) >= 0)
            .flatMap(each -> each.stall().stream())
            .findFirst();
    if (hung.isPresent()) {
      calls().toList().forEach(Call::abandon);
      call = null;
      publishCall = null;
      lastRounds = List.of();
      halt(hung.get());
      retire(true);
    }
  }

  /**
   * Notes a checkpoint. A Hive table that gets no commits has partitions to complete all the same.
   */
  void checkpoint() {
    inbox.checkpoint();
    isPublishDue |= !hasCommitted && !isActive();
    hasCommitted = call != null;
  }

  /** The heap that the batches of the running commit hold. */
  long bytesInCall() {
    return call == null ? 0 : bytesInCall;
  }

  /** Moves the waiting batches to local disk. */
  void spill() {
    try {
      inbox.spill(shared.context.scratch());
    } catch (IOException e) {
      halt(Lakes.problemOf(shared.context.lake(), target.source(), e));
    }
  }

  /** At the end of a bounded run, blocks a replaced table, since no later attempt will write it. */
  void haltIfOver() {
    if (halt == null
        && owner().filter(own -> own.isOver() && own.problem().isEmpty()).isPresent()) {
      halt(Attempt.REPLACED);
      reported = null;
    }
  }

  private void halt(Problem cause) {
    halt = requireNonNullElse(halt, cause);
  }

  /** Starts publishing a Hive table's commits, unless that is already under way. */
  void publish(boolean atEnd) {
    AfterCommit hive =
        owner().filter(own -> !own.isOver()).flatMap(TableOwner::afterCommit).orElse(null);
    if (hive != null && publishCall == null) {
      publishCall =
          shared.publishers.submit(
              () -> {
                hive.publish(atEnd);
                return true;
              });
    }
  }

  void finishMaintenance() {
    lastRounds = maintenance().map(each -> shared.context.upkeep().submit(each::finish)).toList();
  }

  LakeState state() {
    // The cut is read first, so that a report never has a later cut than offsets.
    long cut = landedCut;
    TableOwner own = owner;
    Feed feed = target.feed();
    Problem halted = halt != null || own == null ? halt : own.problem().orElse(null);
    Problem stall = calls().flatMap(each -> each.stall().stream()).findFirst().orElse(writerStall);
    LakeState standing =
        own != null
            ? own.standing()
            : LakeState.unopened(target.table(), target.store(), feed)
                .ofHistory(target.id().target().isHistory());
    Problem lastProblem = target.attempt().lastProblem();
    if (halted != null || (own != null && own.isOver())) {
      return standing.told(0, toldOf(halted), writerAt(Stage.HALTED, cut));
    }
    boolean isOnTrial = own == null || (lastProblem != null && !own.isProven());
    Problem problem =
        ObjectUtils.firstNonNull(
            stall,
            isOnTrial ? toldOf(lastProblem) : null,
            standing.problem(),
            own == null ? null : own.upkeepProblem());
    return standing.told(0, problem, writerAt(isOnTrial ? Stage.ON_TRIAL : Stage.WRITING, cut));
  }

  /** New columns only begin the next attempt, and are nothing for users to mend. */
  private static @Nullable Problem toldOf(@Nullable Problem problem) {
    return problem == null || problem.code() == ProblemCode.NEW_COLUMNS ? null : problem;
  }

  private LakeState.Writer writerAt(Stage stage, long cut) {
    return new LakeState.Writer(target.attempt().id(), stage, cut);
  }

  /** The state, if it has changed. After a halt is reported, only the next attempt reports. */
  Optional<LakeState> nextReport() {
    if (reported != null
        && reported.isAt(Stage.HALTED)
        && owner().filter(own -> !own.isOver()).isEmpty()) {
      return Optional.empty();
    }
    LakeState now = state();
    long records = owner().map(TableOwner::takeNewRecords).orElse(0L);
    if ((now.equals(reported) && records == 0) || (owner == null && now.problem() == null)) {
      return Optional.empty();
    }
    reported = now;
    return Optional.of(now.told(records, now.problem(), requireNonNull(now.writer())));
  }

  private void retire(boolean closes) {
    retired = true;
    owner().ifPresent(TableOwner::end);
    Stream.concat(
            owner().filter(own -> closes).stream(), Stream.ofNullable(predecessor.getAndSet(null)))
        .forEach(shared.commits::closeInBackground);
  }
}
