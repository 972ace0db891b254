package io.lakehop.load;

import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Runs a workload on several threads until a limit is reached. Each thread has a fixed share of the
 * rate and of the count, so the server's speed decides when something is written, but never what.
 */
final class WorkerThreads {
  static final int MOST_THREADS = 256;

  private static final Duration TICK = Duration.ofMillis(20);
  private static final int BATCHES_PER_SECOND = 100;

  private final int perSecond;
  private final OptionalLong total;
  private final Optional<Duration> duration;
  private final AtomicBoolean halted = new AtomicBoolean();

  /** One thread's part. */
  interface Hand {
    /**
     * Writes up to so many rows, and says how many it wrote.
     *
     * @param dueAt the {@link System#nanoTime} from which their latency counts
     */
    long write(int rows, long dueAt);

    boolean canGoOn();
  }

  /** A rate of 0 is no limit. */
  WorkerThreads(int perSecond, OptionalLong total, Optional<Duration> duration) {
    this.perSecond = perSecond;
    this.total = total;
    this.duration = duration;
  }

  static void checkThreads(int threads) {
    if (threads < 1 || threads > MOST_THREADS) {
      throw LakehopException.usage(
          "--threads can't be %d. Give 1 to %d.".formatted(threads, MOST_THREADS));
    }
  }

  /** So many rows, or fewer where they would come in visible jerks. */
  int smoothBatch(int most, int threads) {
    return perSecond == 0
        ? most
        : Math.max(1, Math.min(most, perSecond / threads / BATCHES_PER_SECOND));
  }

  ProgressMeter meter(String step, Consumer<Progress> progress) {
    return new ProgressMeter(step, total, duration, progress);
  }

  /**
   * Returns once every thread has ended, and throws the first failure of any.
   *
   * @param tick runs on the caller's thread every few milliseconds, as does {@code stop}
   */
  void run(List<? extends Hand> hands, int batch, BooleanSupplier stop, Runnable tick) {
    if (hands.stream().anyMatch(Hand::canGoOn) && !hands.stream().allMatch(Hand::canGoOn)) {
      throw LakehopException.usage(
          "Each thread changes rows of its own, and some would have none. Give more --rows, fewer --threads, or a --mix with inserts.");
    }
    long start = System.nanoTime();
    halted.set(stop.getAsBoolean());
    Thread caller = Thread.currentThread();
    CompletableFuture<Void> all =
        CompletableFuture.allOf(
                IntStream.range(0, hands.size())
                    .mapToObj(
                        thread ->
                            CompletableFuture.runAsync(
                                () ->
                                    work(
                                        hands.get(thread),
                                        share(thread, hands.size()),
                                        pacer(thread, hands.size(), batch),
                                        batch,
                                        start),
                                task -> new Thread(task, "load-" + thread).start()))
                    .toArray(CompletableFuture<?>[]::new))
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
    long all = total.orElse(Long.MAX_VALUE);
    return all / threads + (thread < all % threads ? 1 : 0);
  }

  private void work(Hand hand, long share, Pacer pacer, int batch, long start) {
    try {
      for (long left = share; left > 0 && hand.canGoOn() && !halted.get(); ) {
        Duration now = Duration.ofNanos(System.nanoTime() - start);
        if (duration.filter(limit -> now.compareTo(limit) >= 0).isPresent()) {
          return;
        }
        Duration wait = pacer.waitAt(now);
        if (wait.isZero()) {
          long rows = hand.write((int) Math.min(batch, left), start + pacer.dueBy(now).toNanos());
          left -= rows;
          pacer.did(rows, Duration.ofNanos(System.nanoTime() - start));
        } else {
          Pacer.pause(wait);
        }
      }
    } catch (RuntimeException | Error e) {
      halted.set(true);
      throw e;
    }
  }
}
