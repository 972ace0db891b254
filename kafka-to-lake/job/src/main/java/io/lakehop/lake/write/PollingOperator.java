package io.lakehop.lake.write;

import io.lakehop.flink.Jobs;
import io.lakehop.model.config.Config;
import io.lakehop.model.state.Heartbeat;
import java.time.Duration;
import java.util.concurrent.Future;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * The base of hop 2's two operators. Their tables' calls to the lake run on other threads, so each
 * operator polls for the results on a timer.
 */
public abstract class PollingOperator<I, O> extends AbstractStreamOperator<O>
    implements OneInputStreamOperator<I, O>, BoundedOneInput {
  private static final long serialVersionUID = 1L;

  protected final Config pipeline;
  private transient @Nullable Future<?> polling;

  protected PollingOperator(Config pipeline) {
    this.pipeline = pipeline;
  }

  /** Call this last in {@code open}: {@link #release} runs only if it was reached. */
  protected final void pollEvery(Duration period, ThrowingRunnable<InterruptedException> poll) {
    polling =
        getProcessingTimeService()
            .scheduleWithFixedDelay(time -> guarded(poll), period.toMillis(), period.toMillis());
  }

  /** Whether the input ends because the job was told to stop, and not because it has caught up. */
  protected final boolean isStopping() {
    return Jobs.stopSignal(getMetricGroup()).getAsBoolean();
  }

  /** Whether {@code status} should show this failure as the cause of the job's restart. */
  protected boolean isCause(RuntimeException failure) {
    return true;
  }

  /** Runs work on the task's thread, and reports a failure to the control topic. */
  protected final void guarded(ThrowingRunnable<InterruptedException> work) {
    try {
      work.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    } catch (RuntimeException | OutOfMemoryError e) {
      if (e instanceof RuntimeException failure && !isCause(failure)) {
        throw failure;
      }
      throw Jobs.failure(pipeline, Heartbeat.Hop.KAFKA_TO_LAKE, e);
    }
  }

  protected abstract void release() throws InterruptedException;

  @Override
  public final void close() throws Exception {
    super.close();
    if (polling != null) {
      polling.cancel(false);
      release();
    }
  }
}
