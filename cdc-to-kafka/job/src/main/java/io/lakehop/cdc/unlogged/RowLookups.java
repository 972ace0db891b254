package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ChangeWriter;
import io.lakehop.cdc.table.IndexedRows;
import io.lakehop.cdc.table.ReadMerge;
import io.lakehop.cdc.table.SnapshotScheduler;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.OwedWork.Lookup;
import io.lakehop.model.state.OwedWork.Moment;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.snapshot.ReadResult;
import io.lakehop.mysql.snapshot.RowLookup;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Reads from MySQL the rows that tables owe one by one, a batch at a time, and merges them like a
 * chunk.
 */
final class RowLookups {
  private static final int KEYS_PER_QUERY = 500;
  private static final long PAUSE_AFTER_FAILURE = Duration.ofSeconds(1).toNanos();

  private final RelatedTables tables;
  private final RowIndexes indexes;
  private final OrphanSearch orphans;
  private final SnapshotScheduler workers;
  private final RecordTimes times;
  private final Map<CapturedTable, Integer> failures = new HashMap<>();
  private final Map<CapturedTable, Long> notBefore = new HashMap<>();
  private @Nullable Batch batch;

  /** {@code missing} starts as the keys that are asked for, and loses each that is found. */
  private record Batch(
      CapturedTable table, RowLookup task, Moment since, boolean isByKey, Set<Lookup> missing) {}

  RowLookups(
      RelatedTables tables,
      RowIndexes indexes,
      OrphanSearch orphans,
      SnapshotScheduler workers,
      RecordTimes times) {
    this.tables = tables;
    this.indexes = indexes;
    this.orphans = orphans;
    this.workers = workers;
    this.times = times;
  }

  /** Merges what has come, and says whether anything had. It is called between transactions. */
  boolean step(BinlogDecoder binlog, boolean isNearEnd) {
    BinlogPosition position = binlog.position();
    boolean merged = batch != null && merge(batch, position);
    CapturedTable next = null;
    long now = System.nanoTime();
    long longest = -1;
    for (CapturedTable table : tables.all()) {
      if (table.pending().hasTooManyLookups()) {
        giveUp(table, position);
      } else if (batch == null
          && isNearEnd
          && table.pending().hasLookups()
          && isReady(table, position)) {
        long waited = now - notBefore.computeIfAbsent(table, none -> now);
        next = waited > longest ? table : next;
        longest = Math.max(longest, waited);
      }
    }
    if (next != null) {
      start(next, binlog);
    }
    return merged;
  }

  private boolean isReady(CapturedTable table, BinlogPosition position) {
    return table.followsAt(position)
        && !table.isUnconfirmed()
        && !table.isWaitingForIndex()
        && (!table.pending().missedCascade()
            || tables.beneath(table).stream().noneMatch(CapturedTable::isWaitingForIndex));
  }

  private void giveUp(CapturedTable table, BinlogPosition position) {
    String reason = "rows changed that the binlog does not show, and that could not be read by key";
    boolean missedCascade = table.pending().missedCascade();
    table.pending().dropLookups();
    if (missedCascade) {
      tables.rowsUnknownFrom(table, position, reason);
    } else {
      tables.rowsUnknown(List.of(table.name()), position, reason);
    }
  }

  private void start(CapturedTable table, BinlogDecoder binlog) {
    TableSchema schema = requireNonNull(table.schema());
    Map<Lookup, Moment> asked = table.pending().beginLookups(KEYS_PER_QUERY);
    List<Integer> ids = asked.keySet().iterator().next().columns();
    List<Column> columns = ids.stream().flatMap(id -> schema.column(id).stream()).toList();
    List<List<String>> values = asked.keySet().stream().map(Lookup::values).toList();
    if (columns.size() < ids.size()
        || !RowLookup.canAsk(schema, columns, values)
        || !requireNonNull(table.history().definition()).hasUniqueKey()) {
      giveUp(table, binlog.position());
      return;
    }
    RowLookup task = workers.startLookup(table, columns, values, binlog);
    table.watch(task);
    boolean isByKey = columns.equals(schema.keyColumns());
    batch =
        new Batch(
            table,
            task,
            asked.values().stream().reduce(Moment::earlier).orElseThrow(),
            isByKey,
            new LinkedHashSet<>(isByKey ? asked.keySet() : Set.of()));
  }

  private boolean merge(Batch running, BinlogPosition position) {
    CapturedTable table = running.table;
    if (!table.isWatchedBy(running.task)
        || running.task.isOvertaken()
        || !isReady(table, position)) {
      end(running, false, 0);
      return false;
    }
    ReadResult result = running.task.next(position);
    if (result instanceof ReadResult.LookedUp found) {
      try {
        merge(running, found, new Moment(position, times.ofRead()));
      } catch (TableProblem problem) {
        tables.fire(table, new Event.RowRejected(position, problem.problem()));
        end(running, false, 0);
      }
    } else if (result != null) {
      end(running, false, PAUSE_AFTER_FAILURE);
      if (result instanceof ReadResult.Failed failed) {
        workers.failed(table, failures.merge(table, 1, Integer::sum), failed.cause(), position);
      }
    }
    return result != null;
  }

  private void merge(Batch running, ReadResult.LookedUp found, Moment now) {
    CapturedTable table = running.table;
    ChangeWriter writer = new ChangeWriter(table, now, any -> {});
    IndexedRows index = indexes.usable(table);
    if (index == null && writer.needsValueBefore()) {
      giveUp(table, now.position());
      end(running, false, 0);
      return;
    }
    ReadMerge rows = new ReadMerge(table, found.rows(), running.task);
    if (rows.hasSuspects() && !running.isByKey) {
      // A cascade may have moved those rows to keys that nobody asks for.
      end(running, false, 0);
      return;
    }
    found.rows().forEach(row -> running.missing.remove(table.lookupOf(row.key())));
    rows.stillTrue()
        .forEach(row -> send(table, row, writer.needsValueBefore() ? index : null, writer, now));
    rows.lookUpSuspects(running.since);
    if (!found.last()) {
      return;
    }
    List<List<String>> gone = new ArrayList<>();
    for (Lookup lookup : running.missing) {
      byte[] key = table.cells().key(lookup.values());
      if (running.task.isUnchanged(key)) {
        gone.add(lookup.values());
        EncodedRow before =
            writer.needsValueBefore()
                ? stored(table, requireNonNull(index), key)
                : EncodedRow.ofKey(key);
        writer.send(before, null);
      }
    }
    boolean missedCascade = table.pending().missedCascade();
    failures.remove(table);
    end(running, true, 0);
    for (ForeignKey key :
        missedCascade ? tables.graph().keysTo(table.name()) : List.<ForeignKey>of()) {
      orphans.suspectChildren(key, gone, running.since, now.position());
    }
  }

  /**
   * A mirror is sent the row in any case. A changelog, whose index is given, gets only what is news
   * to it.
   */
  private static void send(
      CapturedTable table,
      EncodedRow row,
      @Nullable IndexedRows index,
      ChangeWriter writer,
      Moment now) {
    EncodedRow before = index == null ? null : stored(table, index, row.key());
    if (index == null || before == null) {
      table.sendRead(row, table.headers(Operation.READ, now.position(), now.micros()));
      table.tell(task -> task.keyChanged(row.key()));
    } else if (Arrays.equals(before.value(), row.value())) {
      // A cascade that passed this row over has ended its terms.
      index.put(row.key(), requireNonNull(table.schema()).version(), row.value());
    } else {
      writer.send(before, row);
    }
  }

  private static @Nullable EncodedRow stored(CapturedTable table, IndexedRows index, byte[] key) {
    String[] cells = index.row(key);
    return cells == null ? null : table.cells().row(cells);
  }

  private void end(Batch ended, boolean isDone, long pause) {
    ended.task.cancel();
    ended.table.unwatch(ended.task);
    ended.table.pending().endLookups(isDone);
    notBefore.put(ended.table, System.nanoTime() + pause);
    batch = null;
  }
}
