package io.lakehop.cdc.table;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.lifecycle.LifecycleState;
import io.lakehop.cdc.progress.RecordTimes;
import io.lakehop.cdc.sweep.KeyLookup;
import io.lakehop.cdc.sweep.TopicSweep;
import io.lakehop.cdc.table.Snapshot.Range;
import io.lakehop.cdc.table.Snapshot.Running;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState.KeyRange;
import io.lakehop.mysql.binlog.BinlogDecoder;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.snapshot.ChunkRead;
import io.lakehop.mysql.snapshot.CommitVisibility;
import io.lakehop.mysql.snapshot.KeylessRead;
import io.lakehop.mysql.snapshot.ReadResult;
import io.lakehop.mysql.snapshot.ReadTask;
import io.lakehop.mysql.snapshot.RowLookup;
import io.lakehop.mysql.snapshot.RowRateLimiter;
import io.lakehop.mysql.snapshot.SessionPool;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Predicate;
import org.apache.kafka.common.header.Header;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs the snapshots of all tables on a thread pool, and merges their rows into the binlog's
 * changes. It is called only between transactions.
 *
 * <p>A task remembers the keys that change from the position at which it starts, reads once that
 * position is visible, and is merged once the binlog reader has passed all that the task saw. A key
 * that did not change in between has the same value in the chunk as at the merge, so no row ever
 * goes back to an older value.
 */
public final class SnapshotScheduler implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(SnapshotScheduler.class);
  private static final long CHUNK_BYTES = 64 << 20;

  private final MySqlConfig config;
  private final Config pipeline;
  private final InformationSchema catalog;
  private final KafkaTransaction transaction;
  private final LifecycleRunner lifecycle;
  private final Path scratch;
  private final Runnable wake;
  private final SessionPool sessions;
  private final RowRateLimiter limit;
  private final ExecutorService pool;
  private final KeyLookupScheduler keyLookups;
  private boolean lookedUpLast;

  public SnapshotScheduler(
      Config config,
      SessionPool sessions,
      InformationSchema catalog,
      KafkaTransaction transaction,
      LifecycleRunner lifecycle,
      Path scratch,
      Runnable wake) {
    this.config = config.requireMysql();
    this.pipeline = config;
    this.catalog = catalog;
    this.transaction = transaction;
    this.lifecycle = lifecycle;
    this.scratch = scratch;
    this.wake = wake;
    this.sessions = sessions;
    this.limit = new RowRateLimiter(this.config);
    this.keyLookups = new KeyLookupScheduler(transaction, this);
    this.pool =
        Executors.newFixedThreadPool(
            // Workers may all be waiting for a replica, and lookups must not.
            this.config.snapshotConnections() + (this.config.replica() == null ? 0 : 1),
            work -> {
              Thread thread = new Thread(work, "read");
              thread.setDaemon(true);
              return thread;
            });
  }

  /** Starts tasks for the tables that are due, the smallest first, while there are free workers. */
  public void start(
      Collection<CapturedTable> tables, BinlogDecoder binlog, Predicate<BinlogPosition> urgent) {
    List<CapturedTable> reading =
        tables.stream()
            .filter(table -> table.snapshot() != null)
            .sorted(
                Comparator.comparingLong(table -> requireNonNull(table.snapshot()).rowsEstimated))
            .toList();
    // Key lookups and snapshots take turns to choose first, so that neither starves.
    boolean snapshotsGoFirst = lookedUpLast;
    if (!snapshotsGoFirst && freeWorkers(reading) > 0) {
      keyLookups.start(tables, binlog, urgent);
    }
    int free = freeWorkers(reading);

    for (CapturedTable table : reading) {
      Snapshot snapshot = requireNonNull(table.snapshot());
      boolean due =
          System.nanoTime() - snapshot.notBefore >= 0
              || (snapshot.failures == 0 && urgent.test(snapshot.cause));
      while (free
              > (snapshot.remaining.isEmpty() || requireNonNull(table.schema()).key().isEmpty()
                  ? 0
                  : spareWorkers())
          && due
          && !table.isWaitingForIndex()
          && !snapshot.awaitsLookups(table.pending())
          && (!table.isUnconfirmed() || snapshot.remaining.isEmpty())
          && table.followsAt(binlog.position())
          && startTask(table, snapshot, binlog)) {
        free--;
        lookedUpLast = false;
      }
    }
    if (snapshotsGoFirst && free > 0) {
      keyLookups.start(tables, binlog, urgent);
    }
    if (reading.isEmpty()
        && keyLookups.running() == 0
        && tables.stream().noneMatch(table -> table.pending().hasLookups())) {
      sessions.dropAll();
    }
  }

  /** While chunks wait for a replica, one more worker serves what needs only the primary. */
  private int spareWorkers() {
    return sessions.obstacle() == null ? 0 : 1;
  }

  private int freeWorkers(List<CapturedTable> reading) {
    return config.snapshotConnections()
        + spareWorkers()
        - keyLookups.running()
        - reading.stream().mapToInt(table -> requireNonNull(table.snapshot()).running.size()).sum();
  }

  KeyLookup startLookup(
      CapturedTable table, Feed feed, List<Long> from, CommitVisibility visibility) {
    KeyLookup task =
        new KeyLookup(
            new KafkaClients(pipeline), sessions, source(table), feed, from, visibility, wake);
    pool.execute(task);
    lookedUpLast = true;
    return task;
  }

  /** Starts to read the rows with some values. The task takes the next worker that is free. */
  public RowLookup startLookup(
      CapturedTable table, List<Column> columns, List<List<String>> values, BinlogDecoder binlog) {
    ChunkRead.Source source =
        new ChunkRead.Source(
            requireNonNull(table.schema()),
            table.topic().maxRowBytes(),
            0,
            config,
            limit,
            table.history().filter());
    RowLookup task =
        new RowLookup(sessions, source, columns, values, CommitVisibility.of(binlog), wake);
    pool.execute(task);
    return task;
  }

  private boolean startTask(CapturedTable table, Snapshot snapshot, BinlogDecoder binlog) {
    if (snapshot.progress() == LifecycleState.Progress.NOT_BEGUN) {
      snapshot.startedAt = System.nanoTime();
      table.finishFill();
    }
    if (snapshot.startOffsets.isEmpty()) {
      table.topic().flush();
      snapshot.startOffsets = table.topic().feed().endOffsets();
    }
    Range range = snapshot.freeRange().orElse(null);
    ReadTask task;
    if (range != null && requireNonNull(table.schema()).key().isEmpty()) {
      if (table.topic().isDraft()) {
        table.topic().restartDraft();
      }
      snapshot.rowsRead = 0;
      task =
          new KeylessRead(
              sessions,
              source(table, snapshot),
              CommitVisibility.of(binlog),
              table.topic().isDraft() ? null : scratch,
              wake);
    } else if (range != null) {
      task =
          new ChunkRead(
              sessions, source(table, snapshot), range.keys, CommitVisibility.of(binlog), wake);
    } else if (snapshot.running.isEmpty()) {
      transaction.flush();
      task =
          new TopicSweep(
              pipeline,
              table.topic().feed(),
              snapshot.startOffsets,
              table.history().firstVersionOfKey(),
              scratch,
              wake);
    } else {
      return false;
    }
    snapshot.running.add(new Running(task, range));
    pool.execute(task);
    return true;
  }

  private ChunkRead.Source source(CapturedTable table, Snapshot snapshot) {
    if (snapshot.source == null) {
      snapshot.source = source(table);
    }
    return snapshot.source;
  }

  /**
   * A table with no index on its key is read in one pass, since each chunk would sort the whole
   * table. Under a row limit a chunk is sized to take about a second, so that it holds the metadata
   * lock no longer.
   */
  private ChunkRead.Source source(CapturedTable table) {
    TableSchema schema = requireNonNull(table.schema());
    long fitting = Math.max(1, CHUNK_BYTES / Math.max(1, catalog.size(table.name()).bytesPerRow()));
    if (config.rowsPerSecond() > 0) {
      fitting =
          Math.min(fitting, Math.max(1, config.rowsPerSecond() / config.snapshotConnections()));
    }
    long chunkRows = catalog.isKeyIndexed(schema) ? Math.min(config.chunkRows(), fitting) : 0;
    return new ChunkRead.Source(
        schema, table.topic().maxRowBytes(), chunkRows, config, limit, table.history().filter());
  }

  /** Merges at most one result of each task, so that the binlog keeps flowing. True if any came. */
  public boolean merge(
      Collection<CapturedTable> tables, BinlogPosition position, RecordTimes times) {
    boolean merged = keyLookups.merge(position, times);
    for (CapturedTable table : tables) {
      Snapshot snapshot = table.snapshot();
      if (snapshot == null) {
        continue;
      }
      snapshot.obstacle = snapshot.remaining.isEmpty() ? null : sessions.obstacle();
      for (Running work : List.copyOf(snapshot.running)) {
        if (work.task().isOvertaken()) {
          LOG.info("Changes to {} overtook a part of its read, which starts again", table.name());
          work.task().cancel();
          snapshot.running.remove(work);
        }
        ReadResult result = snapshot.running.contains(work) ? work.task().next(position) : null;
        if (result != null) {
          merge(table, snapshot, work, result, position, times);
          merged = true;
        }
      }
    }
    return merged;
  }

  private void merge(
      CapturedTable table,
      Snapshot snapshot,
      Running work,
      ReadResult result,
      BinlogPosition position,
      RecordTimes times) {
    Range range = work.range();
    if (result instanceof ReadResult.Split split) {
      requireNonNull(range).keys = new KeyRange(range.keys.after(), split.upTo());
      snapshot.remaining.add(new Range(new KeyRange(split.upTo(), List.of())));
    } else if (result instanceof ReadResult.Rows chunk) {
      ReadMerge rows = new ReadMerge(table, chunk.rows(), work.task());
      if (rows.hasManySuspects()) {
        work.task().cancel();
        snapshot.running.remove(work);
        return;
      }
      rows.send(position, snapshot.cause, times);
      snapshot.rowsRead += chunk.rows().size();
      snapshot.failures = 0;
      advance(snapshot, work, chunk.lastKey(), table);
    } else if (result instanceof ReadResult.KeylessRows chunk) {
      List<Header> headers = table.headers(Operation.READ, chunk.place(), times.ofRead());
      chunk
          .rows()
          .accept(
              row -> {
                table.sendRead(row, headers);
                snapshot.rowsRead++;
              });
      if (chunk.last()) {
        finish(table, snapshot);
      }
    } else if (result instanceof ReadResult.DeletedKeys gone) {
      List<Header> headers =
          RowHeaders.of(Operation.DELETE, position, times.ofRead(), gone.schemaVersion());
      gone.keys().stream()
          .filter(work.task()::isUnchanged)
          .forEach(key -> table.sendDeletedKey(gone.partition(), key, headers));
    } else if (result instanceof ReadResult.Failed failed) {
      snapshot.running.remove(work);
      snapshot.notBefore = System.nanoTime() + Duration.ofSeconds(1).toNanos();
      failed(table, ++snapshot.failures, failed.cause(), position);
    } else if (result instanceof ReadResult.Yielded) {
      snapshot.running.remove(work);
    } else if (result instanceof ReadResult.Watch watch) {
      transaction.flush();
      watch.endOffsets().complete(table.topic().feed().endOffsets());
    } else if (result instanceof ReadResult.Swept) {
      finish(table, snapshot);
    }
  }

  /** A range's last rows and its end go into one transaction, so a restart repeats no row. */
  private void advance(Snapshot snapshot, Running work, List<String> lastKey, CapturedTable table) {
    Range range = requireNonNull(work.range());
    if (!lastKey.isEmpty()) {
      range.keys = new KeyRange(lastKey, range.keys.upTo());
      return;
    }
    snapshot.remaining.remove(range);
    snapshot.readAt = System.nanoTime();
    snapshot.running.remove(work);
    boolean topicWasEmpty = snapshot.startOffsets.stream().allMatch(offset -> offset == 0);
    if (snapshot.remaining.isEmpty() && (topicWasEmpty || table.topic().mode() == Mode.CHANGELOG)) {
      finish(table, snapshot);
    }
  }

  private void finish(CapturedTable table, Snapshot snapshot) {
    lifecycle.fire(table, new Event.SnapshotFinished(snapshot.rowsRead));
  }

  /** Throws a failure that concerns all tables, and tells the table's lifecycle of any other. */
  public void failed(CapturedTable table, int failures, Throwable cause, BinlogPosition position) {
    LOG.warn("Reading {} failed", table.name(), cause);
    if (cause instanceof Error error) {
      throw error;
    }
    if (cause instanceof LakehopException known && known.fault() == LakehopException.Fault.OUTAGE) {
      throw known;
    }
    if (cause instanceof IOException || cause instanceof UncheckedIOException) {
      throw LakehopException.outage(
          ProblemCode.LOCAL_DISK_FAILED,
          "The temporary files for reading %s can't be written (%s). Make room in state-dir, or in Flink's io.tmp.dirs."
              .formatted(table.name(), Causes.summary(cause)),
          cause);
    }
    lifecycle.fire(
        table,
        cause instanceof TableProblem problem
            ? new Event.Obstructed(problem.problem(), false)
            : new Event.ReadFailed(position, failures, Causes.summary(cause)));
  }

  @Override
  public void close() {
    pool.shutdownNow();
    sessions.dropAll();
  }
}
