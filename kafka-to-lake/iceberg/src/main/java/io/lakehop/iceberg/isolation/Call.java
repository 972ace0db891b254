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

/**
 * One table's piece of work on a {@link CallPool}'s thread. Its caller never has to wait for a
 * server.
 */
public final class Call<T> {
  /** Once it has waited for so long, the other tables go on without it. */
  public static final Duration GRACE = Duration.ofSeconds(1);

  /** Once it has waited for so long, a first attempt gives it up. */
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

  /** For how long it has been waiting for a server. */
  public Duration waited() {
    StallWatch running = watch;
    return running == null || isDone() ? Duration.ZERO : running.waited();
  }

  /**
   * Waits while it works, and says whether it is done. It gives up once the call has waited for so
   * long, and after ten seconds in any case.
   */
  public boolean await(Duration patience) throws InterruptedException {
    long deadline = System.nanoTime() + LONGEST_AWAIT.toNanos();
    while (!isDone() && waited().compareTo(patience) < 0 && System.nanoTime() - deadline < 0) {
      try {
        task.get(POLL_MILLIS, TimeUnit.MILLISECONDS);
      } catch (TimeoutException | ExecutionException | CancellationException e) {
        // The loop looks again, and result() tells of a failure.
      }
    }
    return isDone();
  }

  /** What it gave, once it is done. It throws what the work threw. */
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

  /** Interrupts it. Its thread may be stuck for good, and is left to itself. */
  public void abandon() {
    task.cancel(true);
  }
}
