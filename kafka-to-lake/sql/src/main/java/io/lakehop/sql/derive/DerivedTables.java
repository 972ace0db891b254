package io.lakehop.sql.derive;

import io.lakehop.flink.Cluster;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.control.ControlLog;
import io.lakehop.kafka.control.ControlWriter;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.DerivedState;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;

/**
 * Runs each derived table as a Flink job of its own, so that a table that fails or changes leaves
 * the others alone. A job can't drop its own state or change its plan, so in those cases it is
 * ended and another is launched.
 */
public final class DerivedTables implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(100);

  private final RunMode runMode;
  private final Lake lake;
  private final DerivedStatusReporter status;
  private final Map<LakeTableId, DerivedTableRunner> runners = new LinkedHashMap<>();

  /** How long the process stays with its jobs. */
  public enum RunMode {
    FOLLOW,
    /** Until each table has all that its sources held when its job began. */
    CATCH_UP,
    /** Until each job is submitted. */
    DETACHED
  }

  public DerivedTables(Config config, Cluster cluster, RunMode runMode, Consumer<String> progress) {
    if (config.derived().isEmpty()) {
      throw LakehopException.usage("The config has no derived tables. Add a `derived` section.");
    }
    checkpointsIn(config, cluster);
    if (config.kafka() != null) {
      retireOthers(config);
    }
    this.runMode = runMode;
    this.lake = Lakes.open(config);
    this.status = new DerivedStatusReporter(config, progress);
    for (DerivedConfig derived : config.derived()) {
      try {
        LakeTableId place = DerivedQuery.placeOf(derived, lake);
        DeriveLauncher launcher = new DeriveLauncher(config, derived, lake, cluster, runMode);
        DerivedTableRunner runner =
            new DerivedTableRunner(derived, launcher, runMode, status, InstantSource.system());
        if (runners.put(place, runner) != null) {
          throw new TableProblem(
              ProblemCode.NAME_TAKEN,
              "It would share lake table %s with another. Give one of them another `name`."
                  .formatted(place));
        }
      } catch (TableProblem mistake) {
        close();
        throw LakehopException.usage(derived.table() + ": " + mistake.text());
      }
    }
  }

  /**
   * Reports the derived tables that have left the config as retired. If another {@code derive}
   * process runs one of them, its next heartbeat corrects that.
   */
  public static void retireOthers(Config config) {
    KafkaClients clients = new KafkaClients(config);
    try (ControlLog log = new ControlLog(clients)) {

      List<DerivedState> gone =
          log.refresh().derived().stream()
              .filter(state -> state.phase() != DerivedState.Phase.RETIRED)
              .filter(state -> config.derived(state.table()).isEmpty())
              .toList();
      if (!gone.isEmpty()) {
        try (ControlWriter reporter = new ControlWriter(clients)) {
          gone.forEach(state -> reporter.report(state.idle(DerivedState.Phase.RETIRED, null)));
          reporter.flush();
        }
      }
    }
  }

  /** The folder that the config or else the cluster names for checkpoints. */
  static String checkpointsIn(Config config, Cluster cluster) {
    return Configuration.fromMap(config.flink().reveal())
        .getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY)
        .or(() -> cluster.options().getOptional(CheckpointingOptions.CHECKPOINTS_DIRECTORY))
        .orElseThrow(
            () ->
                LakehopException.usage(
                    "Derived tables keep their state in checkpoints. Set execution.checkpointing.dir in the config's flink section, to a folder that all of the cluster's machines and this one can reach."));
  }

  /** Runs for as long as the {@link RunMode} says. Returns false if it was stopped first. */
  public boolean run(BooleanSupplier stop) {
    while (!stop.getAsBoolean()) {
      status.follow();
      Set<LakeTableId> unsettled = new HashSet<>();
      runners.forEach(
          (place, runner) -> {
            runner.tick(unsettled);
            if (!runner.isSettled()) {
              unsettled.add(place);
            }
          });
      if (runMode != RunMode.FOLLOW && unsettled.isEmpty()) {
        return true;
      }
      LockSupport.parkNanos(TICK.toNanos());
    }
    return false;
  }

  /** The tables that are blocked or wait for a source. Each has been reported already. */
  public List<TableName> heldUp() {
    return status.all().stream()
        .filter(
            state ->
                state.phase() == DerivedState.Phase.BLOCKED
                    || state.phase() == DerivedState.Phase.WAITING)
        .map(DerivedState::table)
        .toList();
  }

  @Override
  public void close() {
    runners.values().forEach(DerivedTableRunner::stop);
    Quietly.close(status, lake);
  }
}
