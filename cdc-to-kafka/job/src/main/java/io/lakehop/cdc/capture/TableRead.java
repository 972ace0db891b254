package io.lakehop.cdc.capture;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.TableState;
import io.lakehop.model.state.TableState.KeyRange;
import io.lakehop.mysql.snapshot.ChunkRead;
import io.lakehop.mysql.snapshot.ReadTask;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A read of a whole table: which ranges are left, and which tasks are at work on them. */
final class TableRead {
  BinlogPosition cause;

  /** The table's when it became due, or 0 if that is not known. */
  int schemaVersion;

  final List<Range> remaining = new ArrayList<>();
  final List<Running> running = new ArrayList<>();
  final long rowsEstimated;
  List<Long> startOffsets;
  long rowsRead;
  @Nullable BinlogPosition again;
  ChunkRead.@Nullable Source source;
  long notBefore = System.nanoTime();
  long startedAt = System.nanoTime();
  int failures;
  boolean earnsRest = true;

  /** A range shrinks from below as its rows are sent. */
  static final class Range {
    KeyRange keys;

    Range(KeyRange keys) {
      this.keys = keys;
    }
  }

  /** A task, and its range unless it is the sweep. */
  record Running(ReadTask task, @Nullable Range range) {}

  TableRead(TableState.Read stored) {
    this.cause = stored.cause();
    this.startOffsets = stored.startOffsets();
    this.rowsRead = stored.rowsRead();
    this.rowsEstimated = stored.rowsEstimated();
    this.again = stored.again();
    stored.remaining().forEach(keys -> remaining.add(new Range(keys)));
  }

  static TableRead due(BinlogPosition cause, long rowsEstimated) {
    return new TableRead(
        new TableState.Read(cause, List.of(), List.of(KeyRange.ALL), 0, rowsEstimated, null));
  }

  /** One that has no rows to read, and only deletes the keys below these offsets. */
  static TableRead sweep(BinlogPosition cause, List<Long> startOffsets) {
    return new TableRead(new TableState.Read(cause, startOffsets, List.of(), 0, 0, null));
  }

  /** Whether no row has been read for it, or is being read. */
  boolean isUntouched() {
    return running.isEmpty() && remaining.size() == 1 && remaining.get(0).keys.equals(KeyRange.ALL);
  }

  Optional<Range> freeRange() {
    return remaining.stream()
        .filter(range -> running.stream().noneMatch(work -> range.equals(work.range)))
        .findFirst();
  }

  void cancel() {
    running.forEach(work -> work.task.cancel());
    running.clear();
  }

  TableState.Read stored() {
    List<KeyRange> ranges = remaining.stream().map(range -> range.keys).toList();
    return new TableState.Read(
        cause, startOffsets, ranges, rowsRead, Math.max(rowsRead, rowsEstimated), again);
  }
}
