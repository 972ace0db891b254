package io.lakehop.sql.session;

import io.lakehop.flink.local.LocalJob;
import io.lakehop.model.text.Output;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A session's writes that have no end. They run beside its later statements, and stop at a
 * savepoint, which commits all that they have read.
 */
final class RunningWrites {
  private static final Logger LOG = LoggerFactory.getLogger(RunningWrites.class);
  private static final String RESUME = "SET 'execution.state-recovery.path' = '%s';";

  private final List<Write> writes = new ArrayList<>();
  private CompletableFuture<Throwable> failure = new CompletableFuture<>();

  private record Write(
      JobClient job,
      LocalJob restarts,
      String tables,
      int slots,
      String savepoints,
      CompletableFuture<?> end) {}

  /** {@code checkpoints} and {@code savepoints} are the folders for those of all jobs. */
  void add(
      JobClient job,
      LocalJob restarts,
      String tables,
      int slots,
      String checkpoints,
      String savepoints) {
    CompletableFuture<Throwable> first = failure;
    CompletableFuture<?> end =
        job.getJobExecutionResult()
            .whenComplete(
                (result, cause) -> {
                  if (cause != null) {
                    first.complete(cause);
                  }
                });
    writes.add(new Write(job, restarts, tables, slots, savepoints, end));
    System.err.println(
        Output.printable(
            "Writing to %s until Ctrl-C. Its checkpoints are in %s/%s"
                .formatted(tables, checkpoints, job.getJobID())));
  }

  int slots() {
    return writes.stream().mapToInt(Write::slots).sum();
  }

  boolean isEmpty() {
    return writes.isEmpty();
  }

  /** Completes with the cause once one of the writes has failed. */
  CompletableFuture<Throwable> failure() {
    return failure;
  }

  /** Prints the causes of restarts until the signal comes, a write fails, or all of them end. */
  void await(CompletableFuture<?> signal) {
    while (!signal.isDone()
        && !failure.isDone()
        && !writes.stream().allMatch(write -> write.end.isDone())) {
      writes.forEach(write -> write.restarts.printRestart());
      CompletableFuture.anyOf(signal, failure).completeOnTimeout(false, 1, TimeUnit.SECONDS).join();
    }
  }

  /**
   * Stops the writes in the order of their starts, and gives the failure of the first that failed
   * before this call.
   */
  Optional<Throwable> stop() {
    Optional<Throwable> cause = Optional.ofNullable(failure.getNow(null));
    writes.stream().filter(write -> !write.end.isDone()).forEach(RunningWrites::stop);
    writes.clear();
    failure = new CompletableFuture<>();
    return cause;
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
      write
          .job
          .cancel()
          .exceptionally(ended -> null)
          .thenCompose(asked -> write.end)
          .exceptionally(cancelled -> null)
          .join();
      System.err.println(
          Output.printable(
              "Stopped writing to %s, with no savepoint. To go on from its last checkpoint, if it has one, put this before the statement: "
                      .formatted(write.tables)
                  + RESUME.formatted("FOLDER/chk-N")));
    }
  }
}
