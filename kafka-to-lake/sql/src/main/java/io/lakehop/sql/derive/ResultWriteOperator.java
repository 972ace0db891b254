package io.lakehop.sql.derive;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.changes.RecomputeRequired;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.write.UpsertWriter;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.io.Serializable;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.functions.RuntimeContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Writes a derived table's upserts to data files, at each checkpoint or when memory is used up.
 *
 * <p>The job has no other table to go on with, so the task waits for its storage. It reports a long
 * wait, and fails the job after {@link Call#PATIENCE}.
 */
final class ResultWriteOperator extends AbstractStreamOperator<ResultWriteOperator.Output>
    implements OneInputStreamOperator<Upserts, ResultWriteOperator.Output> {
  private static final long serialVersionUID = 1L;

  private final Config pipeline;
  private final ResultTable result;

  private transient Lake lake;
  private transient CallPool pool;
  private transient long budget;
  private transient @Nullable UpsertWriter writer;

  /** What this operator passes to the {@link ResultCommitOperator}. */
  sealed interface Output extends Serializable {}

  /** Files that belong to the step under way. */
  record Flushed(Changes changes) implements Output {}

  /** The writer is waiting for its storage. A null problem says that the wait is over. */
  record Waiting(@Nullable Problem problem) implements Output {}

  ResultWriteOperator(Config pipeline, ResultTable result) {
    this.pipeline = pipeline;
    this.result = result;

    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  /** All derived tables together, in two operators each, may buffer as much as hop 2. */
  static long budget(Config pipeline, RuntimeContext task) {
    return UpsertWriter.budget(
        2 * pipeline.derived().size() * task.getTaskInfo().getNumberOfParallelSubtasks());
  }

  @Override
  public void open() {
    budget = budget(pipeline, getRuntimeContext());
    lake = Lakes.open(pipeline);
    pool = new CallPool("write", 1, Call.GRACE);
  }

  @Override
  public void processElement(StreamRecord<Upserts> element) throws InterruptedException {
    if (writer == null) {
      writer = call(this::openWriter);
    }
    try {
      for (Upserts.Upsert change : element.getValue().changes()) {
        writer.add(result.schemaVersion(), change.key(), change.row());
      }
    } catch (RuntimeException e) {
      throw result.failure(lake, e);
    }
    if (writer.bufferedBytes() > budget) {
      flush();
    }
  }

  private UpsertWriter openWriter() {
    Table table = new TableProvisioner(lake).open(result.destination(), result, false);
    Ownership.checkStillOurs(result.destination(), table.properties());
    if (!StoredOffsets.isLaidOutFor(table, result)) {
      throw RecomputeRequired.because("its table was replaced");
    }
    return new UpsertWriter(lake, result.destination(), table);
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws InterruptedException {
    flush();
  }

  private void flush() throws InterruptedException {
    UpsertWriter own = writer;
    if (own != null && own.bufferedBytes() > 0) {
      output.collect(new StreamRecord<>(new Flushed(call(own::flush))));
    }
  }

  /** Runs work with the lake on another thread, so that the task can report a stall or give up. */
  private <T> T call(Callable<T> work) throws InterruptedException {
    Call<T> call =
        pool.submit(
            () -> {
              try {
                return work.call();
              } catch (IOException | RuntimeException e) {
                throw result.failure(lake, e);
              }
            });
    try {
      await(call);
      return call.result();
    } finally {
      // A cancelled job must not leave a flush running, whose files nobody would hear of.
      call.abandon();
    }
  }

  private void await(Call<?> call) throws InterruptedException {
    Problem stall = null;
    while (!call.await(call.waited().plus(Call.GRACE))) {
      if (stall == null) {
        stall = call.stall().orElse(null);
        if (stall != null) {
          output.collect(new StreamRecord<>(new Waiting(stall)));
        }
      } else if (call.waited().compareTo(Call.PATIENCE) >= 0) {
        throw result.failure(lake, new TableProblem(stall));
      }
    }
    if (stall != null) {
      output.collect(new StreamRecord<>(new Waiting(null)));
    }
  }

  @Override
  public void close() throws Exception {
    super.close();
    UpsertWriter own = writer;
    try {
      if (own != null) {
        pool.closeInBackground(own::abandon).await(Call.GRACE);
      }
    } finally {
      if (pool != null) {
        pool.stop();
        lake.close();
      }
    }
  }
}
