package io.lakehop.mysql.snapshot;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.connect.MySqlSession;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Work on a pool thread whose results are merged into the binlog stream, minus the keys that
 * changed since the task began. The binlog has already sent a state of those that is at least as
 * new.
 *
 * <p>The worker calls {@link #run}, and the merging thread the other public methods. Memory is
 * bounded: the worker waits while a few results are queued, and a task is dropped and retried if
 * too many keys change.
 */
public abstract class ReadTask implements Runnable {
  static final int BATCH_BYTES = 1 << 20;

  /** The memory that a key takes in a hash set, beyond its own bytes. */
  public static final int BYTES_PER_ENTRY = 110;

  private static final Logger LOG = LoggerFactory.getLogger(ReadTask.class);
  private static final long MAX_CHANGED_BYTES = 128 << 20;
  private static final long HAND_OVER_NANOS = Duration.ofSeconds(3).toNanos();

  private final BlockingQueue<ReadResult> results = new ArrayBlockingQueue<>(4);
  private final Set<ByteBuffer> changed = new HashSet<>();
  private final Runnable wake;
  private long changedBytes;
  private boolean watching = true;
  private boolean sawCascade;
  private volatile boolean cancelled;

  private static final class NotTaken extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  public ReadTask(Runnable wake) {
    this.wake = wake;
  }

  protected abstract void read() throws IOException;

  @Override
  public final void run() {
    try {
      try {
        checkWanted();
        read();
      } catch (IOException | RuntimeException | Error e) {
        emit(
            e instanceof NotTaken || MySqlSession.timedOut(e)
                ? new ReadResult.Yielded()
                : new ReadResult.Failed(e));
      }
    } catch (CancellationException e) {
      LOG.debug("A read was cancelled", e);
    }
  }

  protected final void emit(ReadResult result) {
    emit(result, Long.MAX_VALUE);
  }

  /** For a worker that holds a lock: ends the task if the queue stays full for a few seconds. */
  protected final void emitOrYield(ReadResult result) {
    emit(result, HAND_OVER_NANOS);
  }

  private void emit(ReadResult result, long timeoutNanos) {
    long start = System.nanoTime();
    try {
      do {
        checkWanted();
        if (System.nanoTime() - start > timeoutNanos) {
          throw new NotTaken();
        }
      } while (!results.offer(result, 100, TimeUnit.MILLISECONDS));
      wake.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /** Starts a consistent snapshot that sees all changes read so far; returns its high position. */
  protected final BinlogPosition beginSnapshot(
      MySqlSession session, CommitVisibility visibility, TableName table) {
    while (!visibility.holds(session)) {
      pause();
    }
    openSnapshot(session, table);
    return session.position();
  }

  static void openSnapshot(MySqlSession session, TableName table) {
    session.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT");
    // This takes the metadata lock, so any DDL that affects the query precedes the high position.
    session.execute("SELECT 1 FROM " + table.quoted() + " LIMIT 0");
  }

  protected final void pause() {
    checkWanted();
    LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
  }

  protected final void checkWanted() {
    if (cancelled || Thread.currentThread().isInterrupted()) {
      throw new CancellationException();
    }
  }

  /** The next result, or null if there is none or the binlog has not reached its high position. */
  public final @Nullable ReadResult next(BinlogPosition position) {
    ReadResult result = results.peek();
    if (result == null
        || isOvertaken()
        || (result instanceof ReadResult.Read rows && !position.hasReached(rows.high()))) {
      return null;
    }
    if (result instanceof ReadResult.Watch || result instanceof ReadResult.Unwatch) {
      watching = result instanceof ReadResult.Watch;
      changed.clear();
      changedBytes = 0;
    }
    return results.remove();
  }

  public void keyChanged(byte[] key) {
    if (watching && !isOvertaken() && changed.add(ByteBuffer.wrap(key))) {
      changedBytes += key.length + BYTES_PER_ENTRY;
    }
  }

  /** Notes that a cascade changed all rows with a foreign key's value, which a term stands for. */
  public final void cascaded(byte[] term) {
    sawCascade = true;
    keyChanged(term);
  }

  public final boolean sawCascade() {
    return sawCascade;
  }

  public final boolean isUnchanged(byte[] key) {
    return changed.isEmpty() || !changed.contains(ByteBuffer.wrap(key));
  }

  /** Whether more keys changed than can be tracked, which makes the remaining results useless. */
  public boolean isOvertaken() {
    return changedBytes > MAX_CHANGED_BYTES;
  }

  public final void cancel() {
    cancelled = true;
  }
}
