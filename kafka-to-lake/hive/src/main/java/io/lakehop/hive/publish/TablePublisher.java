package io.lakehop.hive.publish;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.lakehop.hive.files.FileColumns;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.files.HiveLayout;
import io.lakehop.hive.publish.HivePublishing.Shown;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.metastore.HiveNames;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.model.config.HiveConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Input;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.state.TableState;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes one Hive table from its ledger, in passes that must not overlap.
 *
 * <p>A pass stages files, stores the next {@link PublishedState}, and only then rolls it forward. A
 * crash before the store leaves only staged files; after it, the next pass repeats the same steps.
 * So each row is published exactly once, and a commit policy runs at least once.
 */
final class TablePublisher {
  private static final Logger LOG = LoggerFactory.getLogger(TablePublisher.class);

  private static final Duration RETRIES = Duration.ofSeconds(15);
  private static final Duration FULL_CHECKS = Duration.ofHours(6);

  private final Lake lake;
  private final HiveWarehouse hive;
  private final Destination destination;
  private final Input input;
  private final Table ledger;
  private final HiveFolder folder;
  private final PublishedStateFile file;
  private final RollForward steps;
  private final HiveFileCleanup cleanup;
  private volatile Shown shown;
  private MetastoreRegistrar.Scope firstScope;
  private @Nullable FileColumns columns;
  private boolean checked;
  private long checkedAt;
  private long dueAt;
  private long failedAt;

  /** The inputs of a pass. An urgent pass publishes now, whatever the commit interval. */
  record PassRequest(
      boolean isUrgent,
      BiFunction<Table, List<Long>, PartitionWatermark.Reading> watermark,
      Runnable beforePublishing) {}

  TablePublisher(Lake lake, Destination destination, Input input) {
    this.lake = lake;
    this.hive = HiveWarehouse.of(lake);
    this.destination = destination;
    this.input = input;
    this.ledger = lake.load(destination.place());
    this.folder = hive.folder(destination.place());
    this.file = new PublishedStateFile(ledger, folder);
    this.steps = new RollForward(hive, destination, file::checkIsLatest);
    this.cleanup = new HiveFileCleanup(ledger, folder, hive.config().keepReplaced());
    this.firstScope =
        destination.isAppendOnly()
            ? MetastoreRegistrar.Scope.REGISTERED
            : MetastoreRegistrar.Scope.ALL;
    this.shown = new Shown(StoredOffsets.first(ledger), 0, 0, null);
    guarded(
        () -> {
          file.refresh();
          restoreShownOffsets();
          show(null);
        });
  }

  /** Lag counts from the published offsets, even while the files await a schema change. */
  private void restoreShownOffsets() {
    List<Long> published = file.state().offsets();
    if (Offsets.between(StoredOffsets.read(ledger, input).orElse(shown.offsets()), published)
        == 0) {
      shown = new Shown(Offsets.furthest(shown.offsets(), published), 0, 0, null);
    }
  }

  /** Has the first pass register the partitions that users have dropped. */
  void restoreDropped() {
    firstScope = MetastoreRegistrar.Scope.ALL;
  }

  Shown shown() {
    return shown;
  }

  /** Runs a pass. A failure of this table alone becomes its problem until a pass succeeds. */
  void pass(PassRequest request) {
    long retryAt =
        failedAt + Math.min(RETRIES.toMillis(), hive.config().commitInterval().toMillis());
    if (shown.problem() == null
        || request.isUrgent()
        || System.currentTimeMillis() >= Math.max(dueAt, retryAt)) {
      guarded(
          () -> {
            while (!tryPass(request)) {
              LOG.info("Another publisher of {} was first", destination.place());
            }
          });
    }
  }

  private interface Step {
    void run() throws IOException;
  }

  private void guarded(Step work) {
    try {
      work.run();
    } catch (IOException | RuntimeException e) {
      shown =
          shown.with(LakeFailures.problemOf(lake, destination.schema().table(), input.mode(), e));
      failedAt = System.currentTimeMillis();
      dueAt = 0;
    }
  }

  private void waitAnInterval() {
    dueAt = System.currentTimeMillis() + hive.config().commitInterval().toMillis();
  }

  private boolean tryPass(PassRequest request) throws IOException {
    try {
      // A paused publisher's late call can slip past fencing, so a full check runs periodically.
      checked &= !file.refresh() && System.currentTimeMillis() - checkedAt < FULL_CHECKS.toMillis();
      Ownership.checkStillOurs(destination, ledger.properties());
      Optional<List<Long>> offsets = StoredOffsets.read(ledger, input);
      if (offsets.isPresent() && StoredOffsets.isLaidOutFor(ledger, input)) {
        pass(request, offsets.get());
      }
      return true;
    } catch (PublishedStateFile.Overtaken e) {
      return false;
    }
  }

  private void pass(PassRequest request, List<Long> offsets) throws IOException {
    Snapshot snapshot = ledger.currentSnapshot();
    String build = ledger.properties().get(LakeProperties.BUILD);
    HiveLayout layout = HiveLayout.of(ledger.schema(), destination.options().hive());
    PartitionCommit commit = PartitionCommit.of(layout, destination.options().hive());
    PartitionWatermark.Reading watermark = request.watermark().apply(ledger, offsets);
    checkSize(destination, layout, StoredOffsets.liveRows(ledger), hive.config());
    PublishedState before = file.state();
    boolean due =
        request.isUrgent()
            || System.currentTimeMillis() >= dueAt
            || before.schemaVersion() != input.schemaVersion();
    boolean rebuilt = !before.isOf(ledger);
    Problem problem = shown.problem();
    if (rebuilt) {
      steps.moveFiles(before);
      if (!destination.isAppendOnly() && !isLoaded(watermark, before)) {
        show(null);
        return;
      }
    } else if (hasRefusedValues(before)) {
      steps.moveFiles(before);
      due = true;
    } else if (!checked
        || !before.isPublished()
        || (due && (!before.isAnnounced() || problem != null))) {
      problem = rollForward(commit);
    }
    // Rolling forward refreshes the ledger, which may have been emptied or altered since.
    if (!Objects.equals(build, ledger.properties().get(LakeProperties.BUILD))
        || !StoredOffsets.isLaidOutFor(ledger, input)) {
      throw new PublishedStateFile.Overtaken();
    }
    boolean completing =
        !rebuilt
            && file.state().partitions().stream()
                .anyMatch(
                    each ->
                        !each.complete()
                            && commit.isDue(each.values(), each.createdAt(), watermark));
    if ((rebuilt || due || completing)
        && storeNextState(snapshot, offsets, commit, watermark, request)) {
      problem = rollForward(commit);
    }
    checkedAt = checked ? checkedAt : System.currentTimeMillis();
    checked = true;
    cleanup.trim(file);
    show(problem);
  }

  /**
   * Whether a mirror's new build may be published. Until it has all its rows, readers keep the last
   * build or the adopted table. A blocked table that readers don't have yet is shown as it is.
   */
  private boolean isLoaded(PartitionWatermark.Reading watermark, PublishedState before) {
    return watermark.loaded()
        || (watermark.phase() == TableState.Phase.BLOCKED
            && before.build().isEmpty()
            && hive.metastore()
                .table(destination.place().database(), destination.place().name())
                .isEmpty());
  }

  /** Throws for a mirror that would take too long to rewrite whole at each commit. */
  static void checkSize(Destination destination, HiveLayout layout, long rows, HiveConfig hive) {
    if (!destination.isAppendOnly()
        && layout.levels().isEmpty()
        && rows > hive.maxUnpartitionedRows()) {
      throw new TableProblem(
          ProblemCode.BAD_SETTINGS,
          "It has more than %,d rows and no partitions, so any change would rewrite all of it. Give it a hive.partition-by, such as {dt: day(COLUMN)} or {part: truncate(1000000, %s)}; or keep it out of Hive with `targets`; or raise lake.hive.max-unpartitioned-rows."
              .formatted(hive.maxUnpartitionedRows(), destination.schema().key().get(0)));
    }
  }

  /** Plans and stores the next state. Returns false if nothing has changed. */
  private boolean storeNextState(
      @Nullable Snapshot snapshot,
      List<Long> offsets,
      PartitionCommit commit,
      PartitionWatermark.Reading watermark,
      PassRequest request)
      throws IOException {
    PublishedState before = file.state();
    boolean rebuilt = !before.isOf(ledger);
    boolean hasChanges =
        rebuilt
            || before.schemaVersion() != input.schemaVersion()
            || !offsets.equals(before.offsets())
            || hasNewRows(snapshot, before);
    HiveLayout layout = commit.layout();
    PendingPartitions pending =
        hasChanges || !checked || !before.isPublished()
            ? PendingPartitions.of(hive, destination, ledger, snapshot, before, layout)
            : null;
    boolean isRefused = !rebuilt && hasRefusedValues(before);
    boolean reorders =
        pending != null && !rebuilt && (isRefused || !before.fits(pending.columns(), layout));

    if (hasChanges) {
      request.beforePublishing().run();
    }
    StagedFiles staging =
        new StagedFiles(
            folder,
            ledger,
            layout,
            pending != null
                ? pending.columns()
                : requireNonNullElseGet(columns, () -> FileColumns.of(layout)));
    PublishedState next;
    try {
      PartitionPlanner planner =
          new PartitionPlanner(
              cleanup.expire(before, System.currentTimeMillis()),
              folder,
              staging,
              commit,
              watermark);
      if (rebuilt) {
        planner.clear();
      }
      if (isRefused) {
        planner.standIn(values -> PendingPartitions.shown(hive, destination.place(), values));
      }
      if (pending != null && destination.isAppendOnly()) {
        planner.append(pending.files(), reorders);
      } else if (pending != null) {
        Predicate<List<String>> changed =
            ChangedPartitions.between(ledger, before.snapshotId(), snapshot);
        planner.mirror(
            pending.files(),
            changed.or(values -> values.stream().anyMatch(HiveNames::isStandIn)),
            !checked,
            reorders);
      }
      planner.completePartitions(destination.isAppendOnly());
      next =
          (pending != null && (hasChanges || reorders)
                  ? following(before, snapshot, offsets, pending)
                  : before)
              .with(planner.partitions(), planner.replaced());
      columns = pending == null ? columns : pending.columns();
    } catch (IOException | RuntimeException e) {
      staging.discard();
      throw e;
    }
    if (next.equals(before)) {
      return false;
    }
    file.write(next);
    if (hasChanges && snapshot != null) {
      waitAnInterval();
    }
    return true;
  }

  /**
   * Whether the state has partition values that the metastore refuses, so that it can't be rolled
   * forward. A run that could not probe the metastore's charset stores such a state.
   */
  private boolean hasRefusedValues(PublishedState state) {
    return !state.isPublished()
        && state.partitions().stream()
            .anyMatch(
                each ->
                    !PendingPartitions.shown(hive, destination.place(), each.values())
                        .equals(each.values()));
  }

  private boolean hasNewRows(@Nullable Snapshot snapshot, PublishedState before) {
    if (snapshot == null || snapshot.snapshotId() == before.snapshotId()) {
      return false;
    }
    return !destination.isAppendOnly() || StoredOffsets.liveRows(ledger) > 0;
  }

  private PublishedState following(
      PublishedState before,
      @Nullable Snapshot snapshot,
      List<Long> offsets,
      PendingPartitions pending) {
    return new PublishedState(
        PublishedState.FORMAT,
        requireNonNull(ledger.properties().get(LakeProperties.BUILD)),
        input.schemaVersion(),
        snapshot == null ? PublishedState.NO_SNAPSHOT : snapshot.snapshotId(),
        snapshot == null ? before.sequence() : snapshot.sequenceNumber(),
        offsets,
        pending.keptColumns(),
        List.of(),
        List.of(),
        pending.columns().names());
  }

  /** Takes the stored state's remaining steps. Returns the problem of a policy that failed. */
  private @Nullable Problem rollForward(PartitionCommit commit) throws IOException {
    RollForward.Result done =
        steps.run(file.state(), commit, checked ? MetastoreRegistrar.Scope.CHANGED : firstScope);
    if (!done.state().equals(file.state())) {
      file.write(done.state());
    }
    HiveComments.copy(ledger, hive.metastore(), destination, file::checkIsLatest);
    if (destination.isAppendOnly()) {
      cleanup.release(done.state());
    }
    if (done.problem() != null) {
      waitAnInterval();
    }
    return done.problem();
  }

  private void show(@Nullable Problem problem) {
    PublishedState state = file.state();
    boolean isNew = state.isOf(ledger) && state.isPublished();
    shown =
        new Shown(
            isNew ? state.offsets() : shown.offsets(),
            isNew ? state.schemaVersion() : shown.version(),
            state.rows(),
            problem);
  }
}
