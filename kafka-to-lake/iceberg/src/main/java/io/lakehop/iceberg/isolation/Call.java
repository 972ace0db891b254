package io.lakehop.iceberg.isolation;

import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.process.StallWatch;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/** Work for one table on a {@link CallPool} thread, so that the caller never blocks on a server. */
public final class Call<T> {
  /** After a call has waited this long for a server, the other tables go on without it. */
  public static final Duration GRACE = Duration.ofSeconds(1);

  /** After a call has waited this long for a server, a first attempt abandons it. */
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  private static final Duration LONGEST_AWAIT = Duration.ofSeconds(10);
  private static final long POLL_MILLIS = 100;

  private final FutureTask<T> task;
  private volatile @Nullable StallWatch watch;

  Call(Callable<T> work) {
    this.task = new FutureTask<>(work);
  }

  void run() {
    watch = new StallWatch();
    task.run();
  }

  public boolean isDone() {
    return task.isDone();
  }

  /** How long the call has been waiting for a server, as opposed to computing. */
  public Duration waited() {
    StallWatch running = watch;
    return running == null || isDone() ? Duration.ZERO : running.waited();
  }

  /**
   * Waits for the call, and returns whether it is done. Gives up once the call has waited for a
   * server for {@code patience}, and after ten seconds in any case.
   */
  public boolean await(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + LONGEST_AWAIT.toNanos();
    while (!isDone() && waited().compareTo(patience) < 0 && System.nanoTime() - deadline < 0) {
      try {
        task.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException | ExecutionException | CancellationException e) {
        // The loop checks again, and result() reports a failure.
      }
    }
    return isDone();
  }

  /** Waits for the result, and rethrows what the work threw. */
  public T result() throws InterruptedException {
    try {
      return task.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw e.getCause() instanceof RuntimeException unchecked
          ? unchecked
          : new IllegalStateException(e.getCause());
    }
  }

  /** The table's problem, if the call has waited for too long. */
  public Optional<Problem> stall() {
    StallWatch running = watch;
    return running == null || isDone() ? Optional.empty() : running.stalledOn().map(Call::hung);
  }

  public static Problem hung(StallWatch.Server server) {
    return new Problem(
        ProblemCode.CALL_HUNG,
        "It has waited for %s for more than %d s. %s The other tables go on, and so will this one by itself."
            .formatted(
                server.title(),
                StallWatch.STALL.toSeconds(),
                server == StallWatch.Server.METASTORE_LOCK
                    ? "SHOW LOCKS in Hive tells who holds that."
                    : "Check that server, and the network to it."));
  }

  /** Interrupts the call without waiting for its thread, which may be stuck for good. */
  public void abandon() {
    task.cancel(true);
  }
}
