package io.lakehop.sql.session;

import io.lakehop.flink.local.LocalJob;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.process.StopSignal;
import io.lakehop.model.text.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's writes that have no end. They run beside its later statements, and stop at a
 * savepoint, which commits all that they have read. From the first start to {@link #stop}, Ctrl-C
 * only asks for that stop.
 */
final class RunningWrites {
  private static final Logger LOG = LoggerFactory.getLogger(RunningWrites.class);
  private static final String RESUME = "SET 'execution.state-recovery.path' = '%s';";

  private final List<Write> writes = new ArrayList<>();
  private @Nullable StopSignal signal;

  /** Completes with the first failure of a write, or empty at Ctrl-C. */
  private CompletableFuture<Optional<Throwable>> mustStop = new CompletableFuture<>();

  private record Write(
      JobClient job,
      LocalJob local,
      String tables,
      int slots,
      String savepoints,
      CompletableFuture<?> end) {}

  /** {@code checkpoints} and {@code savepoints} are the folders for those of all jobs. */
  @SuppressWarnings("FutureReturnValueIgnored") // Completing a future can't fail.
  void add(
      JobClient job,
      LocalJob local,
      String tables,
      int slots,
      String checkpoints,
      String savepoints) {
    CompletableFuture<Optional<Throwable>> reason = mustStop;
    if (signal == null) {
      signal =
          new StopSignal("Stopping. Press Ctrl-C again to quit at once, at the last checkpoint.");
      signal.given().thenRun(() -> reason.complete(Optional.empty()));
    }
    CompletableFuture<?> end =
        job.getJobExecutionResult()
            .whenComplete(
                (result, cause) -> {
                  if (cause != null) {
                    reason.complete(Optional.of(cause));
                  }
                });
    writes.add(new Write(job, local, tables, slots, savepoints, end));
    System.err.println(
        Output.printable(
            "Writing to %s until Ctrl-C. Its checkpoints are in %s/%s"
                .formatted(tables, checkpoints, job.getJobID())));
  }

  private Stream<Write> running() {
    return writes.stream().filter(write -> !write.end.isDone());
  }

  int slots() {
    return running().mapToInt(Write::slots).sum();
  }

  /** Completes at Ctrl-C, or once a write has failed. */
  CompletableFuture<?> mustStop() {
    return mustStop;
  }

  /** Prints the causes of restarts until the writes must stop, or all have ended. */
  void await() throws InterruptedException, ExecutionException {
    while (!mustStop.isDone() && running().findAny().isPresent()) {
      try {
        mustStop.get(1, TimeUnit.SECONDS);
      } catch (TimeoutException e) {
        running().forEach(write -> write.local.printRestart());
      }
    }
  }

  /**
   * Stops the writes in the order of their starts, and gives the failure that ended one of them, if
   * any.
   */
  Optional<Throwable> stop() {
    Optional<Throwable> failure = mustStop.getNow(Optional.empty());
    running().forEach(RunningWrites::stop);
    writes.clear();
    mustStop = new CompletableFuture<>();
    Quietly.close(signal);
    signal = null;
    return failure;
  }

  private static void stop(Write write) {
    try {
      String savepoint =
          write.job.stopWithSavepoint(false, write.savepoints, SavepointFormatType.NATIVE).join();
      System.err.println(
          Output.printable(
              "Stopped writing to %s. To go on from here, put this before the statement: "
                      .formatted(write.tables)
                  + RESUME.formatted(savepoint.replace("'", "''"))));
    } catch (CompletionException e) {
      LOG.warn("No savepoint could be taken", e);
      write.local.cancel();
      System.err.println(
          Output.printable(
              "Stopped writing to %s, with no savepoint. To go on from its last checkpoint, if it has one, put this before the statement: "
                      .formatted(write.tables)
                  + RESUME.formatted("FOLDER/chk-N")));
    }
  }
}
