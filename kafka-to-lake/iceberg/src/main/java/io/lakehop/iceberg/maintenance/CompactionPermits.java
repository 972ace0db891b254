package io.lakehop.iceberg.maintenance;

import io.lakehop.model.process.StallWatch;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Limits how many compactions run at once, since each takes a few hundred megabytes. A compaction
 * that hangs on storage loses its permit but keeps its memory, so only a few may lose theirs.
 */
final class CompactionPermits {
  /** How many compactions this process has the cores and the heap for. */
  static final int AT_ONCE =
      (int)
          Math.max(
              1,
              Math.min(
                  Runtime.getRuntime().availableProcessors() / 2,
                  Runtime.getRuntime().maxMemory() / (768 << 20)));

  private static final int MOST_HUNG = 2;
  private static final long POLL_MILLIS = 250;

  private final Semaphore free;
  private final Semaphore hung = new Semaphore(MOST_HUNG);
  private final Set<Permit> held = ConcurrentHashMap.newKeySet();
  private final Duration stall;

  /** A compaction counts as hung once it has waited for the {@code stall}. */
  CompactionPermits(int count, Duration stall) {
    this.free = new Semaphore(count, true);
    this.stall = stall;
  }

  /** Allows the thread that acquired it to compact. */
  final class Permit implements AutoCloseable {
    private final StallWatch watch = new StallWatch();

    @Override
    public void close() {
      (held.remove(this) ? free : hung).release();
    }
  }

  /** Returns null if no permit became free in time. */
  @Nullable Permit acquire(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + patience.toNanos();
    while (!free.tryAcquire(Math.min(POLL_MILLIS, patience.toMillis()), TimeUnit.MILLISECONDS)) {
      if (System.nanoTime() - deadline >= 0) {
        return null;
      }
      held.forEach(this::revokeIfHung);
    }
    Permit permit = new Permit();
    held.add(permit);
    return permit;
  }

  private void revokeIfHung(Permit permit) {
    if (permit.watch.waited().compareTo(stall) >= 0 && hung.tryAcquire()) {
      (held.remove(permit) ? free : hung).release();
    }
  }
}
