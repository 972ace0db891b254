package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.Causes;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.kafka.Pulse;
import io.lakehop.contract.stall.StallWatch;
import io.lakehop.contract.wire.ControlRecord;
import io.lakehop.contract.wire.DerivedState;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.TableState;
import io.lakehop.job.Jobs;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.NextBuild;
import io.lakehop.lake.catalog.Provisioner;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.changes.StartOver;
import io.lakehop.lake.consume.Sample;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.isolate.Call;
import io.lakehop.lake.write.Written;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.BytePrimitiveArraySerializer;
import org.apache.flink.runtime.state.StateInitializationContext;
import org.apache.flink.runtime.state.StateSnapshotContext;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.IOUtils;
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.function.RunnableWithException;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.FileIO;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a derived table through a {@link TableOwner}, one checkpoint at a time. It must have one
 * task.
 *
 * <p>The query's state is in Flink's checkpoints, so here the table is not the truth alone: the two
 * must agree. A step is committed only once its checkpoint is complete, which holds it until then.
 * A restore commits what the table lacks, and starts over if the table is anywhere else.
 */
public final class StepOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<Written, Void> {
  /** The table property that names the last job to have made a step of its own. */
  public static final String DERIVED_BY = "lakehop.derived-by";

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(StepOperator.class);
  private static final long MOST_WAITING_KEYS = 2_000_000;

  private final Config pipeline;
  private final Target target;
  private final Job job;
  private volatile DerivedState state;
  private Steps steps = new Steps();
  private boolean isInCheckpoint;
  private boolean hasStepped;
  private long lastCheckpoint;
  private transient @Nullable ListState<byte[]> stored;
  private transient NavigableMap<Long, Long> begunAt;
  private transient @Nullable Pulse pulse;
  private transient volatile @Nullable StallWatch work;
  private transient volatile @Nullable Problem writerStall;
  private transient Surroundings surroundings;
  private transient @Nullable TableOwner owner;

  /**
   * What tells a job from others. Of two that write one table, that of the later {@code derive}
   * wins.
   */
  public record Job(long deriverStartedAt, String id) implements Serializable {
    /** What it leaves under {@link #DERIVED_BY}. */
    public String label() {
      return deriverStartedAt + " " + id;
    }
  }

  /** {@code state} is what to report until its first step. */
  public StepOperator(Config pipeline, Target target, Job job, DerivedState state) {
    this.pipeline = pipeline;
    this.target = target;
    this.job = job;
    this.state = state;
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  public void initializeState(StateInitializationContext context) throws Exception {
    stored =
        context
            .getOperatorStateStore()
            .getListState(
                new ListStateDescriptor<>("steps", BytePrimitiveArraySerializer.INSTANCE));
    for (byte[] restored : stored.get()) {
      steps = InstantiationUtil.deserializeObject(restored, getUserCodeClassloader());
    }
    isInCheckpoint = context.isRestored();
  }

  @Override
  public void open() {
    begunAt = new TreeMap<>();
    surroundings = Surroundings.open(pipeline, getContainingTask(), job.deriverStartedAt);
    if (pipeline.kafka() != null) {
      pulse = new Pulse(new KafkaClients(pipeline), this::beat);
    }
    guarded(this::resume);
  }

  private List<ControlRecord> beat() {
    StallWatch working = work;
    Problem stall =
        working == null ? writerStall : working.stalledOn().map(Call::hung).orElse(writerStall);
    return List.of(stall == null ? state : state.troubled(stall));
  }

  private void resume() throws IOException {
    Table table = new Provisioner(surroundings.lake()).open(target.rows(), target.feed(), true);
    if (StoredOffsets.read(table, target.feed())
        .filter(offsets -> steps.skipTo(offsets.get(0)))
        .isEmpty()) {
      throw StartOver.because("its table is not where its checkpoint left it");
    }
    if (steps
        .filesAfter(Long.MIN_VALUE)
        .anyMatch(file -> !table.io().newInputFile(file).exists())) {
      throw StartOver.because("the files of its last step are gone");
    }
    List<Steps.Step> due = steps.take(Long.MAX_VALUE);
    owner = new TableOwner(surroundings, target, this);
    commit(due, isInCheckpoint);
  }

  @Override
  public void processElement(StreamRecord<Written> element) {
    guarded(() -> take(element.getValue()));
  }

  /**
   * A build is unseen, and no checkpoint knows of it before the first, so its batches need not
   * wait.
   */
  private void take(Written written) throws IOException {
    if (written instanceof Written.Blocked blocked) {
      throw new TableProblem(blocked.problem());
    }
    if (written instanceof Written.Outdated) {
      throw StartOver.because("its table was replaced");
    }
    if (written instanceof Written.Waiting waiting) {
      writerStall = waiting.problem();
      return;
    }
    steps.add(lastCheckpoint + 1, ((Written.Batch) written).rows());
    if (steps.keyCount() > MOST_WAITING_KEYS) {
      if (isInCheckpoint) {
        throw StartOver.because(
            "one step changes more than %,d of its rows".formatted(MOST_WAITING_KEYS));
      }
      commit(steps.take(Long.MAX_VALUE), false);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (!hasStepped) {
      // Even with no change, so that the table tells of this job.
      steps.add(lastCheckpoint + 1, Written.Changes.none());
      hasStepped = true;
    }
    requireNonNull(stored).update(List.of(InstantiationUtil.serializeObject(steps)));
    isInCheckpoint = true;
    lastCheckpoint = context.getCheckpointId();
    begunAt.put(lastCheckpoint, context.getCheckpointTimestamp());
  }

  @Override
  public void notifyCheckpointComplete(long checkpoint) {
    Long time = begunAt.get(checkpoint);
    begunAt.headMap(checkpoint, true).clear();
    if (time != null) {
      guarded(
          () -> {
            TableOwner own = requireNonNull(owner);
            own.label(Map.of(DERIVED_BY, job.label()));
            long keys = steps.keyCount();
            commit(steps.take(checkpoint), true);
            if (keys > 0) {
              LOG.info(
                  "{} took {} ms for a step of {} rows",
                  target.table(),
                  System.currentTimeMillis() - time,
                  keys);
            }
            state =
                state.reached(
                    time,
                    StoredOffsets.liveRows(own.table()),
                    StoredOffsets.committedAt(own.table()),
                    own.upkeepProblem());
          });
    }
  }

  /**
   * {@code isWhole} says that the steps end where a checkpoint does, so that a build can be shown.
   */
  private void commit(List<Steps.Step> due, boolean isWhole) throws IOException {
    TableOwner own = requireNonNull(owner);
    for (Steps.Step step : due) {
      own.accept(
          new Written.Batch(
              target,
              Map.of(0, new Written.Stretch(step.from(), step.to(), 0, Written.Stretch.NO_TIME)),
              step.changes(),
              Written.Changes.none()));
    }
    if (isWhole) {
      own.add(new Sample(List.of(steps.held()), 0, 0, TableState.Phase.LIVE, true, true));
    }
    own.commit();
    own.checkAlarm();
    own.problem()
        .ifPresent(
            problem -> {
              throw new TableProblem(problem);
            });
    if (own.isOver()) {
      throw StartOver.because("its table was replaced");
    }
  }

  /** A problem that may pass is an outage of this job, which has no other table. */
  private void guarded(RunnableWithException step) {
    work = new StallWatch();
    try {
      step.run();
    } catch (Exception e) {
      Problem problem;
      try {
        problem = LakeFailures.problemOf(surroundings.lake(), target.table(), Mode.DERIVED, e);
      } catch (LakehopException ofTheJob) {
        throw Jobs.failure(ofTheJob);
      }
      throw Jobs.failure(
          problem.code().isRetryable()
              ? LakehopException.outage(
                  problem.code(), problem.message(), new IllegalStateException(Causes.summary(e)))
              : new TableProblem(problem));
    } finally {
      work = null;
    }
  }

  @Override
  public void close() throws Exception {
    super.close();
    IOUtils.closeQuietly(pulse);
    if (owner != null) {
      // No checkpoint has these, and a table that stays blocked gets no sweep for orphans.
      FileIO files = owner.table().io();
      steps
          .filesAfter(lastCheckpoint)
          .forEach(file -> IOUtils.closeQuietly(() -> files.deleteFile(file)));
      Table table = owner.table();
      IOUtils.closeQuietly(() -> NextBuild.discardIfUnborn(table));
    }
    if (surroundings != null) {
      surroundings.close(owner == null ? List.of() : List.of(owner));
    }
  }
}
