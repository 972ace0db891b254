package io.lakehop.cdc.table;

import io.lakehop.cdc.lifecycle.LifecycleState.Progress;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.KeyRange;
import io.lakehop.mysql.snapshot.ChunkRead;
import io.lakehop.mysql.snapshot.ReadTask;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A read of a whole table: the key ranges that are left, and the tasks that are reading them. */
final class Snapshot {
  private static final long WAIT_FOR_LOOKUPS = Duration.ofSeconds(10).toNanos();

  BinlogPosition cause;

  /** The table's schema version when the snapshot became due, or 0 if that is not known. */
  int schemaVersion;

  final List<Range> remaining = new ArrayList<>();
  final List<Running> running = new ArrayList<>();
  final long rowsEstimated;
  List<Long> startOffsets;
  long rowsRead;

  ChunkRead.@Nullable Source source;
  long notBefore = System.nanoTime();
  long startedAt = System.nanoTime();
  long readAt = System.nanoTime();
  int failures;

  /** What it has long been waiting for, as a clause. */
  @Nullable String obstacle;

  boolean earnsRest = true;

  /** A range shrinks from below as its rows are sent. */
  static final class Range {
    KeyRange keys;

    Range(KeyRange keys) {
      this.keys = keys;
    }
  }

  /** A task and its range. The sweep of the topic has no range. */
  record Running(ReadTask task, @Nullable Range range) {}

  Snapshot(TableState.Read stored) {
    this.cause = stored.cause();
    this.startOffsets = stored.startOffsets();
    this.rowsRead = stored.rowsRead();
    this.rowsEstimated = stored.rowsEstimated();

    stored.remaining().forEach(keys -> remaining.add(new Range(keys)));
  }

  static Snapshot due(BinlogPosition cause, long rowsEstimated) {
    return new Snapshot(
        new TableState.Read(cause, List.of(), List.of(KeyRange.ALL), 0, rowsEstimated, null));
  }

  Progress progress() {
    if (remaining.isEmpty()) {
      return Progress.SWEEPING;
    }
    boolean untouched =
        running.isEmpty() && remaining.size() == 1 && remaining.get(0).keys.equals(KeyRange.ALL);
    return untouched ? Progress.NOT_BEGUN : Progress.READING;
  }

  /**
   * The sweep would delete rows that are being looked up, and leave them to come back. So it waits
   * a while.
   */
  boolean awaitsLookups(PendingWork pending) {
    return remaining.isEmpty()
        && pending.hasLookups()
        && System.nanoTime() - readAt < WAIT_FOR_LOOKUPS;
  }

  Optional<Range> freeRange() {
    return remaining.stream()
        .filter(range -> running.stream().noneMatch(work -> range.equals(work.range)))
        .findFirst();
  }

  void cancel() {
    running.forEach(work -> work.task.cancel());
    running.clear();
    source = null;
  }

  TableState.Read stored(@Nullable BinlogPosition again) {
    List<KeyRange> ranges = remaining.stream().map(range -> range.keys).toList();
    return new TableState.Read(
        cause, startOffsets, ranges, rowsRead, Math.max(rowsRead, rowsEstimated), again);
  }
}
