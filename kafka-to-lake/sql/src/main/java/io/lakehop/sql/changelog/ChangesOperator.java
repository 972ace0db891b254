package io.lakehop.sql.changelog;

import static java.util.Objects.requireNonNull;

import io.lakehop.flink.Jobs;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.changes.RecomputeRequired;
import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.process.Quietly;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.streaming.runtime.tasks.ExceptionInChainedOperatorException;
import org.apache.flink.table.data.RowData;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.jspecify.annotations.Nullable;

/**
 * Emits a table's new changes just before each checkpoint barrier, or every second in a job without
 * checkpoints. So a checkpoint covers whole snapshots, and never half an update. The operator's
 * state is the id of the last snapshot that it has emitted. The sources of one {@link SourceGroup}
 * go to snapshots of one cut.
 */
final class ChangesOperator extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<Boolean, RowData> {
  private static final long serialVersionUID = 1L;
  private static final long PAUSE = Duration.ofSeconds(1).toNanos();

  private final Config pipeline;
  private final ProjectedScan scan;
  private final SourceGroup group;
  private final int index;
  private long position;
  private transient @Nullable ListState<Long> stored;
  private transient Lake lake;
  private transient ChangeNetting netting;
  private transient @Nullable TableChanges changes;
  private transient @Nullable GroupSteps steps;
  private transient long steppedAt;

  ChangesOperator(Config pipeline, ProjectedScan scan, long after, SourceGroup group) {
    this.group = group;
    this.index = group.add(scan);
    this.pipeline = pipeline;
    this.scan = scan;
    this.position = after;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(new ListStateDescriptor<>("snapshot", LongSerializer.INSTANCE));
    stored.get().forEach(id -> position = id);
  }

  @Override
  public void open() throws IOException {
    netting = new ChangeNetting(scan.columns(), row -> output.collect(new StreamRecord<>(row)));
    steppedAt = System.nanoTime() - PAUSE;
    lake = Lakes.open(pipeline);
    if (group.scans().size() > 1) {
      StepBoard board =
          new StepBoard(getContainingTask().getEnvironment().getGlobalAggregateManager());
      board.register(index, position);
      steps = new GroupSteps(pipeline, lake, group, index, board);
    }
  }

  @Override
  public void processElement(StreamRecord<Boolean> tick) throws InterruptedException {
    if (!getOperatorConfig().isCheckpointingEnabled() && System.nanoTime() - steppedAt >= PAUSE) {
      step(0);
      steppedAt = System.nanoTime();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws InterruptedException {
    step(checkpoint);
  }

  private void step(long checkpoint) throws InterruptedException {
    try {
      if (changes == null) {
        changes =
            new TableChanges(lake.find(scan.place()).orElseThrow(this::dropped), scan, position);
      }
      if (steps == null) {
        changes.advance(netting);
      } else {
        boolean isTimed = !getOperatorConfig().isCheckpointingEnabled();
        changes.advanceTo(steps.next(isTimed ? null : checkpoint), netting);
      }
      position = changes.position();
    } catch (ExceptionInChainedOperatorException e) {
      throw e;
    } catch (NoSuchTableException e) {
      throw Jobs.failure(dropped());
    } catch (IOException | RuntimeException e) {
      throw Jobs.failure(LakeFailures.ofReading(scan.place(), e));
    }
  }

  private LakehopException dropped() {
    return RecomputeRequired.dropped(scan.place());
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    requireNonNull(stored).update(List.of(position));
  }

  @Override
  public void close() throws Exception {
    Quietly.close(steps, lake);
    super.close();
  }
}
