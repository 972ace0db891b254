package io.lakehop.lake.derive;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.DerivedConfig;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.DerivedState;
import io.lakehop.contract.wire.TableName;
import io.lakehop.job.Cluster;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Place;
import io.lakehop.lake.consume.Reporter;
import java.time.Duration;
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
import org.apache.flink.util.IOUtils;

/**
 * Runs the derived tables, each as a Flink job of its own, so that one that fails or changes leaves
 * the others alone.
 *
 * <p>A job can't drop its own state or change its plan. So whatever needs that ends the job, and
 * this starts another.
 */
public final class Deriver implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(100);

  private final Manner manner;
  private final Lake lake;
  private final Bulletin bulletin;
  private final Map<Place, Derivation> derivations = new LinkedHashMap<>();

  /** How long it stays with its jobs. */
  public enum Manner {
    FOLLOW,
    /** Until each table has all that its sources held when its job began. */
    CATCH_UP,
    /** Until each job is submitted. */
    DETACHED
  }

  public Deriver(Config config, Cluster cluster, Manner manner, Consumer<String> progress) {
    if (config.derived().isEmpty()) {
      throw LakehopException.usage("The config has no derived tables. Add a `derived` section.");
    }
    checkpointsIn(config, cluster);
    if (config.kafka() != null) {
      retireOthers(config);
    }
    this.manner = manner;
    this.lake = new Lake(config);
    this.bulletin = new Bulletin(config, progress);
    for (DerivedConfig derived : config.derived()) {
      try {
        Place place = Query.placeOf(derived, lake);
        if (derivations.put(
                place,
                new Derivation(
                    derived,
                    new Launcher(config, derived, lake, cluster, manner),
                    manner,
                    bulletin))
            != null) {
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
   * Tells {@code status} of the derived tables that have left the config. One that another {@code
   * derive} is running says otherwise a second later.
   */
  public static void retireOthers(Config config) {
    KafkaClients clients = new KafkaClients(config);
    try (ControlLog log = new ControlLog(clients)) {

      List<DerivedState> gone =
          log.refresh().derived().stream()
              .filter(
                  state ->
                      state.phase() != DerivedState.Phase.RETIRED
                          && config.derived(state.table()).isEmpty())
              .toList();
      if (!gone.isEmpty()) {
        try (Reporter reporter = new Reporter(clients)) {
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

  /** Runs for as long as its manner says. It returns false if it was stopped first. */
  public boolean run(BooleanSupplier stop) {
    while (!stop.getAsBoolean()) {
      bulletin.follow();
      Set<Place> unsettled = new HashSet<>();
      derivations.forEach(
          (place, derivation) -> {
            derivation.tick(unsettled);
            if (!derivation.isSettled()) {
              unsettled.add(place);
            }
          });
      if (manner != Manner.FOLLOW && unsettled.isEmpty()) {
        return true;
      }
      LockSupport.parkNanos(TICK.toNanos());
    }
    return false;
  }

  /** Those that are blocked, or wait for a table. Each was told of. */
  public List<TableName> heldUp() {
    return bulletin.all().stream()
        .filter(
            state ->
                state.phase() == DerivedState.Phase.BLOCKED
                    || state.phase() == DerivedState.Phase.WAITING)
        .map(DerivedState::table)
        .toList();
  }

  @Override
  public void close() {
    derivations.values().forEach(Derivation::stop);
    IOUtils.closeAllQuietly(bulletin, lake);
  }
}
