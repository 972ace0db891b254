package io.lakehop.cdc.table;

import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.cdc.sweep.KeyLookup;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.TableState;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.snapshot.CommitVisibility;
import io.lakehop.mysql.snapshot.ReadResult;
import java.time.Duration;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Runs {@link KeyLookup}s, at most one for each table, and merges the rows that they find. */
final class KeyLookupScheduler {
  private static final long LEAST_PAUSE = Duration.ofSeconds(1).toNanos();
  private static final int PAUSE_PER_SCAN_TIME = 10;

  private final KafkaTransaction transaction;
  private final SnapshotScheduler workers;
  private final Map<CapturedTable, Long> notBefore = new HashMap<>();
  private final Map<CapturedTable, Integer> failures = new HashMap<>();
  private final Map<CapturedTable, Running> running = new HashMap<>();

  private record Running(CapturedTable table, KeyLookup task, List<Long> ends) {}

  KeyLookupScheduler(KafkaTransaction transaction, SnapshotScheduler workers) {
    this.transaction = transaction;
    this.workers = workers;
  }

  int running() {
    return running.size();
  }

  /** Starts a lookup for the table that has been due the longest. An urgent one skips its pause. */
  void start(
      Collection<CapturedTable> tables, BinlogDecoder binlog, Predicate<BinlogPosition> urgent) {
    long now = System.nanoTime();
    CapturedTable next = null;
    long longest = Long.MIN_VALUE;
    for (CapturedTable table : tables) {
      TableState.UncheckedKeys keys = table.uncheckedKeys().stored();
      if (keys != null
          && !running.containsKey(table)
          && table.snapshot() == null
          && !table.isUnconfirmed()
          && !table.isWaitingForIndex()
          && table.followsAt(binlog.position())) {
        long overdue = now - notBefore.computeIfAbsent(table, none -> now);
        if (overdue > longest
            && (overdue >= 0 || (urgent.test(keys.since()) && !failures.containsKey(table)))) {
          next = table;
          longest = overdue;
        }
      }
    }
    if (next != null) {
      transaction.flush();
      Feed feed = next.topic().feed();
      KeyLookup task =
          workers.startLookup(
              next, feed, next.uncheckedKeys().begin(), CommitVisibility.of(binlog));
      next.watch(task);
      running.put(next, new Running(next, task, feed.endOffsets()));
    }
  }

  /** Takes the next result of each lookup, and says whether there was any. */
  boolean merge(BinlogPosition position, RecordTimes times) {
    boolean merged = false;
    for (Running lookup : List.copyOf(running.values())) {
      if (!lookup.table.isWatchedBy(lookup.task) || lookup.task.isOvertaken()) {
        end(lookup);
      } else {
        merged |= merge(lookup, position, times);
      }
    }
    return merged;
  }

  private boolean merge(Running lookup, BinlogPosition position, RecordTimes times) {
    CapturedTable table = lookup.table;
    ReadResult result = lookup.task.next(position);
    if (result instanceof ReadResult.Rows some) {
      new ReadMerge(table, some.rows(), lookup.task).send(position, position, times);
    } else if (result instanceof ReadResult.KeysChecked checked) {
      new ReadMerge(table, checked.lost(), lookup.task).send(position, position, times);
      failures.remove(table);
      end(lookup);
      if (Offsets.between(checked.offsets(), lookup.ends) == 0) {
        table.uncheckedKeys().finish();
      } else {
        // With a pause after each part, lookups would never catch up with a busy table.
        table.uncheckedKeys().resumeAt(checked.offsets());
        notBefore.remove(table);
      }
    } else if (result != null) {
      if (result instanceof ReadResult.Failed failed) {
        workers.failed(table, failures.merge(table, 1, Integer::sum), failed.cause(), position);
      }
      end(lookup);
    }
    return result != null;
  }

  /**
   * After a scan a table rests ten times as long as the scan took, so that lookups can't swamp
   * MySQL.
   */
  private void end(Running ended) {
    long now = System.nanoTime();
    long earned = PAUSE_PER_SCAN_TIME * ended.task.scanNanos();
    notBefore.put(ended.table, now + Math.max(LEAST_PAUSE, earned));
    if (!ended.table.phase().isFlowing()) {
      failures.remove(ended.table);
    }
    ended.task.cancel();
    ended.table.unwatch(ended.task);
    running.remove(ended.table);
  }
}
