package io.lakehop.sql.session;

import io.lakehop.flink.TickSource;
import io.lakehop.flink.local.LocalFlink;
import io.lakehop.sql.check.SqlErrors;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.api.dag.Transformation;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.core.execution.JobStatusHook;
import org.apache.flink.runtime.jobgraph.JobType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.transformations.SourceTransformation;
import org.apache.flink.streaming.api.transformations.WithBoundedness;
import org.apache.flink.table.planner.delegation.DefaultExecutor;
import org.jspecify.annotations.Nullable;

/**
 * Turns one statement's plan into a job, with the checkpoints and the state backend that its
 * sources and sinks need. A user's options win.
 */
final class JobPlanner extends DefaultExecutor {
  private final Path checkpoints;
  private final int freeSlots;
  private boolean writes;
  private boolean isEndless;
  private int slots;

  JobPlanner(StreamExecutionEnvironment job, Path checkpoints, int freeSlots) {
    super(job);
    this.checkpoints = checkpoints;
    this.freeSlots = freeSlots;
  }

  /** Says that the statement writes to tables, and is no query. */
  void willWrite() {
    writes = true;
  }

  /** Whether the planned job has a source with no end. */
  boolean isEndless() {
    return isEndless;
  }

  /** The slots that the planned job holds while it runs. */
  int slots() {
    return slots;
  }

  @Override
  public Pipeline createPipeline(
      List<Transformation<?>> plan,
      ReadableConfig options,
      @Nullable String name,
      List<JobStatusHook> hooks) {
    List<String> endless =
        plan.stream()
            .flatMap(sink -> sink.getTransitivePredecessors().stream())
            .filter(
                step ->
                    step instanceof WithBoundedness source
                        && source.getBoundedness() == Boundedness.CONTINUOUS_UNBOUNDED)
            .map(
                step ->
                    step instanceof SourceTransformation<?, ?, ?> source
                        ? source.getSource().getClass().getName()
                        : "")
            .toList();
    isEndless = !endless.isEmpty();
    Configuration all = Configuration.fromMap(defaults(endless));
    all.addAll(Configuration.fromMap(options.toMap()));
    StreamGraph job = (StreamGraph) super.createPipeline(plan, all, name, hooks);
    if (job.getJobType() == JobType.STREAMING) {
      slots = job.getStreamNodes().stream().mapToInt(StreamNode::getParallelism).max().orElse(1);
      if (slots > freeSlots) {
        throw SqlErrors.badQuery(
            "The job has a parallelism of %d, and the session has room for %d. Lower it with SET 'parallelism.default'."
                .formatted(slots, freeSlots));
      }
    }
    return job;
  }

  /** Takes the class names of the sources that have no end. */
  private Map<String, String> defaults(List<String> endless) {
    Map<String, String> options = new HashMap<>();
    options.put("restart-strategy.type", "none");
    if (endless.stream().anyMatch(source -> !source.equals(TickSource.class.getName()))) {
      // A topic's or a database's keys may not fit in the heap.
      options.put("state.backend.type", "rocksdb");
      options.put("execution.checkpointing.incremental", "true");
    }
    options.put("execution.checkpointing.dir", LocalFlink.flinkPath(checkpoints));
    if (writes && isEndless) {
      options.put("execution.checkpointing.interval", "10 s");
      options.put(
          "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
      options.put("restart-strategy.type", "exponential-delay");
      options.put("restart-strategy.exponential-delay.attempts-before-reset-backoff", "3");
    } else if (endless.stream().anyMatch(source -> source.startsWith("org.apache.flink.cdc."))) {
      // mysql-cdc goes from its snapshot to the binlog only after a checkpoint.
      options.put("execution.checkpointing.interval", "1 s");
    }
    return options;
  }
}
