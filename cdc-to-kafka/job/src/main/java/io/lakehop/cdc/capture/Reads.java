package io.lakehop.cdc.capture;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.capture.TableRead.Range;
import io.lakehop.cdc.capture.TableRead.Running;
import io.lakehop.cdc.sweep.KeyLookup;
import io.lakehop.cdc.sweep.TopicSweep;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.publish.KafkaTransaction;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Operation;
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
 * Runs the reads of all tables on a pool, and merges what they find into the binlog.
 *
 * <p>It is called only between transactions. A task remembers changed keys from the position at
 * which it starts, reads once that position is visible, and is merged once the binlog has passed
 * all that it saw. A key that did not change in between thus has the same value in the chunk as at
 * the merge, so no row ever goes back.
 */
final class Reads implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Reads.class);
  private static final long CHUNK_BYTES = 64 << 20;
  private static final int MOST_FAILURES = 3;

  private final MySqlConfig config;
  private final Config pipeline;
  private final InformationSchema catalog;
  private final KafkaTransaction transaction;
  private final Path scratch;
  private final Runnable wake;
  private final SessionPool sessions;
  private final RowRateLimiter limit;
  private final ExecutorService pool;
  private final KeyChecks keyChecks;
  private boolean lookedUpLast;

  Reads(
      Config config,
      SessionPool sessions,
      InformationSchema catalog,
      KafkaTransaction transaction,
      Path scratch,
      Runnable wake) {
    this.config = config.requireMysql();
    this.pipeline = config;
    this.catalog = catalog;
    this.transaction = transaction;
    this.scratch = scratch;
    this.wake = wake;
    this.sessions = sessions;
    this.limit = new RowRateLimiter(this.config);
    this.keyChecks = new KeyChecks(transaction, this::startLookup);
    this.pool =
        Executors.newFixedThreadPool(
            this.config.snapshotConnections(),
            work -> {
              Thread thread = new Thread(work, "read");
              thread.setDaemon(true);
              return thread;
            });
  }

  /** Starts tasks for the tables that are due, the smallest first, while there are free workers. */
  void start(
      Collection<CapturedTable> tables, BinlogDecoder binlog, Predicate<BinlogPosition> urgent) {
    List<CapturedTable> reading =
        tables.stream()
            .filter(table -> table.read() != null)
            .sorted(Comparator.comparingLong(table -> requireNonNull(table.read()).rowsEstimated))
            .toList();
    // Lookups and reads take turns to choose first, so that neither starves.
    boolean readsGoFirst = lookedUpLast;
    if (!readsGoFirst && freeWorkers(reading) > 0) {
      keyChecks.start(tables, binlog, urgent);
    }
    int free = freeWorkers(reading);

    for (CapturedTable table : reading) {
      TableRead read = requireNonNull(table.read());
      boolean due =
          System.nanoTime() - read.notBefore >= 0
              || (read.failures == 0 && urgent.test(read.cause));
      while (free > 0
          && due
          && (!table.isInDoubt() || read.remaining.isEmpty())
          && table.followsAt(binlog.position())
          && startTask(table, read, binlog)) {
        free--;
        lookedUpLast = false;
      }
    }
    if (readsGoFirst && free > 0) {
      keyChecks.start(tables, binlog, urgent);
    }
    if (reading.isEmpty() && keyChecks.running() == 0) {
      sessions.dropAll();
    }
  }

  private int freeWorkers(List<CapturedTable> reading) {
    return config.snapshotConnections()
        - keyChecks.running()
        - reading.stream().mapToInt(table -> requireNonNull(table.read()).running.size()).sum();
  }

  private KeyLookup startLookup(
      CapturedTable table, Feed feed, List<Long> from, CommitVisibility visibility) {
    KeyLookup task =
        new KeyLookup(
            new KafkaClients(pipeline), sessions, source(table), feed, from, visibility, wake);
    pool.execute(task);
    lookedUpLast = true;
    return task;
  }

  private boolean startTask(CapturedTable table, TableRead read, BinlogDecoder binlog) {
    if (read.isUntouched()) {
      read.startedAt = System.nanoTime();
    }
    if (read.startOffsets.isEmpty()) {
      transaction.flush();
      read.startOffsets = table.topic().feed().endOffsets();
    }
    Range range = read.freeRange().orElse(null);
    ReadTask task;
    if (range != null && requireNonNull(table.schema()).key().isEmpty()) {
      if (table.topic().isDraft()) {
        table.topic().restartDraft();
      }
      read.rowsRead = 0;
      task =
          new KeylessRead(
              sessions,
              source(table, read),
              CommitVisibility.of(binlog),
              table.topic().isDraft() ? null : scratch,
              wake);
    } else if (range != null) {
      task =
          new ChunkRead(
              sessions, source(table, read), range.keys, CommitVisibility.of(binlog), wake);
    } else if (read.running.isEmpty()) {
      transaction.flush();
      task =
          new TopicSweep(
              pipeline,
              table.topic().feed(),
              read.startOffsets,
              table.history().firstVersionOfKey(),
              scratch,
              wake);
    } else {
      return false;
    }
    read.running.add(new Running(task, range));
    pool.execute(task);
    return true;
  }

  private ChunkRead.Source source(CapturedTable table, TableRead read) {
    if (read.source == null) {
      read.source = source(table);
    }
    return read.source;
  }

  /**
   * A table with no index on its key is read in one pass, since each chunk would sort all of it.
   * Under a row limit a chunk takes about a second, which is how long it holds the metadata lock.
   */
  private ChunkRead.Source source(CapturedTable table) {
    TableSchema schema = requireNonNull(table.schema());
    long fitting = Math.max(1, CHUNK_BYTES / Math.max(1, catalog.size(table.name()).bytesPerRow()));
    if (config.rowsPerSecond() > 0) {
      fitting =
          Math.min(fitting, Math.max(1, config.rowsPerSecond() / config.snapshotConnections()));
    }
    long chunkRows = catalog.isKeyIndexed(schema) ? Math.min(config.chunkRows(), fitting) : 0;
    return new ChunkRead.Source(schema, table.topic().maxRowBytes(), chunkRows, config, limit);
  }

  /** Merges at most one piece of each task, so that the binlog keeps flowing. True if any came. */
  boolean merge(Collection<CapturedTable> tables, BinlogPosition position, RecordTimes times) {
    boolean merged = keyChecks.merge(position, times);
    for (CapturedTable table : tables) {
      TableRead read = table.read();
      if (read == null) {
        continue;
      }
      for (Running work : List.copyOf(read.running)) {
        if (work.task().isOvertaken()) {
          LOG.info("Changes to {} overtook a part of its read, which starts again", table.name());
          work.task().cancel();
          read.running.remove(work);
        }
        ReadResult piece = read.running.contains(work) ? work.task().next(position) : null;
        if (piece != null) {
          merge(table, read, work, piece, position, times);
          merged = true;
        }
      }
    }
    return merged;
  }

  private void merge(
      CapturedTable table,
      TableRead read,
      Running work,
      ReadResult piece,
      BinlogPosition position,
      RecordTimes times) {
    Range range = work.range();
    if (piece instanceof ReadResult.Split split) {
      requireNonNull(range).keys = new KeyRange(range.keys.after(), split.upTo());
      read.remaining.add(new Range(new KeyRange(split.upTo(), List.of())));
    } else if (piece instanceof ReadResult.Rows chunk) {
      table.sendRead(chunk.rows(), work.task(), position, times);
      read.rowsRead += chunk.rows().size();
      read.failures = 0;
      advance(read, work, chunk.lastKey(), table);
    } else if (piece instanceof ReadResult.KeylessRows chunk) {
      List<Header> headers = table.headers(Operation.READ, chunk.place(), times.ofRead());
      chunk
          .rows()
          .accept(
              row -> {
                table.sendRead(row, headers);
                read.rowsRead++;
              });
      if (chunk.last()) {
        table.finishRead(config.autoResyncRows());
      }
    } else if (piece instanceof ReadResult.Leftovers gone) {
      List<Header> headers =
          RowHeaders.of(Operation.DELETE, position, times.ofRead(), gone.schemaVersion());
      gone.keys().stream()
          .filter(work.task()::isUnchanged)
          .forEach(key -> table.sendLeftover(gone.partition(), key, headers));
    } else if (piece instanceof ReadResult.Failed failed) {
      read.running.remove(work);
      read.notBefore = System.nanoTime() + Duration.ofSeconds(1).toNanos();
      failed(table, ++read.failures, failed.cause(), position);
    } else if (piece instanceof ReadResult.GaveWay) {
      read.running.remove(work);
    } else if (piece instanceof ReadResult.Watch watch) {
      transaction.flush();
      watch.endOffsets().complete(table.topic().feed().endOffsets());
    } else if (piece instanceof ReadResult.Swept) {
      table.finishRead(config.autoResyncRows());
    }
  }

  /** A range's last rows and its end go into one transaction, so a restart repeats no row. */
  private void advance(TableRead read, Running work, List<String> lastKey, CapturedTable table) {
    Range range = requireNonNull(work.range());
    if (!lastKey.isEmpty()) {
      range.keys = new KeyRange(lastKey, range.keys.upTo());
      return;
    }
    read.remaining.remove(range);
    read.running.remove(work);
    boolean topicWasEmpty = read.startOffsets.stream().allMatch(offset -> offset == 0);
    if (read.remaining.isEmpty() && (topicWasEmpty || table.topic().mode() == Mode.CHANGELOG)) {
      table.finishRead(config.autoResyncRows());
    }
  }

  /** A query can fail on DDL that the binlog has yet to bring, so the next try waits for that. */
  static void failed(CapturedTable table, int failures, Throwable cause, BinlogPosition position) {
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
    if (cause instanceof TableProblem problem) {
      table.block(problem.problem());
    } else if (failures < MOST_FAILURES) {
      table.doubt(position);
    } else {
      table.block(
          new Problem(
              ProblemCode.READ_FAILED,
              "Reading it failed: %s. Mend that, then run %s."
                  .formatted(Causes.summary(cause), table.name().resyncCommand())));
    }
  }

  @Override
  public void close() {
    pool.shutdownNow();
    sessions.dropAll();
  }
}
