package io.lakehop.cdc.progress;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.Mark;
import io.lakehop.mysql.binlog.BinlogListener;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.server.BinlogDurability;
import io.lakehop.mysql.server.BinlogRetention;
import io.lakehop.mysql.server.ReplicaStatus;
import io.lakehop.mysql.server.Replication;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Makes progress marks. MySQL's clock is sampled first and the end of its binlog second, so all
 * that committed by that time lies before that position. A sample counts once the binlog reader has
 * passed its position. On a replica it counts only up to the time that the replica had applied.
 */
public final class MarkTracker {
  private static final long NEAR = Duration.ofSeconds(5).toNanos();
  private static final long REPLICA_LOOKS = Duration.ofMillis(900).toNanos();
  private static final long RETENTION_CHECKS = Duration.ofMinutes(1).toNanos();
  private static final int MOST_SAMPLES = 10_000;

  private final MySqlSession session;
  private final ReplicaStatus replicaStatus;
  private final AppliedTime applied;
  private final RecordTimes times;
  private final Deque<Sample> ahead = new ArrayDeque<>();
  private Sample latest;
  private Replication replication;
  private long lookedAt;
  private final Mark.Server before;
  private String lapses;
  private int looksPassed;
  private @Nullable Sample passed;
  private long sourceTime;
  private long serverTime;
  private long retention;
  private long retentionAskedAt = System.nanoTime() - 2 * RETENTION_CHECKS;

  /**
   * The server at one moment.
   *
   * @param takenAt our {@code nanoTime} just before the server's clock was read
   * @param doneAt our {@code nanoTime} just after the position was read
   * @param look the replication status, or null if a replica's status was read too recently
   */
  private record Sample(
      long takenAt, long clock, @Nullable Replication look, BinlogPosition position, long doneAt) {
    /** The latest that the server's clock can have shown at this {@code nanoTime}. */
    long latestClockAt(long nanos) {
      return clock + TimeUnit.NANOSECONDS.toMillis(nanos - takenAt) + 1;
    }
  }

  /** Takes the first sample. */
  public MarkTracker(MySqlSession session, ReplicaStatus replicaStatus, Optional<Mark> last) {
    this.session = session;
    this.replicaStatus = replicaStatus;
    this.sourceTime = last.map(Mark::sourceTime).orElse(0L);
    this.serverTime = last.map(Mark::serverTime).orElse(0L);
    this.times =
        new RecordTimes(
            last.map(Mark::lastRecordMicros).orElse(0L), () -> sourceTime, this::latestCommitTime);
    this.before = last.map(Mark::server).orElse(new Mark.Server("", null));
    this.lapses = BinlogDurability.lapses(session);
    this.applied =
        new AppliedTime(last.isPresent() && AppliedTime.isBehind(sourceTime, serverTime));
    this.lookedAt = System.nanoTime();
    long clock = session.now();
    this.replication = replicaStatus.look();
    this.latest = new Sample(lookedAt, clock, replication, session.position(), System.nanoTime());
    ahead.add(latest);
  }

  public void sample() {
    long takenAt = System.nanoTime();
    long clock = session.now();
    boolean looks = takenAt - lookedAt > REPLICA_LOOKS;
    if (looks) {
      lookedAt = takenAt;
      lapses = BinlogDurability.lapses(session);
      replication = replicaStatus.look();
    }
    latest =
        new Sample(
            takenAt,
            clock,
            looks || !replication.mayBeReplica() ? replication : null,
            session.position(),
            System.nanoTime());
    if (ahead.size() == MOST_SAMPLES) {
      ahead.removeLast();
    }
    ahead.add(latest);
  }

  /** The end of the binlog, as of the last sample. */
  public BinlogPosition end() {
    return latest.position;
  }

  /** The replication status, as it was last read. */
  public Replication replication() {
    return replication;
  }

  public RecordTimes times() {
    return times;
  }

  /** The present transaction had committed by the time of the first sample that lies after it. */
  private long latestCommitTime() {
    Sample next = ahead.peekFirst();
    return next == null ? latest.latestClockAt(System.nanoTime()) : next.latestClockAt(next.doneAt);
  }

  /**
   * The settings under which a crash can lose commits. A crash undoes a SET GLOBAL, so the settings
   * that the last run saw count until the binlog of that time has been read.
   */
  public String lapses() {
    return passed == null && !before.lapses().isEmpty() ? before.lapses() : lapses;
  }

  /**
   * Whether a replica that did not log what it applies has applied something since the last run.
   */
  public boolean hasAppliedUnlogged() {
    return before.unloggedGtids() != null
        && !before.unloggedGtids().equals(replication.appliedGtids());
  }

  /** A transaction begins. Returns the epoch microsecond that its records will have. */
  public long begin(BinlogListener.Commit commit, BinlogPosition position) {
    pass(position);
    if (commit.isReplicated() && replication.mayBeReplica()) {
      applied.replicated(commit.origin(), commit.micros() / 1000);
    }
    return times.begin(commit.micros());
  }

  /**
   * Whether the binlog reader is close to the binlog's end. Snapshot chunks are read only then, or
   * they would pile up unmerged.
   */
  public boolean isNearEnd(BinlogPosition position) {
    pass(position);
    return passed != null && System.nanoTime() - passed.takenAt < NEAR && hasLookedTwice();
  }

  /** Whether this run has had its chance to learn the source time. */
  public boolean isSourceTimeSettled() {
    return hasLookedTwice() && !applied.isUndecided();
  }

  private boolean hasLookedTwice() {
    return replication.channels().isEmpty() || looksPassed > 1;
  }

  public Mark next(BinlogPosition position) {
    pass(position);
    return new Mark(
        position,
        sourceTime,
        bytesBetween(position, end()),
        retentionSeconds(),
        serverTime,
        times.last(),
        replication.remark().orElse(null),
        new Mark.Server(lapses(), replicaStatus.unloggedGtids(replication)),
        null);
  }

  private long retentionSeconds() {
    if (System.nanoTime() - retentionAskedAt > RETENTION_CHECKS) {
      retentionAskedAt = System.nanoTime();
      retention = BinlogRetention.of(session).seconds();
    }
    return retention;
  }

  private void pass(BinlogPosition position) {
    while (!ahead.isEmpty() && position.hasReached(ahead.getFirst().position)) {
      passed = ahead.removeFirst();
      serverTime = Math.max(serverTime, passed.clock);
      if (passed.look != null) {
        looksPassed++;
        sourceTime = Math.max(sourceTime, applied.after(passed.look, passed.clock).orElse(0));
      }
    }
  }

  private long bytesBetween(BinlogPosition from, BinlogPosition end) {
    List<BinlogPosition> ends =
        from.file().equals(end.file()) ? List.of(end) : session.binlogFiles();
    long bytes =
        ends.stream()
            .filter(file -> file.hasBaseOf(from) && file.hasReached(from))
            .mapToLong(BinlogPosition::offset)
            .sum();
    return Math.max(0, bytes - from.offset());
  }
}
