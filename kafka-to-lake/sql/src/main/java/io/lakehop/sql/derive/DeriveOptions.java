package io.lakehop.sql.derive;

import io.lakehop.flink.Jobs;
import io.lakehop.model.config.Config;
import io.lakehop.sql.derive.DerivedTables.RunMode;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.configuration.Configuration;

/** The Flink options of a derived table's job. */
final class DeriveOptions {
  private static final Duration WHILE_CATCHING_UP = Duration.ofMillis(200);

  private static final Map<String, String> DEFAULTS =
      Map.of(
          // With any other backend, each checkpoint would write all of the state.
          "state.backend.type",
          "rocksdb",
          "execution.checkpointing.incremental",
          "true",
          // Unpartitioned indexes keep evicting each other from a small block cache.
          "state.backend.rocksdb.memory.partitioned-index-filters",
          "true",
          "state.backend.rocksdb.use-bloom-filter",
          "true",
          // Snappy, the default, would take most of the time of flushes and compactions.
          "state.backend.rocksdb.compression.per.level",
          "LZ4_COMPRESSION",
          "table.local-time-zone",
          "UTC");

  private static final Map<String, String> RELIED_ON =
      Map.of(
          "table.exec.state.ttl",
          "0",
          // PlanRepairs reads the operators' descriptions.
          "table.exec.simplify-operator-name-enabled",
          "true",
          // PlanRepairs can't repair mini-batch aggregates.
          "table.exec.mini-batch.enabled",
          "false",
          "table.optimizer.non-deterministic-update.strategy",
          "TRY_RESOLVE",
          "execution.checkpointing.externalized-checkpoint-retention",
          "RETAIN_ON_CANCELLATION",
          "execution.checkpointing.min-pause",
          "0",
          "execution.state-recovery.claim-mode",
          "CLAIM");

  private DeriveOptions() {}

  static Configuration toPlan(Config config) {
    return of(config, "", new Configuration(), RunMode.FOLLOW);
  }

  /** The options that override the cluster's, except for the checkpoint folder. */
  static Configuration of(Config config, String table, Configuration cluster, RunMode runMode) {

    Map<String, String> reliedOn = new HashMap<>(RELIED_ON);
    reliedOn.putAll(
        Jobs.pacedBy(
            runMode == RunMode.CATCH_UP
                ? WHILE_CATCHING_UP
                : config.requireLake().commitInterval()));
    // A name from the config's flink section would be the same for all jobs.
    reliedOn.put("pipeline.name", config.name() + " derive " + table);
    if (runMode != RunMode.DETACHED) {
      // Only DerivedTableRunner can tell whether the checkpoint may be restored.
      reliedOn.put("restart-strategy.type", "disable");
    }
    return Jobs.options(config, cluster, DEFAULTS, reliedOn);
  }
}
