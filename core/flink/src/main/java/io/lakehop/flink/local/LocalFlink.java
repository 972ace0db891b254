package io.lakehop.flink.local;

import io.lakehop.flink.Cluster;
import io.lakehop.flink.Hop;
import io.lakehop.flink.Jobs;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.DeploymentOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A Flink cluster inside this process, listening on loopback unless its config says otherwise. */
public final class LocalFlink implements Cluster, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(LocalFlink.class);
  private static final int MAX_DEFAULT_PARALLELISM = 4;
  private static final int MANAGED_MEGABYTES_PER_SLOT = 128;

  /** For queries at any useful parallelism, and for the writes that run beside them. */
  private static final int QUERY_SLOTS = 32;

  private final MiniCluster cluster;
  private final int parallelism;
  private final int slots;
  private final Configuration defaults = new Configuration();
  private final Set<String> announced = new HashSet<>();

  /** Changes a planned job just before it is submitted. */
  public interface GraphHook {
    StreamGraph apply(StreamGraph graph) throws IOException, IllegalAccessException;
  }

  /** Starts a cluster with enough slots for both hops and the derived tables. */
  public LocalFlink(Config config, Path scratch) {
    this(config, scratch, 0);
  }

  /** Starts a cluster for {@code lakehop sql}. */
  public static LocalFlink forQueries(Config config, Path scratch) {
    return new LocalFlink(config, scratch, QUERY_SLOTS);
  }

  private LocalFlink(Config config, Path scratch, int leastSlots) {
    defaults.set(
        CheckpointingOptions.CHECKPOINTS_DIRECTORY,
        flinkPath(Path.of(config.stateDir(), "checkpoints")));
    Map<String, String> options = new HashMap<>();
    for (String host :
        List.of(
            "rest.address",
            "rest.bind-address",
            "jobmanager.bind-host",
            "taskmanager.bind-host",
            "taskmanager.host")) {
      options.put(host, "127.0.0.1");
    }
    options.put("rest.bind-port", config.flink().reveal().getOrDefault("rest.port", "0"));
    options.put("io.tmp.dirs", scratch.toString());
    options.put(Jobs.CACHE_OPTION, config.stateDir());
    options.put("web.tmpdir", scratch.toString());

    // The jobs share this process's class path, so libraries' static fields may outlive a job.
    options.put("classloader.check-leaked-classloader", "false");
    // Iceberg's reader can't be woken, and would hold up the end of a failed query for 30 seconds.
    options.put("source.reader.close.timeout", "200");
    // All tasks share this process's Kerberos login. Flink would look for its own ticket cache.
    options.put("security.delegation.tokens.enabled", "false");
    options.put("heartbeat.timeout", "10 min");
    options.put("pekko.ask.timeout", "2 min");
    int forOneDerived =
        Configuration.fromMap(config.flink().reveal()).get(CoreOptions.DEFAULT_PARALLELISM);
    int usualSlots =
        parallelism(config)
            + Math.max(1, config.servers().size())
            + config.derived().size() * forOneDerived;
    int slots = Math.max(usualSlots, leastSlots);
    // Managed memory is allocated only when RocksDB, a sort or a join needs it.
    options.put("taskmanager.memory.managed.size", usualSlots * MANAGED_MEGABYTES_PER_SLOT + " mb");
    options.putAll(config.flink().reveal());
    try {
      PrometheusEndpoint.replaceFlinks(options);
      Configuration configuration = Configuration.fromMap(options);
      // Slots share managed memory evenly, so spare slots must bring their own.
      configuration.set(
          TaskManagerOptions.MANAGED_MEMORY_SIZE,
          configuration
              .get(TaskManagerOptions.MANAGED_MEMORY_SIZE)
              .multiply((double) slots / usualSlots));
      this.slots = slots;
      this.parallelism = parallelism(config);
      configuration.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
      this.cluster =
          new MiniCluster(
              new MiniClusterConfiguration.Builder()
                  .setConfiguration(configuration)
                  .setNumSlotsPerTaskManager(slots)
                  .build());
      cluster.start();
    } catch (Exception e) {
      throw LakehopException.setup(
          "Flink can't start (" + Causes.summary(e) + "). Check the config's flink section.", e);
    }
  }

  /** A folder in Flink's own spelling, which unlike a URI's escapes nothing. */
  public static String flinkPath(Path folder) {
    return new org.apache.flink.core.fs.Path("file", null, folder.toAbsolutePath().toString())
        .toString();
  }

  /** The parallelism of hop 2 and of queries on this machine. */
  public static int parallelism(Config config) {
    return Configuration.fromMap(config.flink().reveal())
        .getOptional(CoreOptions.DEFAULT_PARALLELISM)
        .orElse(Math.min(MAX_DEFAULT_PARALLELISM, Runtime.getRuntime().availableProcessors()));
  }

  /** The sum of the parallelisms of all jobs that can run at once. */
  public int slots() {
    return slots;
  }

  @Override
  public Configuration options() {
    return defaults;
  }

  @Override
  public StreamExecutionEnvironment environment(Configuration options) {
    return environment(options, graph -> graph);
  }

  /** An environment whose jobs pass through a hook, for those that Flink SQL submits by itself. */
  public StreamExecutionEnvironment environment(Configuration options, GraphHook hook) {
    return new StreamExecutionEnvironment(
        new LocalExecutor(cluster, hook),
        options.set(DeploymentOptions.TARGET, LocalExecutor.NAME),
        getClass().getClassLoader());
  }

  public LocalJob submit(Hop hop, Config config, boolean untilCaughtUp) {
    Configuration options = Jobs.options(hop, config, new Configuration(), untilCaughtUp);
    options.set(CoreOptions.DEFAULT_PARALLELISM, parallelism);
    StreamExecutionEnvironment job = new StreamExecutionEnvironment(options);
    hop.addTo(job, config, untilCaughtUp);
    JobID id = cluster.submitJob(job.getStreamGraph().getJobGraph()).join().getJobID();
    if (announced.add(hop.name())) {
      System.err.println(hop.name() + " is running.");
    }
    return new LocalJob(hop.name(), cluster, id);
  }

  /** A job that Flink SQL has submitted, under a name for messages. */
  public LocalJob watch(String name, JobID job) {
    return new LocalJob(name, cluster, job);
  }

  @Override
  public void close() {
    try {
      cluster.closeAsync().orTimeout(30, TimeUnit.SECONDS).join();
    } catch (CompletionException e) {
      LOG.warn("Flink did not stop cleanly", e.getCause());
    }
  }
}
