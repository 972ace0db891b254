package io.lakehop.flink.local;

import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Pipeline;
import org.apache.flink.client.deployment.executors.PipelineExecutorUtils;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.PipelineExecutor;
import org.apache.flink.core.execution.PipelineExecutorFactory;
import org.apache.flink.core.execution.PipelineExecutorServiceLoader;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterJobClient;
import org.apache.flink.streaming.api.graph.StreamGraph;

/** Submits jobs to a running MiniCluster, where Flink's local executor would start one per job. */
record LocalExecutor(MiniCluster cluster, LocalFlink.GraphHook hook)
    implements PipelineExecutorServiceLoader, PipelineExecutorFactory, PipelineExecutor {
  static final String NAME = "lakehop";

  @Override
  public CompletableFuture<JobClient> execute(
      Pipeline pipeline, Configuration options, ClassLoader loader)
      throws IOException, IllegalAccessException {
    // Flink SQL submits its jobs itself, so this is the only place to change their graphs.
    return cluster
        .submitJob(
            PipelineExecutorUtils.getJobGraph(hook.apply((StreamGraph) pipeline), options, loader))
        .thenApply(
            job ->
                new MiniClusterJobClient(
                    job.getJobID(),
                    cluster,
                    loader,
                    MiniClusterJobClient.JobFinalizationBehavior.NOTHING));
  }

  @Override
  public PipelineExecutorFactory getExecutorFactory(Configuration options) {
    return this;
  }

  @Override
  public PipelineExecutor getExecutor(Configuration options) {
    return this;
  }

  @Override
  public Stream<String> getExecutorNames() {
    return Stream.of(NAME);
  }

  @Override
  public String getName() {
    return NAME;
  }

  @Override
  public boolean isCompatibleWith(Configuration options) {
    return true;
  }
}
