package io.lakehop.iceberg.maintenance;

import com.google.common.base.Throwables;
import java.io.Closeable;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/**
 * A compaction on a thread of its own, beside the one that a round of maintenance does itself. The
 * round waits for it on a monitor, so that a {@code StallWatch} of the round watches this thread.
 */
final class SideCompaction implements Closeable {
  private final Thread thread;
  private boolean isClosed;
  private @Nullable Throwable failure;

  SideCompaction(Callable<?> work) {
    Thread round = Thread.currentThread();
    this.thread =
        new Thread(() -> run(work), "upkeep") {
          /** The round can't pass an interrupt on while it waits for the monitor. */
          @Override
          public boolean isInterrupted() {
            return super.isInterrupted() || round.isInterrupted();
          }
        };
    thread.setDaemon(true);
  }

  SideCompaction start() {
    thread.start();
    return this;
  }

  private synchronized void run(Callable<?> work) {
    try {
      if (!isClosed) {
        work.call();
      }
    } catch (Exception | Error e) {
      failure = e;
    }
  }

  /** Waits for its end, and throws its failure. An interrupt of the round is passed on. */
  @Override
  public void close() throws IOException {
    if (Thread.currentThread().isInterrupted()) {
      thread.interrupt();
    }
    synchronized (this) {
      isClosed = true;
      if (failure != null) {
        Throwables.throwIfUnchecked(failure);
        throw failure instanceof IOException known ? known : new IOException(failure);
      }
    }
  }
}
