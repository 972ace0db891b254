package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.maintenance.TableMaintenance;
import io.lakehop.iceberg.owner.AfterCommit;
import io.lakehop.iceberg.owner.InputEnd;
import io.lakehop.iceberg.owner.OwnerContext;
import io.lakehop.iceberg.owner.TableOwner;
import io.lakehop.lake.table.Attempt;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.lake.write.Written;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Feed;
import io.lakehop.model.process.StallWatch;
import io.lakehop.model.state.LakeState;
import io.lakehop.model.state.LakeState.Stage;
import io.lakehop.model.state.SourceSample;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.commons.lang3.ObjectUtils;
import org.jspecify.annotations.Nullable;

/**
 * Drives one attempt's {@link TableOwner} from the Flink task. All calls to the catalog and the
 * storage run on other threads, so a table that waits for a server holds up no other table, and its
 * wait can be reported. At most one commit and one Hive publication are under way at a time.
 */
final class IsolatedOwner {
  private static final Duration TOMBSTONE_INTERVAL = Duration.ofMinutes(1);

  private final Shared shared;
  private final TargetTable target;
  private final Object publishLock;
  private final List<Written> inbox = new ArrayList<>();
  private volatile @Nullable TableOwner owner;
  private volatile boolean retired;
  private volatile long tombstonesCheckedAt = System.currentTimeMillis();
  private @Nullable Call<Optional<Problem>> call;
  private @Nullable Call<?> publishCall;
  private List<Call<Boolean>> lastRounds = List.of();
  private @Nullable Problem halt;
  private @Nullable Problem writerStall;

  private @Nullable LakeState reported;
  private long waitingKeys;
  private int stalledWriters;

  record Shared(
      OwnerContext context, TopicSampler sampler, CallPool commits, CallPool publishers) {}

  /** Ends {@code before}, the owner of the table's previous attempt. */
  IsolatedOwner(Shared shared, TargetTable target, @Nullable IsolatedOwner before) {
    this.shared = shared;
    this.target = target;
    // A stuck publisher never releases its lock, so take a new one. The old publisher is fenced
    // like that of a frozen process.
    this.publishLock =
        before == null
                || (before.publishCall != null && before.publishCall.stall().isPresent())
                || before.halt != null
            ? new Object()
            : before.publishLock;
    if (before != null) {
      inbox.addAll(before.inbox.stream().filter(Written.Batch.class::isInstance).toList());
      before.retire();
    }
  }

  TargetTable target() {
    return target;
  }

  Optional<TableOwner> owner() {
    return Optional.ofNullable(owner);
  }

  Optional<AfterCommit> afterCommit() {
    return owner().flatMap(TableOwner::afterCommit);
  }

  long waitingKeys() {
    return waitingKeys;
  }

  /** Queues a message. Returns true if it should be handled now, before the next checkpoint. */
  boolean accept(Written written) {
    boolean isOurs = isOfThisAttempt(written);
    if (written instanceof Written.Batch batch) {
      inbox.add(batch);
      waitingKeys += batch.changes().keyCount();
    } else if (isOurs && written instanceof Written.Waiting waiting) {
      stalledWriters += waiting.problem() == null ? -1 : 1;
      writerStall =
          stalledWriters <= 0 ? null : waiting.problem() == null ? writerStall : waiting.problem();
    } else if (isOurs) {
      inbox.add(written);
      return true;
    }
    return false;
  }

  private boolean isOfThisAttempt(Written written) {
    return written.target().attempt().id() == target.attempt().id();
  }

  boolean hasInput() {
    return !inbox.isEmpty();
  }

  boolean isBusy() {
    return call != null;
  }

  boolean hasBatches() {
    return inbox.stream().anyMatch(Written.Batch.class::isInstance);
  }

  /** Whether the next round of commits has work for this table. */
  boolean isDue() {
    return !isBusy() && (!inbox.isEmpty() || owner().filter(TableOwner::isWithholding).isPresent());
  }

  /** Whether the next commit should come with a sample of its topic. */
  boolean wantsSample() {
    return owner()
        .filter(own -> own.awaitsLoad() || (mayBeFarBehind() && hasBatches()))
        .isPresent();
  }

  /**
   * Starts a call that handles the queued messages. No other may be under way.
   *
   * @param commits whether to commit too. A blocked writer's last batch is committed in any case
   * @param hasTopic false if Kafka has just said that the topic is gone
   */
  void start(boolean commits, @Nullable SourceSample sample, boolean hasTopic) {
    List<Written> taken = List.copyOf(inbox);
    Problem halted = halt;
    inbox.clear();
    waitingKeys = 0;
    call =
        shared.commits.submit(
            () -> {
              try {
                work(taken, commits, sample, hasTopic, halted);
                return Optional.empty();
              } catch (IOException | RuntimeException e) {
                return Optional.of(Lakes.problemOf(shared.context.lake(), target.source(), e));
              }
            });
  }

  private void work(
      List<Written> taken,
      boolean commits,
      @Nullable SourceSample sample,
      boolean hasTopic,
      @Nullable Problem halted)
      throws IOException {
    TableOwner own = owner;
    if (own == null) {
      if (halted != null) {
        return;
      }
      own =
          new TableOwner(
              shared.context,
              target.rows(),
              target.deadLetters(),
              target.feed(),
              InputEnd.of(target.sample()),
              target.publishing(shared.context.lake(), shared.context.pace(), publishLock));
      owner = own;
    }
    if (retired) {
      own.close();
    }
    if (halted != null) {
      own.halt(halted);
    }
    Problem blocked = null;
    for (Written written : taken) {
      if (written instanceof Written.Batch batch) {
        if (isOfThisAttempt(batch)) {
          own.accept(batch.changes());
        } else {
          own.discard(batch.changes());
        }
      } else if (written instanceof Written.Blocked block) {
        blocked = requireNonNullElse(blocked, block.problem());
      } else if (written instanceof Written.Outdated) {
        own.close();
      }
    }
    if (sample != null && own.awaitsLoad()) {
      own.endsAt(InputEnd.of(sample));
    }
    if (sample != null && mayBeFarBehind()) {
      checkTombstones(own, sample);
    }
    if (!hasTopic && !shared.sampler.awaitTopic(target.feed())) {
      own.halt(new Problem(ProblemCode.LOST_TOPIC, target.lostTopic()));
    }
    if (commits || blocked != null) {
      own.commit();
    }
    if (blocked != null) {
      own.halt(blocked);
    }
  }

  private boolean mayBeFarBehind() {
    return System.currentTimeMillis() - tombstonesCheckedAt > TOMBSTONE_INTERVAL.toMillis();
  }

  /** Halts a mirror that lags beyond Kafka's tombstone retention. The next attempt rebuilds it. */
  private void checkTombstones(TableOwner own, SourceSample sample) {
    tombstonesCheckedAt = System.currentTimeMillis();
    Feed feed = target.feed().endingAt(sample.ends());
    Duration grace = TOMBSTONE_INTERVAL.plus(shared.context.pace().multipliedBy(2));
    own.haltIf(
        (table, offsets) -> shared.sampler.mayHaveLostTombstones(feed, table, offsets, grace),
        new Problem(
            ProblemCode.TABLE_MOVED,
            "%s is further behind than Kafka keeps deletes, so it is built again from its topic."
                .formatted(target.rows())));
  }

  /** Waits for the commit, unless it has been waiting for a server for {@code patience}. */
  void await(Duration patience) throws InterruptedException {
    if (call != null) {
      call.await(patience);
    }
    poll();
  }

  /** Collects finished calls, and gives up the attempt if one hangs. Throws to fail the job. */
  void poll() throws InterruptedException {
    if (call != null && call.isDone()) {
      Optional<Problem> failure = call.result();
      call = null;
      failure.ifPresent(this::halt);
    }
    if (publishCall != null && publishCall.isDone()) {
      publishCall.result();
      publishCall = null;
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
      retire();
    }
  }

  /**
   * Frees memory by waiting for an overdue commit. If that commit is stalled, the table halts and
   * drops its queued batches, which the next attempt reads again.
   */
  void makeRoom() throws InterruptedException {
    while (call != null && waitingKeys > 0) {
      Problem hung = call.stall().orElse(null);
      if (hung != null) {
        halt(hung);
        inbox.clear();
        waitingKeys = 0;
      }
      await(StallWatch.STALL);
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
    TableOwner own = owner;
    Feed feed = target.feed();
    Problem halted = halt != null || own == null ? halt : own.problem().orElse(null);
    Problem stall = calls().flatMap(each -> each.stall().stream()).findFirst().orElse(writerStall);
    LakeState standing =
        own != null ? own.standing() : LakeState.unopened(target.table(), target.store(), feed);
    Problem lastProblem = target.attempt().lastProblem();
    if (halted != null || (own != null && own.isOver())) {
      return standing.told(0, halted, writerAt(Stage.HALTED));
    }
    boolean isOnTrial = own == null || (lastProblem != null && !own.isProven());
    Problem problem =
        ObjectUtils.firstNonNull(
            stall,
            isOnTrial ? lastProblem : null,
            standing.problem(),
            own == null ? null : own.upkeepProblem());
    return standing.told(0, problem, writerAt(isOnTrial ? Stage.ON_TRIAL : Stage.WRITING));
  }

  private LakeState.Writer writerAt(Stage stage) {
    return new LakeState.Writer(target.attempt().id(), stage);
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

  private void retire() {
    retired = true;
    TableOwner own = owner;
    if (own != null) {
      own.end();
      shared.commits.closeInBackground(own);
    }
  }
}
