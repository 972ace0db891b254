package io.lakehop.sql.derive;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.changes.RecomputeRequired;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.owner.InputEnd;
import io.lakehop.iceberg.owner.OwnerContext;
import io.lakehop.iceberg.owner.TableOwner;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.HeartbeatSender;
import io.lakehop.lake.commit.CommitOperator;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.process.StallWatch;
import io.lakehop.model.state.ControlRecord;
import io.lakehop.model.state.DerivedState;
import io.lakehop.sql.changelog.StepBoard;
import io.lakehop.sql.cut.CutFinder;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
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
import org.apache.flink.util.InstantiationUtil;
import org.apache.flink.util.function.RunnableWithException;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Commits a derived table through a {@link TableOwner}, one checkpoint at a time. It must have a
 * parallelism of 1.
 *
 * <p>The query's state is in Flink's checkpoints, so the table and the checkpoint must agree. This
 * is a two-phase commit: a checkpoint holds its steps, which are committed once it is complete. A
 * restore commits the steps that the table lacks. If the table is at any other offset, it is
 * computed from scratch.
 */
final class ResultCommitOperator extends AbstractStreamOperator<Void>
    implements OneInputStreamOperator<ResultWriteOperator.Output, Void> {
  /** The table property that names the last job to have committed a step of its own. */
  static final String DERIVED_BY = "lakehop.derived-by";

  /** The table property with the {@link DerivedState#asOf} of that job's last commit. */
  static final String DERIVED_AS_OF = "lakehop.derived-as-of";

  private static final long serialVersionUID = 1L;
  private static final Logger LOG = LoggerFactory.getLogger(ResultCommitOperator.class);
  private static final long MOST_WAITING_KEYS = 2_000_000;

  private final Config pipeline;
  private final ResultTable target;
  private final Job job;
  private volatile DerivedState state;
  private PendingSteps steps = new PendingSteps();
  private boolean isInCheckpoint;
  private boolean hasStepped;
  private long lastCheckpoint;
  private transient @Nullable ListState<byte[]> stored;
  private transient NavigableMap<Long, Long> begunAt;
  private transient @Nullable HeartbeatSender heartbeats;
  private transient volatile @Nullable StallWatch work;
  private transient volatile @Nullable Problem writerStall;
  private transient OwnerContext ownerContext;
  private transient @Nullable TableOwner owner;

  /** Identifies a job. If two jobs write one table, that of the later {@code derive} wins. */
  record Job(long deriverStartedAt, String id) implements Serializable {
    /** The value of {@link #DERIVED_BY}. */
    String label() {
      return deriverStartedAt + " " + id;
    }
  }

  /** {@code state} is what to report until the first step. */
  ResultCommitOperator(Config pipeline, ResultTable target, Job job, DerivedState state) {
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
      steps = PendingSteps.read(restored);
    }
    isInCheckpoint = context.isRestored();
  }

  @Override
  public void open() {
    begunAt = new TreeMap<>();
    ownerContext = CommitOperator.ownerContext(pipeline, getContainingTask(), job.deriverStartedAt);
    if (pipeline.kafka() != null) {
      heartbeats = new HeartbeatSender(new KafkaClients(pipeline), this::heartbeat);
    }
    guarded(this::resume);
  }

  private List<ControlRecord> heartbeat() {
    StallWatch working = work;
    Problem stall =
        working == null ? writerStall : working.stalledOn().map(Call::hung).orElse(writerStall);
    return List.of(stall == null ? state : state.troubled(stall));
  }

  private void resume() throws IOException {
    Table table =
        new TableProvisioner(ownerContext.lake()).open(target.destination(), target, true);
    if (StoredOffsets.read(table, target)
        .filter(offsets -> steps.skipTo(offsets.get(0)))
        .isEmpty()) {
      throw RecomputeRequired.because("its table is not where its checkpoint left it");
    }
    if (steps
        .filesAfter(Long.MIN_VALUE)
        .anyMatch(file -> !table.io().newInputFile(file).exists())) {
      throw RecomputeRequired.because("the files of its last step are gone");
    }
    List<PendingSteps.Step> due = steps.take(Long.MAX_VALUE);
    owner =
        new TableOwner(ownerContext, target.destination(), null, target, InputEnd.UNKNOWN, null);
    commit(due, isInCheckpoint);
  }

  @Override
  public void processElement(StreamRecord<ResultWriteOperator.Output> element) {
    guarded(() -> take(element.getValue()));
  }

  /** Before the first checkpoint, batches may commit early, since they go to a hidden rebuild. */
  private void take(ResultWriteOperator.Output written) throws IOException {
    if (written instanceof ResultWriteOperator.Waiting waiting) {
      writerStall = waiting.problem();
      return;
    }
    steps.add(lastCheckpoint + 1, ((ResultWriteOperator.Flushed) written).changes());
    if (steps.keyCount() > MOST_WAITING_KEYS) {
      if (isInCheckpoint) {
        throw RecomputeRequired.because(
            "one step changes more than %,d of its rows".formatted(MOST_WAITING_KEYS));
      }
      commit(steps.take(Long.MAX_VALUE), false);
    }
  }

  @Override
  public void snapshotState(StateSnapshotContext context) throws Exception {
    if (!hasStepped) {
      // Commit a first step even with no change, so that the table names this job.
      steps.add(lastCheckpoint + 1, Changes.none());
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
      guarded(() -> commitCheckpoint(checkpoint, time));
    }
  }

  private void commitCheckpoint(long checkpoint, long time) throws IOException {
    TableOwner own = requireNonNull(owner);
    // A source that waits for another has snapshots left to read, which must not expire.
    Optional<StepBoard.Step> step =
        new StepBoard(getContainingTask().getEnvironment().getGlobalAggregateManager())
            .find(checkpoint);
    long asOf = Math.min(time, step.map(StepBoard.Step::asOf).orElse(time));
    own.label(Map.of(DERIVED_BY, job.label(), DERIVED_AS_OF, Long.toString(asOf)));
    long keys = steps.keyCount();
    commit(steps.take(checkpoint), true);
    if (keys > 0) {
      long millis = System.currentTimeMillis() - time;
      LOG.info("{} took {} ms for a step of {} rows", target.name(), millis, keys);
    }
    Table table = own.table();
    DerivedState next =
        state.reached(
            asOf,
            StoredOffsets.liveRows(table),
            StoredOffsets.committedAt(table),
            own.upkeepProblem());
    state =
        next.problem() == null && time - asOf > CutFinder.NOTABLE_LAG.toMillis()
            ? next.running(
                next.phase(),
                "it waits for "
                    + step.orElseThrow().slowest()
                    + ", which is behind its other sources",
                next.sources(),
                asOf)
            : next;
  }

  /** {@code isWhole} says that the steps end at a checkpoint, so a rebuild may be swapped in. */
  private void commit(List<PendingSteps.Step> due, boolean isWhole) throws IOException {
    TableOwner own = requireNonNull(owner);
    for (PendingSteps.Step step : due) {
      own.accept(ChangeBatch.between(step.from(), step.to(), step.changes()));
    }
    if (isWhole) {
      own.endsAt(new InputEnd(List.of(steps.held()), true));
    }
    own.commit();
    own.throwJobFailure();
    Problem problem = own.problem().orElse(null);
    if (problem != null) {
      throw new TableProblem(problem);
    }
    if (own.isOver()) {
      throw RecomputeRequired.because("its table was replaced");
    }
  }

  private void guarded(RunnableWithException step) {
    work = new StallWatch();
    try {
      step.run();
    } catch (Exception e) {
      throw target.failure(ownerContext.lake(), e);
    } finally {
      work = null;
    }
  }

  @Override
  public void close() throws Exception {
    super.close();
    Quietly.close(heartbeats);
    if (owner != null) {
      // No checkpoint has these files, and a table that stays blocked gets no orphan cleanup.
      Table table = owner.table();
      steps
          .filesAfter(lastCheckpoint)
          .forEach(file -> Quietly.close(() -> table.io().deleteFile(file)));
      Quietly.close(() -> Rebuild.discardIfStaged(table));
    }
    if (ownerContext != null) {
      ownerContext.close(owner == null ? List.of() : List.of(owner));
    }
  }
}
