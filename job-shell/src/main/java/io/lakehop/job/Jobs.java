package io.lakehop.job;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.error.LakehopException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ConfigurationUtils;
import org.apache.flink.runtime.execution.SuppressRestartsException;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.FlinkUserCodeClassLoader;

/** How Lakehop's jobs are set up, and which failures they try again after. */
public final class Jobs {
  private static final Map<String, String> DEFAULTS =
      Map.of(
          "restart-strategy.type", "exponential-delay",
          "restart-strategy.exponential-delay.max-backoff", "15 s",
          "restart-strategy.exponential-delay.reset-backoff-threshold", "15 min",
          "pipeline.object-reuse", "true",
          "pipeline.generic-types", "false",
          "pipeline.closure-cleaner-level", "NONE");

  private static final String ATTEMPTS =
      "restart-strategy.exponential-delay.attempts-before-reset-backoff";

  private Jobs() {}

  /**
   * The options to lay over those of the cluster. From weakest to strongest they are: our defaults,
   * the cluster's own, the config's {@code flink} section, and what the job relies on.
   */
  public static Configuration options(
      Hop hop, Config config, Configuration cluster, boolean untilCaughtUp) {
    Map<String, String> options = new HashMap<>(DEFAULTS);
    // Someone waits for a bounded run. Any other outlasts Kafka's transaction timeout.
    options.put(ATTEMPTS, untilCaughtUp ? "12" : "90");
    String interval = hop.reliedOn(config).get("execution.checkpointing.interval");
    if (untilCaughtUp && interval != null) {
      // Flink would take the first checkpoint at a random moment, and so cut a short run's files in
      // two.
      options.put("execution.checkpointing.min-pause", interval);
    }
    options.put("pipeline.name", config.name() + " " + hop.name());
    options.keySet().removeAll(cluster.keySet());
    options.putAll(config.flink().reveal());
    options.putAll(hop.reliedOn(config));
    options.put("execution.runtime-mode", "STREAMING");
    return Configuration.fromMap(options);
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
    Leftovers.clearAfterJob();
    JdbcDrivers.register();
  }

  /** Whether Flink loaded our classes for one job, as it does not under the lakehop command. */
  public static boolean isOnCluster() {
    return Jobs.class.getClassLoader() instanceof FlinkUserCodeClassLoader;
  }

  /** Marks a failure that only a person can mend, so that Flink ends the job at once. */
  public static RuntimeException failure(Throwable cause) {
    if (LakehopException.within(cause)
        .filter(known -> known.fault() != LakehopException.Fault.OUTAGE)
        .isPresent()) {
      return new SuppressRestartsException(cause);
    }
    return cause instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalStateException(cause);
  }

  /** A folder on this TaskManager's disk, which Flink's {@code io.tmp.dirs} option chooses. */
  public static Path scratch(Configuration taskManagerOptions) {
    return Path.of(ConfigurationUtils.parseTempDirectories(taskManagerOptions)[0]);
  }
}
