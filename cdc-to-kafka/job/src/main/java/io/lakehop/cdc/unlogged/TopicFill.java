package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.index.RowIndex;
import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.IndexedRows;
import io.lakehop.cdc.table.TableTopics;
import io.lakehop.kafka.publish.TableProducer;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Mode;
import io.lakehop.mysql.encode.EncodedRow;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sends rows again from their row index, with no read of MySQL: a mirror's under its new or renamed
 * columns, and a changelog's to its compacted copy. It runs between transactions on the thread that
 * sends all changes, so a row that it sends is the latest. A restart skips a mirror's finished
 * rows.
 */
final class TopicFill {
  private static final Logger LOG = LoggerFactory.getLogger(TopicFill.class);
  private static final int ROWS_AT_ONCE = 500;
  private static final long PAUSE_AFTER_REFUSAL = Duration.ofMinutes(10).toNanos();

  private final RelatedTables tables;
  private final RowIndexes indexes;
  private final TableTopics topics;
  private final RecordTimes times;
  private final Map<CapturedTable, Fill> fills = new HashMap<>();
  private final Map<CapturedTable, Long> refusedAt = new HashMap<>();

  /** A scan for a mirror's rows below a version, or for all of a changelog's if there is a copy. */
  private record Fill(
      IndexedRows rows, int version, @Nullable TableProducer copy, RowIndex.Scan scan) {}

  TopicFill(RelatedTables tables, RowIndexes indexes, TableTopics topics, RecordTimes times) {
    this.tables = tables;
    this.indexes = indexes;
    this.topics = topics;
    this.times = times;
  }

  boolean isBusy() {
    return !fills.isEmpty();
  }

  /** Starts and ends scans as the tables need them. */
  void review(BinlogPosition position) {
    for (CapturedTable table : tables.all()) {
      int version = table.pending().fillVersion();
      boolean isDue =
          version > 0
              ? !table.hasSnapshot()
                  && !table.isUnconfirmed()
                  && table.followsAt(position)
                  && !table.isWaitingForIndex()
              : lacksCopy(table);
      IndexedRows rows = isDue ? indexes.usable(table) : null;
      Fill fill = fills.get(table);
      if (fill != null
          && (!fill.rows.equals(rows)
              || fill.version != version
              || !Objects.equals(fill.copy, table.rows().copy()))) {
        end(table);
      }
      if (rows != null
          && !fills.containsKey(table)
          && (version > 0 || table.rows().copy() != null || openCopy(table))) {
        fills.put(table, new Fill(rows, version, table.rows().copy(), rows.index().scan()));
      }
    }
  }

  private boolean lacksCopy(CapturedTable table) {
    TableProducer copy = table.rows().copy();
    return table.rows().index() != null
        && table.topic().mode() == Mode.CHANGELOG
        && tables.hasIndexedKeys(table)
        && (copy == null || !copy.isLoaded());
  }

  private boolean openCopy(CapturedTable table) {
    long now = System.nanoTime();
    if (now - refusedAt.getOrDefault(table, now - PAUSE_AFTER_REFUSAL) < PAUSE_AFTER_REFUSAL) {
      return false;
    }
    try {
      topics.openCopy(table);
      return true;
    } catch (TableProblem | LakehopException e) {
      if (e instanceof LakehopException failure
          && failure.fault() == LakehopException.Fault.OUTAGE) {
        throw e;
      }
      LOG.warn(
          "{} has no compacted copy, so its row index can't be built again once its first changes have expired. {}",
          table.name(),
          e.getMessage());
      refusedAt.put(table, now);
      return false;
    }
  }

  /** Sends some rows of each table, and says whether there was any. */
  boolean step(BinlogPosition position) {
    for (CapturedTable table : List.copyOf(fills.keySet())) {
      try {
        if (!step(table, requireNonNull(fills.get(table)), position)) {
          end(table);
        }
      } catch (TableProblem problem) {
        end(table);
        tables.fire(table, new Event.Obstructed(problem.problem(), false));
      }
    }
    return isBusy();
  }

  private boolean step(CapturedTable table, Fill fill, BinlogPosition position) {
    List<Header> headers = table.headers(Operation.READ, position, times.ofRead());
    TableProducer copy = fill.copy;
    boolean hasMore =
        fill.scan.next(
            ROWS_AT_ONCE,
            entry -> copy != null || entry.version() < fill.version,
            entry -> {
              EncodedRow row = table.cells().row(fill.rows.cells(entry));
              if (copy == null) {
                table.sendAgain(row, headers);
              } else {
                copy.send(row.key(), row.value(), headers);
              }
            });
    if (!hasMore && copy == null) {
      LOG.info("{} has been filled from its topic", table.name());
      table.finishFill();
    } else if (!hasMore && copy != null) {
      copy.finishLoad();
    }
    return hasMore;
  }

  private void end(CapturedTable table) {
    requireNonNull(fills.remove(table)).scan.close();
  }
}
