package io.lakehop.lake.publish;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElseGet;

import io.lakehop.contract.config.HiveConfig;
import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.TableState;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.Ownership;
import io.lakehop.lake.catalog.Provisioner;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.hive.FileColumns;
import io.lakehop.lake.hive.HiveFolder;
import io.lakehop.lake.hive.HiveLayout;
import io.lakehop.lake.hive.HiveNames;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import org.apache.flink.util.function.ThrowingRunnable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings one Hive table up to its ledger, a pass at a time. Its passes must not overlap.
 *
 * <p>A pass stages files, stores the state that they make, and only then rolls it forward. A crash
 * before the store leaves only staged files, and after it the next pass goes on with the same
 * steps. So a row is shown once, and a policy runs at least once.
 */
final class Publisher {
  private static final Logger LOG = LoggerFactory.getLogger(Publisher.class);

  private static final Duration RETRIES = Duration.ofSeconds(15);
  private static final Duration FULL_CHECKS = Duration.ofHours(6);

  private final Lake lake;
  private final Destination destination;
  private final Feed feed;
  private final Table ledger;
  private final HiveFolder folder;
  private final PublishedFile file;
  private final RollForward steps;
  private final Leavings leavings;
  private volatile HiveTables.Shown shown;
  private Registrar.Scope firstScope;
  private @Nullable FileColumns columns;
  private boolean checked;
  private long checkedAt;
  private long dueAt;
  private long failedAt;

  /**
   * What a pass asks of its surroundings.
   *
   * @param isUrgent whether to publish now, whatever the interval
   * @param clock reads the clock for a ledger and its offsets
   */
  record Occasion(
      boolean isUrgent,
      BiFunction<Table, List<Long>, SourceClock.Reading> clock,
      Runnable beforePublishing) {}

  Publisher(Lake lake, Destination destination, Feed feed) {
    this.lake = lake;
    this.destination = destination;
    this.feed = feed;
    this.ledger = lake.load(destination.place());
    this.folder = lake.folder(destination.place());
    this.file = new PublishedFile(ledger, folder);
    this.steps = new RollForward(lake, destination, file::checkIsLatest);
    this.leavings = new Leavings(ledger, folder, lake.hive().keepReplaced());
    this.firstScope = destination.isAppendOnly() ? Registrar.Scope.REGISTERED : Registrar.Scope.ALL;
    this.shown = new HiveTables.Shown(StoredOffsets.first(ledger), 0, 0, null);
    guarded(
        () -> {
          file.refresh();
          keepPlace();
          show(null);
        });
  }

  /**
   * Files that are to be written again for new columns still hold the rows up to their offsets,
   * which is what a lag counts from.
   */
  private void keepPlace() {
    List<Long> published = file.state().offsets();
    if (Offsets.between(StoredOffsets.read(ledger, feed).orElse(shown.offsets()), published) == 0) {
      shown = new HiveTables.Shown(Offsets.furthest(shown.offsets(), published), 0, 0, null);
    }
  }

  /** Has the first pass register the partitions that users have dropped. */
  void restoreDropped() {
    firstScope = Registrar.Scope.ALL;
  }

  HiveTables.Shown shown() {
    return shown;
  }

  /** A failure of this table alone becomes its problem, until a later pass succeeds. */
  void pass(Occasion occasion) {
    if (shown.problem() == null
        || occasion.isUrgent()
        || System.currentTimeMillis()
            >= Math.max(
                dueAt,
                failedAt + Math.min(RETRIES.toMillis(), lake.hive().commitInterval().toMillis()))) {
      guarded(
          () -> {
            while (!tryPass(occasion)) {
              LOG.info("Another publisher of {} was first", destination.place());
            }
          });
    }
  }

  private void guarded(ThrowingRunnable<IOException> work) {
    try {
      work.run();
    } catch (IOException | RuntimeException e) {
      shown =
          new HiveTables.Shown(
              shown.offsets(),
              shown.version(),
              shown.rows(),
              LakeFailures.problemOf(lake, destination.schema().table(), feed.mode(), e));
      failedAt = System.currentTimeMillis();
      dueAt = 0;
    }
  }

  private void rest() {
    dueAt = System.currentTimeMillis() + lake.hive().commitInterval().toMillis();
  }

  private boolean tryPass(Occasion occasion) throws IOException {
    try {
      // A late call of a frozen publisher can slip past its fence, so all is looked at now and
      // then.
      checked &= !file.refresh() && System.currentTimeMillis() - checkedAt < FULL_CHECKS.toMillis();
      Ownership.checkStillOurs(destination, ledger.properties());
      Optional<List<Long>> offsets = StoredOffsets.read(ledger, feed);
      if (offsets.isPresent() && StoredOffsets.isLaidOutFor(ledger, feed)) {
        pass(occasion, offsets.get());
      }
      return true;
    } catch (PublishedFile.Overtaken e) {
      return false;
    }
  }

  private void pass(Occasion occasion, List<Long> offsets) throws IOException {
    Snapshot snapshot = ledger.currentSnapshot();
    String build = ledger.properties().get(Provisioner.BUILD);
    HiveLayout layout = HiveLayout.of(ledger.schema(), destination.options().hive());
    PartitionCommit commit = PartitionCommit.of(layout, destination.options().hive());
    SourceClock.Reading clock = occasion.clock().apply(ledger, offsets);
    checkSize(destination, layout, StoredOffsets.liveRows(ledger), lake.hive());
    Published before = file.state();
    boolean due =
        occasion.isUrgent()
            || System.currentTimeMillis() >= dueAt
            || before.schemaVersion() != feed.schemaVersion();
    boolean rebuilt = !before.isOf(ledger);
    Problem problem = shown.problem();
    if (rebuilt) {
      steps.moveFiles(before);
      if (!destination.isAppendOnly() && !isLoaded(clock, before)) {
        show(null);
        return;
      }
    } else if (hasRefusedValues(before)) {
      steps.moveFiles(before);
      due = true;
    } else if (!checked
        || !before.isShown()
        || (due && (!before.isAnnounced() || problem != null))) {
      problem = rollForward(commit);
    }
    // Rolling forward refreshes the ledger, which may have been emptied or altered since.
    if (!Objects.equals(build, ledger.properties().get(Provisioner.BUILD))
        || !StoredOffsets.isLaidOutFor(ledger, feed)) {
      throw new PublishedFile.Overtaken();
    }
    boolean completing =
        !rebuilt
            && file.state().partitions().stream()
                .anyMatch(
                    each ->
                        !each.complete() && commit.isDue(each.values(), each.createdAt(), clock));
    if ((rebuilt || due || completing) && revise(snapshot, offsets, commit, clock, occasion)) {
      problem = rollForward(commit);
    }
    checkedAt = checked ? checkedAt : System.currentTimeMillis();
    checked = true;
    leavings.trim(file);
    show(problem);
  }

  /**
   * Readers keep a mirror's last build or the adopted table, or have none, until the next has all
   * its rows.
   */
  private boolean isLoaded(SourceClock.Reading clock, Published before) {
    return clock.loaded()
        || (clock.phase() == TableState.Phase.BLOCKED
            && before.build().isEmpty()
            && lake.metastore()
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

  /** Stores the next state, and says whether there is one. */
  private boolean revise(
      @Nullable Snapshot snapshot,
      List<Long> offsets,
      PartitionCommit commit,
      SourceClock.Reading clock,
      Occasion occasion)
      throws IOException {
    Published before = file.state();
    boolean rebuilt = !before.isOf(ledger);
    boolean news =
        rebuilt
            || before.schemaVersion() != feed.schemaVersion()
            || !offsets.equals(before.offsets())
            || hasNewRows(snapshot, before);
    HiveLayout layout = commit.layout();
    Pending pending =
        news || !checked || !before.isShown()
            ? Pending.of(lake, destination, ledger, snapshot, before, layout)
            : null;
    boolean isRefused = !rebuilt && hasRefusedValues(before);
    boolean reorders =
        pending != null && !rebuilt && (isRefused || !before.fits(pending.columns(), layout));

    if (news) {
      occasion.beforePublishing().run();
    }
    Staging staging =
        new Staging(
            folder,
            ledger,
            layout,
            pending != null
                ? pending.columns()
                : requireNonNullElseGet(columns, () -> FileColumns.of(layout)));
    Published next;
    try {
      Revision revision = new Revision(leavings.expire(before), folder, staging, commit, clock);
      if (rebuilt) {
        revision.clear();
      }
      if (isRefused) {
        revision.standIn(values -> Pending.shown(lake, destination.place(), values));
      }
      if (pending != null && destination.isAppendOnly()) {
        revision.append(pending.files(), reorders);
      } else if (pending != null) {
        Predicate<List<String>> changed =
            ChangedPartitions.between(ledger, before.snapshotId(), snapshot);
        revision.mirror(
            pending.files(),
            changed.or(values -> values.stream().anyMatch(HiveNames::isStandIn)),
            !checked,
            reorders);
      }
      revision.tend(destination.isAppendOnly());
      next =
          (pending != null && (news || reorders)
                  ? following(before, snapshot, offsets, pending)
                  : before)
              .with(revision.partitions(), revision.replaced());
      columns = pending == null ? columns : pending.columns();
    } catch (IOException | RuntimeException e) {
      staging.discard();
      throw e;
    }
    if (next.equals(before)) {
      return false;
    }
    file.write(next);
    if (news && snapshot != null) {
      rest();
    }
    return true;
  }

  /**
   * Such a state can't be rolled forward. It is stored by a run that could not tell what the
   * metastore keeps.
   */
  private boolean hasRefusedValues(Published state) {
    return !state.isShown()
        && state.partitions().stream()
            .anyMatch(
                each ->
                    !Pending.shown(lake, destination.place(), each.values()).equals(each.values()));
  }

  private boolean hasNewRows(@Nullable Snapshot snapshot, Published before) {
    if (snapshot == null || snapshot.snapshotId() == before.snapshotId()) {
      return false;
    }
    return !destination.isAppendOnly() || StoredOffsets.liveRows(ledger) > 0;
  }

  private Published following(
      Published before, @Nullable Snapshot snapshot, List<Long> offsets, Pending pending) {
    return new Published(
        Published.FORMAT,
        requireNonNull(ledger.properties().get(Provisioner.BUILD)),
        feed.schemaVersion(),
        snapshot == null ? Published.NO_SNAPSHOT : snapshot.snapshotId(),
        snapshot == null ? before.sequence() : snapshot.sequenceNumber(),
        offsets,
        pending.keptColumns(),
        List.of(),
        List.of(),
        pending.columns().names());
  }

  /** Does what the stored state has left to do. It gives the problem of a policy that failed. */
  private @Nullable Problem rollForward(PartitionCommit commit) throws IOException {
    RollForward.Result done =
        steps.run(file.state(), commit, checked ? Registrar.Scope.CHANGED : firstScope);
    if (!done.state().equals(file.state())) {
      file.write(done.state());
    }
    if (destination.isAppendOnly()) {
      leavings.release(done.state());
    }
    if (done.problem() != null) {
      rest();
    }
    return done.problem();
  }

  private void show(@Nullable Problem problem) {
    Published state = file.state();
    boolean isNew = state.isOf(ledger) && state.isShown();
    shown =
        new HiveTables.Shown(
            isNew ? state.offsets() : shown.offsets(),
            isNew ? state.schemaVersion() : shown.version(),
            state.rows(),
            problem);
  }
}
