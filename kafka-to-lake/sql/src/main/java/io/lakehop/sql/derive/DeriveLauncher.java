package io.lakehop.sql.derive;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.flink.Cluster;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.TableProvisioner;
import io.lakehop.iceberg.changes.ProjectedScan;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.DerivedConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.state.DerivedState;
import io.lakehop.sql.check.PlanRepairs;
import io.lakehop.sql.derive.DerivedTables.Manner;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.StateRecoveryOptions;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.fs.Path;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/**
 * Starts a derived table's jobs: from the last checkpoint if the table can go on from that, and
 * else afresh.
 */
final class DeriveLauncher {
  private final Config config;
  private final DerivedConfig derived;
  private final Lake lake;
  private final Cluster cluster;
  private final Manner manner;
  private final Checkpoints checkpoints;
  private final long startedAt = System.currentTimeMillis();
  private @Nullable Long predecessor;

  /**
   * A job that was submitted.
   *
   * @param afresh why it computes from the start, as a clause; null if it goes on from a checkpoint
   * @param state what it reports until its first step
   */
  record Launched(
      JobClient client,
      StepOperator.Job job,
      Computation computation,
      @Nullable String afresh,
      DerivedState state) {}

  DeriveLauncher(Config config, DerivedConfig derived, Lake lake, Cluster cluster, Manner manner) {
    this.config = config;
    this.derived = derived;
    this.lake = lake;
    this.cluster = cluster;
    this.manner = manner;
    this.checkpoints =
        Checkpoints.of(config, derived.table(), DerivedTables.checkpointsIn(config, cluster));
  }

  /** The table or its build, if it is there. */
  Optional<Table> table() {
    return lake.findForWriting(DerivedQuery.placeOf(derived, lake));
  }

  /** A derived table that has had no result is not an empty one. */
  Optional<ProjectedScan> source(LakeTableId place) {
    return lake.find(place)
        .filter(table -> table.currentSnapshot() != null || Computation.of(table).isEmpty())
        .map(table -> ProjectedScan.of(place, table));
  }

  /**
   * Throws if a later {@code derive} has written the table. What was there at our start is a
   * predecessor's, whatever its clock said.
   */
  void checkNotTakenOver() {
    long last = table().map(Computation::lastDeriver).orElse(0L);
    predecessor = requireNonNullElse(predecessor, last);
    if (last > startedAt && last != predecessor) {
      throw Committer.takenOver("derive", DerivedQuery.placeOf(derived, lake));
    }
  }

  /** The tables that are {@code unsettled} count as missing. */
  DerivedQuery plan(Set<LakeTableId> unsettled) {
    return new DerivedQuery(
        config,
        derived,
        lake,
        place -> unsettled.contains(place) ? Optional.empty() : source(place),
        cluster.environment(
            DeriveOptions.of(config, derived.table().toString(), cluster.options(), manner)));
  }

  /**
   * Submits a job for a query that has no other.
   *
   * @param mustStartOver why its checkpoint is of no use, if that is known
   * @param request the id of the last resync, if Kafka has one
   * @param unproven why the last job failed, which stands until this one has made a step
   */
  Launched launch(
      DerivedQuery query,
      @Nullable String mustStartOver,
      Optional<String> request,
      DerivedState last,
      @Nullable Problem unproven)
      throws Exception {

    Computation held = table().flatMap(Computation::of).orElse(null);
    Optional<Path> checkpoint = held == null ? Optional.empty() : checkpoints.latest(held);
    String fault =
        mustStartOver == null && checkpoint.isEmpty() ? "it has no checkpoint" : mustStartOver;
    String afresh = held == null ? "it is new" : whyAfresh(query, held, request, fault);
    Computation computation =
        afresh == null
            ? requireNonNull(held)
            : Computation.begin(
                startedAt, query.fingerprint(), request.orElse(held == null ? "" : held.request()));
    ResultTable target = prepare(target(query, computation));
    checkpoints.keepOnly(computation);

    Configuration where = new Configuration();
    where.set(CheckpointingOptions.CHECKPOINTS_DIRECTORY, checkpoints.of(computation).toString());
    long now = System.currentTimeMillis();
    if (afresh == null) {
      where.set(StateRecoveryOptions.SAVEPOINT_PATH, checkpoint.orElseThrow().toString());
    }
    DerivedState state =
        last.running(
                afresh == null ? DerivedState.Phase.LIVE : DerivedState.Phase.COMPUTING,
                afresh,
                query.tables().stream().map(table -> table.place().toString()).toList(),
                afresh == null ? Math.min(now, last.asOf()) : now)
            .troubled(unproven);
    StepOperator.Job job = new StepOperator.Job(startedAt, UUID.randomUUID().toString());
    StreamExecutionEnvironment environment =
        query.writeTo(target, new StepOperator(config, target, job, state));
    environment.configure(where, DeriveLauncher.class.getClassLoader());
    JobClient client = environment.executeAsync(PlanRepairs.of(environment.getStreamGraph()));
    return new Launched(client, job, computation, afresh, state);
  }

  /**
   * A new table comes into the catalog with its first result. Its tasks must agree on its location
   * before that.
   */
  private ResultTable prepare(ResultTable target) {
    TableProvisioner provisioner = new TableProvisioner(lake);
    Optional<Table> unborn =
        table().isPresent()
            ? Optional.empty()
            : provisioner.conceive(target.destination(), target, false);
    if (unborn.isEmpty()) {
      provisioner.prepare(target.destination(), target);
    }
    return unborn.map(table -> target.stagedIn(table.location())).orElse(target);
  }

  /** Null if the table can go on from its checkpoint. */
  private @Nullable String whyAfresh(
      DerivedQuery query,
      Computation held,
      Optional<String> request,
      @Nullable String checkpointFault) {
    if (!held.query().equals(query.fingerprint())) {
      return "its query, or a column that it reads, has changed";
    }
    if (request.filter(id -> !id.equals(held.request())).isPresent()) {
      return "a resync was asked for";
    }
    if (checkpointFault != null) {
      return checkpointFault;
    }
    ResultTable target = target(query, held);
    return TableProvisioner.continues(table().orElseThrow(), target.destination(), target)
        ? null
        : "its table was rolled back";
  }

  void clearAfter(Launched ended) {
    checkpoints.clearAfter(ended.computation, ended.client.getJobID());
  }

  private ResultTable target(DerivedQuery query, Computation computation) {
    return ResultTable.of(config, lake, derived, query.schema(), computation.generation());
  }
}
