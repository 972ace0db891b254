package io.lakehop.flink;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.config.Config;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.process.ClassLoaders;
import io.lakehop.model.process.JdbcDrivers;
import io.lakehop.model.state.Heartbeat;
import io.lakehop.model.state.JobState;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.ConfigConstants;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.configuration.GlobalConfiguration;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.runtime.metrics.scope.ScopeFormat;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Flink options of Lakehop's jobs, and which failures restart a job. */
public final class Jobs {
  private static final Logger LOG = LoggerFactory.getLogger(Jobs.class);
  private static final String ATTEMPTS =
      "restart-strategy.exponential-delay.attempts-before-reset-backoff";
  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry(ATTEMPTS, "90"),
          Map.entry("restart-strategy.type", "exponential-delay"),
          Map.entry("restart-strategy.exponential-delay.max-backoff", "15 s"),
          Map.entry("restart-strategy.exponential-delay.reset-backoff-threshold", "15 min"),
          Map.entry("pipeline.object-reuse", "true"),
          Map.entry("pipeline.generic-types", "false"),
          Map.entry("pipeline.closure-cleaner-level", "NONE"));

  /** Set where Lakehop runs Flink itself, which gives each process new temporary folders. */
  public static final String CACHE_OPTION = "lakehop.cache-dir";

  private static final Set<String> STOPPING = ConcurrentHashMap.newKeySet();

  private Jobs() {}

  /**
   * The options that override the cluster's for a hop. From weakest to strongest: Lakehop's
   * defaults, the cluster's options, the config's {@code flink} section, and {@link Hop#reliedOn}.
   */
  public static Configuration options(
      Hop hop, Config config, Configuration cluster, boolean untilCaughtUp) {
    Map<String, String> options = new HashMap<>();
    if (untilCaughtUp) {
      // A user waits for a bounded run. Other runs retry past Kafka's transaction timeout.
      options.put(ATTEMPTS, "12");
    }
    String interval = hop.reliedOn(config).get("execution.checkpointing.interval");
    if (untilCaughtUp && interval != null) {
      // Otherwise the first checkpoint comes at a random time, and splits a short run's files.
      options.put("execution.checkpointing.min-pause", interval);
    }
    options.put("pipeline.name", config.name() + " " + hop.name());
    return options(config, cluster, options, hop.reliedOn(config));
  }

  /** The options for any job, in the same order of strength, with its own defaults. */
  public static Configuration options(
      Config config,
      Configuration cluster,
      Map<String, String> defaults,
      Map<String, String> reliedOn) {
    Map<String, String> options = new HashMap<>(DEFAULTS);
    options.putAll(defaults);
    options.keySet().removeAll(cluster.keySet());
    options.putAll(config.flink().reveal());
    options.putAll(reliedOn);
    options.put("execution.runtime-mode", "STREAMING");
    return Configuration.fromMap(options);
  }

  /** The options of a job that commits at each checkpoint. */
  public static Map<String, String> pacedBy(Duration interval) {
    return Map.ofEntries(
        Map.entry("execution.checkpointing.interval", interval.toMillis() + " ms"),
        // A checkpoint waits for files to be written, and a timeout would only restart that.
        Map.entry("execution.checkpointing.timeout", "7 d"),
        Map.entry("execution.checkpointing.mode", "EXACTLY_ONCE"),
        Map.entry("execution.checkpointing.unaligned.enabled", "false"),
        Map.entry("jobmanager.execution.failover-strategy", "full"));
  }

  /** Throws for a {@code flink} option whose value Flink can't read. */
  public static void checkOptions(Config config) {
    try {
      Configuration options = Configuration.fromMap(config.flink().reveal());
      if (new StreamExecutionEnvironment(options).getParallelism() == 0) {
        throw new IllegalArgumentException("parallelism.default must be at least 1.");
      }
    } catch (IllegalArgumentException e) {
      throw LakehopException.usage("flink: " + e.getMessage() + " Mend that option in the config.");
    }
  }

  /** To be called in each JVM before the job's libraries are used there. */
  static void enterJvm() {
    ClassLoaderCleanup.clearAfterJob();
    JdbcDrivers.register();
  }

  /** The {@code config.yaml} of the cluster's process that runs this code. Empty off a cluster. */
  public static Map<String, String> processOptions() {
    return ClassLoaders.isPerJob() && System.getenv(ConfigConstants.ENV_FLINK_CONF_DIR) != null
        ? GlobalConfiguration.loadConfiguration().toMap()
        : Map.of();
  }

  /** Wraps a failure for Flink. One that only a person can fix suppresses restarts. */
  public static RuntimeException failure(Throwable cause) {
    if (Causes.has(cause, TableProblem.class)
        || LakehopException.within(cause)
            .filter(known -> known.fault() != LakehopException.Fault.OUTAGE)
            .isPresent()) {
      return new SuppressRestartsException(cause);
    }
    return cause instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalStateException(cause);
  }

  /** Wraps a failure, and reports it to {@code status} unless the job is being cancelled. */
  public static RuntimeException failure(Config config, Heartbeat.Hop hop, Throwable cause) {
    if (!Thread.currentThread().isInterrupted() && !Causes.has(cause, InterruptedException.class)) {
      try {
        new KafkaClients(config).tryToReport(JobState.failed(hop, Problem.ofJob(cause)));
      } catch (RuntimeException e) {
        LOG.debug("Kafka has not heard of the failure", e);
      }
    }
    return failure(cause);
  }

  /** Tells a local job to commit what it has read, and end. */
  public static void announceStop(JobID job) {
    STOPPING.add(job.toString());
  }

  /** Whether the job was told to stop. A source learns its job's id only from its metrics. */
  public static BooleanSupplier stopSignal(MetricGroup ofTheJob) {
    String job = ofTheJob.getAllVariables().get(ScopeFormat.SCOPE_JOB_ID);
    return () -> job != null && STOPPING.contains(job);
  }

  /** A folder on this TaskManager's disk for files that are worth keeping after the job. */
  public static Path cache(Configuration taskManagerOptions) {
    return Path.of(
        taskManagerOptions.getString(
            CACHE_OPTION, scratch(taskManagerOptions).resolve("lakehop").toString()));
  }

  /** A folder on this TaskManager's disk, which Flink's {@code io.tmp.dirs} option chooses. */
  public static Path scratch(Configuration taskManagerOptions) {
    return Path.of(ConfigurationUtils.parseTempDirectories(taskManagerOptions)[0]);
  }
}
