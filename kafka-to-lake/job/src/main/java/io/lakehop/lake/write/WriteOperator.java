package io.lakehop.lake.write;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.table.Lakes;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/**
 * Runs an {@link IsolatedWriter} per table, and flushes when memory is full. It also flushes a
 * stream at each checkpoint, and any other table at its cuts.
 */
public final class WriteOperator extends PollingOperator<Fetched, Written> {
  private static final long serialVersionUID = 1L;

  private static final int CHECKS_PER_BUDGET = 1000;

  private transient Lake lake;
  private transient CallPool pool;
  private transient Map<TargetTable.Id, IsolatedWriter> writers;

  private transient long budget;
  private transient long bytesSinceCheck;

  public WriteOperator(Config pipeline) {
    super(pipeline);
  }

  @Override
  public void open() {
    writers = new HashMap<>();
    budget = UpsertWriter.budget(getRuntimeContext().getTaskInfo().getNumberOfParallelSubtasks());
    lake = Lakes.open(pipeline);
    pool = new CallPool("write", 1, Call.GRACE);
    pollEvery(Duration.ofMillis(200), this::pollLateWriters);
  }

  @Override
  public void processElement(StreamRecord<Fetched> element) {
    guarded(
        () -> {
          take(element.getValue());
        });
  }

  private void take(Fetched fetched) throws InterruptedException {
    TargetTable target = fetched.target();

    IsolatedWriter writer = writers.get(target.id());
    if (writer == null || writer.attempt().id() < target.attempt().id()) {
      Optional.ofNullable(writer).ifPresent(IsolatedWriter::abandon);
      writer =
          new IsolatedWriter(
              pipeline, lake, pool, target, written -> output.collect(new StreamRecord<>(written)));
      writers.put(target.id(), writer);
    } else if (writer.attempt().id() > target.attempt().id()) {
      return;
    }
    if (fetched instanceof Fetched.Opened opened) {
      writer.open(opened);
    } else if (fetched instanceof Fetched.Stuck stuck) {
      writer.block(stuck.problem());
    } else if (fetched instanceof Fetched.Records records) {
      long before = writer.bufferedBytes() + writer.rememberedBytes();
      writer.add(records);
      bytesSinceCheck += Math.max(0, writer.bufferedBytes() + writer.rememberedBytes() - before);
      if (writer.isLate() || bytesSinceCheck > budget / CHECKS_PER_BUDGET) {
        makeRoom();
      }
    } else if (fetched instanceof Fetched.Reached cut) {
      writer.reach(cut);
    }
  }

  /**
   * Writers that wait for a server keep their memory, and the others get the rest of the budget,
   * but at least a quarter. If the waiting writers hold far more than the budget, the storage is
   * slow for all tables, and the task waits too.
   */
  private void makeRoom() throws InterruptedException {
    long late = 0;
    long all = 0;
    long remembered = 0;
    for (IsolatedWriter writer : writers.values()) {
      all += writer.bufferedBytes();
      remembered += writer.rememberedBytes();
      late += writer.isLate() ? writer.bufferedBytes() : 0;
    }
    if (remembered > budget) {
      Collections.max(writers.values(), Comparator.comparingLong(IsolatedWriter::rememberedBytes))
          .rest();
    }
    if (all - late > Math.max(budget - late, budget / 4)) {
      largest(false).flush();
    } else if (late > budget + budget / 2) {
      IsolatedWriter writer = largest(true);
      writer.awaitSteps(writer.attempt().patience());
    } else if (remembered <= budget) {
      bytesSinceCheck = 0;
    }
  }

  private IsolatedWriter largest(boolean isLate) {
    return writers.values().stream()
        .filter(writer -> writer.isLate() == isLate)
        .max(Comparator.comparingLong(IsolatedWriter::bufferedBytes))
        .orElseThrow();
  }

  private void pollLateWriters() throws InterruptedException {
    for (IsolatedWriter writer : writers.values()) {
      if (writer.isLate()) {
        writer.advance(Duration.ZERO);
      }
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) {
    guarded(() -> flushStreams(false));
  }

  @Override
  public void endInput() {
    guarded(() -> flushStreams(true));
  }

  private void flushStreams(boolean isEnding) throws InterruptedException {
    for (IsolatedWriter writer : writers.values()) {
      if (!writer.hasCuts()) {
        writer.flush();
      }
    }
    if (isEnding) {
      for (IsolatedWriter writer : writers.values()) {
        writer.awaitSteps(Call.PATIENCE);
      }
    }
  }

  /** Flink's own exceptions here mostly echo a failure of the committing task downstream. */
  @Override
  protected boolean isCause(RuntimeException failure) {
    return failure instanceof LakehopException;
  }

  @Override
  protected void release() throws InterruptedException {
    try {
      for (Call<Boolean> clearing :
          writers.values().stream().map(IsolatedWriter::abandon).toList()) {
        clearing.await(Call.GRACE);
      }
    } finally {
      pool.stop();
      lake.close();
    }
  }
}
