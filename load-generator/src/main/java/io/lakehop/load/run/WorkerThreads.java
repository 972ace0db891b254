package io.lakehop.load.run;

import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Runs a workload on several threads until a limit is reached. Each thread has a fixed share of the
 * rate and of the count, so the server's speed decides when something is written, but never what.
 */
public final class WorkerThreads {
  private static final int MOST_THREADS = 256;

  private static final Duration TICK = Duration.ofMillis(20);
  private static final int BATCHES_PER_SECOND = 100;

  private final Limits limits;
  private final int perSecond;
  private final AtomicBoolean halted = new AtomicBoolean();

  /** The work of one thread. */
  public interface Worker {
    /**
     * Writes up to {@code rows} rows, and returns how many it wrote.
     *
     * @param dueAt the {@link System#nanoTime} from which their latency counts
     */
    long write(int rows, long dueAt);

    boolean canGoOn();
  }

  public WorkerThreads(Limits limits) {
    this.limits = limits;
    this.perSecond = limits.changesPerSecond();
  }

  public static void checkThreads(int threads) {
    if (threads < 1 || threads > MOST_THREADS) {
      throw LakehopException.usage(
          "--threads can't be %d. Give 1 to %d.".formatted(threads, MOST_THREADS));
    }
  }

  /** A batch of {@code most} rows, or fewer where a low rate would make the flow uneven. */
  public int smoothBatch(int most, int threads) {
    return perSecond == 0
        ? most
        : Math.max(1, Math.min(most, perSecond / threads / BATCHES_PER_SECOND));
  }

  public ProgressMeter meter(String step, Consumer<Progress> progress) {
    return new ProgressMeter(step, limits.changes(), limits.duration(), progress);
  }

  /**
   * Returns once every thread has ended, and throws the first failure of any.
   *
   * @param tick runs on the caller's thread every few milliseconds, as does {@code stop}
   */
  public void run(List<? extends Worker> workers, int batch, BooleanSupplier stop, Runnable tick) {
    if (workers.stream().anyMatch(Worker::canGoOn) && !workers.stream().allMatch(Worker::canGoOn)) {
      throw LakehopException.usage(
          "Each thread changes rows of its own, and some would have none. Give more --rows, fewer --threads, or a --mix with inserts.");
    }
    long start = System.nanoTime();
    halted.set(stop.getAsBoolean());
    Thread caller = Thread.currentThread();
    CompletableFuture<?>[] threads = new CompletableFuture<?>[workers.size()];
    for (int i = 0; i < threads.length; i++) {
      Worker worker = workers.get(i);
      long share = share(i, threads.length);
      Pacer pacer = pacer(i, threads.length, batch);
      String name = "load-" + i;
      threads[i] =
          CompletableFuture.runAsync(
              () -> work(worker, share, pacer, batch, start),
              task -> new Thread(task, name).start());
    }
    CompletableFuture<Void> all =
        CompletableFuture.allOf(threads)
            .whenComplete((none, failure) -> LockSupport.unpark(caller));
    try {
      while (!all.isDone() && !stop.getAsBoolean()) {
        LockSupport.parkNanos(TICK.toNanos());
        tick.run();
      }
    } finally {
      halted.set(true);
      all.exceptionally(failure -> null).join();
    }
    try {
      all.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** The threads begin one after another, so that together they keep the rate from the start. */
  private Pacer pacer(int thread, int threads, int batch) {
    return new Pacer(
        (double) perSecond / threads,
        perSecond == 0
            ? Duration.ZERO
            : Duration.ofSeconds((long) thread * batch).dividedBy(perSecond));
  }

  private long share(int thread, int threads) {
    long all = limits.changes().orElse(Long.MAX_VALUE);
    return all / threads + (thread < all % threads ? 1 : 0);
  }

  private void work(Worker worker, long share, Pacer pacer, int batch, long start) {
    try {
      for (long left = share; left > 0 && worker.canGoOn() && !halted.get(); ) {
        Duration now = Duration.ofNanos(System.nanoTime() - start);
        if (limits.duration().filter(limit -> now.compareTo(limit) >= 0).isPresent()) {
          return;
        }
        Duration wait = pacer.waitAt(now);
        if (wait.isZero()) {
          long rows = worker.write((int) Math.min(batch, left), start + pacer.dueBy(now).toNanos());
          left -= rows;
          pacer.did(rows, Duration.ofNanos(System.nanoTime() - start));
        } else {
          // A long wait is slept in parts, so that the thread soon sees a stop.
          LockSupport.parkNanos(Math.min(wait.toNanos(), TICK.toNanos()));
        }
      }
    } catch (RuntimeException | Error e) {
      halted.set(true);
      throw e;
    }
  }
}
