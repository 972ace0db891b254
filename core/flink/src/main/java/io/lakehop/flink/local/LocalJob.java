package io.lakehop.flink.local;

import io.lakehop.flink.Jobs;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.flink.api.common.JobID;
import org.apache.flink.api.common.JobStatus;
import org.apache.flink.runtime.executiongraph.ErrorInfo;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.util.SerializedThrowable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A job that runs on the {@link LocalFlink}. */
public final class LocalJob {
  private static final Logger LOG = LoggerFactory.getLogger(LocalJob.class);
  private static final long STOP_SECONDS = 30;

  private final String hop;
  private final MiniCluster cluster;
  private final JobID id;
  private final CompletableFuture<JobResult> result;
  private long lastFailureAt;
  private int failures;

  LocalJob(String hop, MiniCluster cluster, JobID id) {
    this.hop = hop;
    this.cluster = cluster;
    this.id = id;
    this.result = cluster.requestJobResult(id);
  }

  public boolean hasEnded() {
    return result.isDone();
  }

  /** Whether the job has finished. Throws if it failed, and prints each restart's cause. */
  public boolean hasFinished() {
    if (result.isDone()) {
      Optional<SerializedThrowable> failure = result.join().getSerializedThrowable();
      if (failure.isPresent()) {
        Throwable cause = failure.get().deserializeError(getClass().getClassLoader());
        throw LakehopException.within(cause)
            .<RuntimeException>map(known -> known)
            .orElseGet(() -> new IllegalStateException(cause));
      }
      return true;
    }
    printRestart();
    return false;
  }

  /** Prints the cause of the latest restart, once. */
  public void printRestart() {
    ErrorInfo retried = cluster.getArchivedExecutionGraph(id).join().getFailureInfo();
    if (retried != null && retried.getTimestamp() != lastFailureAt) {
      lastFailureAt = retried.getTimestamp();
      Throwable cause = retried.getException().deserializeError(getClass().getClassLoader());
      LOG.warn("{} failed", hop, cause);
      Optional<LakehopException> known = LakehopException.within(cause);
      if (known.isEmpty() || known.get().fault() == LakehopException.Fault.OUTAGE) {
        System.err.println(
            hop
                + " will try again (failure "
                + ++failures
                + "): "
                + known.map(Throwable::getMessage).orElseGet(() -> Causes.summary(cause)));
      }
    }
  }

  /** Has the job commit what it has read, and end. After a failure the next run rereads. */
  public void commitAndCancel() {
    Jobs.announceStop(id);
    // No timeout is needed: the job gives up on a table whose server does not answer.
    while (!result.isDone()
        && cluster.getJobStatus(id).exceptionally(gone -> JobStatus.FAILED).join()
            == JobStatus.RUNNING) {
      LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
    }
    cancel();
  }

  public void cancel() {
    if (!result.isDone()) {
      awaitQuietly(
          cluster
              .cancelJob(id)
              .thenCompose(acknowledged -> result)
              .orTimeout(STOP_SECONDS, TimeUnit.SECONDS));
    }
  }

  private void awaitQuietly(CompletableFuture<?> step) {
    try {
      step.join();
    } catch (CompletionException e) {
      LOG.warn("{} did not stop cleanly", hop, e);
    }
  }
}
