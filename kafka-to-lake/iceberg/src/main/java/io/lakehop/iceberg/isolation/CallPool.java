package io.lakehop.iceberg.isolation;

import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.lakehop.model.process.Quietly;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/**
 * Runs a limited number of tables' calls at a time, in the order in which they are due. A call that
 * waits for a server stops counting against the limit, so a hung table can't starve others.
 */
public final class CallPool implements AutoCloseable {
  private static final long POLL_MILLIS = 100;

  private final int width;
  private final Duration grace;
  private final ExecutorService threads;
  private final ScheduledExecutorService timer;
  private final Future<?> polling;
  private final Queue<Due> queue = new PriorityQueue<>(Comparator.comparingLong(Due::at));
  private final Set<Call<?>> running = new HashSet<>();
  private final Set<Call<?>> counted = new HashSet<>();

  private record Due(long at, Call<?> call) {}

  /** A call counts against the {@code width} until it has waited for the {@code grace}. */
  public CallPool(String name, int width, Duration grace) {
    ThreadFactory daemons = new ThreadFactoryBuilder().setNameFormat(name).setDaemon(true).build();
    this.width = width;
    this.grace = grace;
    this.threads = Executors.newCachedThreadPool(daemons);
    this.timer = Executors.newSingleThreadScheduledExecutor(daemons);
    this.polling =
        timer.scheduleWithFixedDelay(this::poll, POLL_MILLIS, POLL_MILLIS, TimeUnit.MILLISECONDS);
  }

  public <T> Call<T> submit(Callable<T> work) {
    return submit(work, Duration.ZERO);
  }

  public synchronized <T> Call<T> submit(Callable<T> work, Duration delay) {
    Call<T> call = new Call<>(work);
    if (threads.isShutdown()) {
      call.abandon();
    } else {
      queue.add(new Due(System.nanoTime() + delay.toNanos(), call));
      dispatch();
    }
    return call;
  }

  /** How many calls wait for their turn. */
  public synchronized int backlog() {
    return queue.size();
  }

  /** Closes something in the background, and ignores a failure. */
  public Call<Boolean> closeInBackground(AutoCloseable work) {
    return submit(
        () -> {
          Quietly.close(work);
          return true;
        });
  }

  private synchronized void poll() {
    for (Call<?> call : running) {
      if (call.waited().compareTo(grace) >= 0 || call.isDone()) {
        counted.remove(call);
      }
    }
    dispatch();
  }

  private synchronized void dispatch() {
    while (counted.size() < width
        && !queue.isEmpty()
        && queue.element().at - System.nanoTime() <= 0) {
      Call<?> call = queue.remove().call;
      running.add(call);
      counted.add(call);
      threads.execute(
          () -> {
            call.run();
            ended(call);
          });
    }
  }

  private synchronized void ended(Call<?> call) {
    running.remove(call);
    counted.remove(call);
    dispatch();
  }

  /** Interrupts the calls, and starts no more. */
  public synchronized void stop() {
    polling.cancel(false);
    timer.shutdownNow();
    queue.forEach(due -> due.call.abandon());
    queue.clear();
    threads.shutdownNow();
  }

  /** Waits briefly for running calls, since the next job may start in this process at once. */
  @Override
  public void close() {
    stop();
    try {
      threads.awaitTermination(5, TimeUnit.SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
