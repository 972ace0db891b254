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
import io.lakehop.sql.changelog.SourceGroup;
import io.lakehop.sql.check.PlanRepairs;
import io.lakehop.sql.derive.DerivedTables.RunMode;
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

/** Submits a derived table's jobs: from the last checkpoint if possible, or else from scratch. */
final class DeriveLauncher {
  private final Config config;
  private final DerivedConfig derived;
  private final Lake lake;
  private final Cluster cluster;
  private final RunMode runMode;
  private final Checkpoints checkpoints;
  private final long startedAt = System.currentTimeMillis();
  private @Nullable Long predecessor;

  /**
   * A job that was submitted.
   *
   * @param afresh why it computes from scratch, as a clause; null if it restores a checkpoint
   * @param state what it reports until its first step
   */
  record Launched(
      JobClient client,
      ResultCommitOperator.Job job,
      Computation computation,
      @Nullable String afresh,
      DerivedState state) {}

  DeriveLauncher(
      Config config, DerivedConfig derived, Lake lake, Cluster cluster, RunMode runMode) {
    this.config = config;
    this.derived = derived;
    this.lake = lake;
    this.cluster = cluster;
    this.runMode = runMode;
    this.checkpoints =
        Checkpoints.of(config, derived.table(), DerivedTables.checkpointsIn(config, cluster));
  }

  /** The derived table, or its rebuild, if it exists. */
  Optional<Table> table() {
    return lake.findForWriting(DerivedQuery.placeOf(derived, lake));
  }

  /** A source of the query. A derived table with no result yet counts as missing, not as empty. */
  Optional<ProjectedScan> source(LakeTableId place) {
    return lake.find(place)
        .filter(table -> table.currentSnapshot() != null || Computation.of(table).isEmpty())
        .map(table -> ProjectedScan.of(place, table));
  }

  /**
   * Fencing: throws if a later {@code derive} process has written the table. The writer found at
   * the first call counts as a predecessor, whatever its clock said.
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
            DeriveOptions.of(config, derived.table().toString(), cluster.options(), runMode)),
        runMode == RunMode.CATCH_UP ? SourceGroup.Purpose.CATCH_UP : SourceGroup.Purpose.DERIVE);
  }

  /**
   * Submits a job. The table's previous job must have ended.
   *
   * @param recomputeReason why the checkpoint is useless, if that is known
   * @param request the id of the last resync request, if Kafka has one
   * @param lastProblem why the previous job failed, shown until this one has made a step
   */
  Launched launch(
      DerivedQuery query,
      @Nullable String recomputeReason,
      Optional<String> request,
      DerivedState last,
      @Nullable Problem lastProblem)
      throws Exception {

    Computation held = table().flatMap(Computation::of).orElse(null);
    Optional<Path> checkpoint = held == null ? Optional.empty() : checkpoints.latest(held);
    String fault =
        recomputeReason == null && checkpoint.isEmpty() ? "it has no checkpoint" : recomputeReason;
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
            .troubled(lastProblem);
    ResultCommitOperator.Job job =
        new ResultCommitOperator.Job(startedAt, UUID.randomUUID().toString());
    StreamExecutionEnvironment environment =
        query.writeTo(target, new ResultCommitOperator(config, target, job, state));
    environment.configure(where, DeriveLauncher.class.getClassLoader());
    JobClient client =
        environment.executeAsync(
            GroupedAggregate.putInto(PlanRepairs.of(environment.getStreamGraph()), config));
    return new Launched(client, job, computation, afresh, state);
  }

  /** A new table enters the catalog only with its first result, so its location is fixed here. */
  private ResultTable prepare(ResultTable target) {
    TableProvisioner provisioner = new TableProvisioner(lake);
    Optional<Table> staged =
        table().isPresent()
            ? Optional.empty()
            : provisioner.stage(target.destination(), target, false);
    if (staged.isEmpty()) {
      provisioner.prepare(target.destination(), target);
    }
    return staged.map(table -> target.stagedIn(table.location())).orElse(target);
  }

  /** Why the table must be computed from scratch, or null if its checkpoint can be restored. */
  private @Nullable String whyAfresh(
      DerivedQuery query,
      Computation held,
      Optional<String> request,
      @Nullable String checkpointFault) {
    if (!held.fingerprint().equals(query.fingerprint())) {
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
