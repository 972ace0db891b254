package io.lakehop.iceberg.maintenance;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.catalog.LakeFailures;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.MetadataRetention;
import io.lakehop.iceberg.table.Ownership;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.model.config.UpkeepOptions;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.position.Input;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Maintains one Iceberg table or ledger in rounds, on a thread that no commit waits for. A round
 * expires snapshots, now and then removes orphan files, and compacts once, with more compactions
 * beside it if there are cores for them.
 *
 * <p>A failure stops no rows. If it repeats, it becomes the table's problem until a round succeeds.
 */
public final class TableMaintenance {
  private static final Logger LOG = LoggerFactory.getLogger(TableMaintenance.class);
  private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
  private static final Duration ORPHAN_AGE = Duration.ofDays(1);
  private static final int COMMITS_PER_ROUND = 3;
  private static final int ROUNDS_PER_ERASURE = 32;
  private static final int EXPIRIES_PER_ERASURE = 10;
  private static final int SCANS_PER_ORPHAN_AGE = 4;
  private static final int TRIMS_PER_LIFE = 12;
  private static final int FAILURES_TO_REPORT = 3;
  private static final int MOST_DOUBLINGS = 6;

  private final Lake lake;
  private final Destination destination;
  private final Input input;
  private final CommitterAccess access;
  private final InstantSource clock;
  private final LongSupplier expiryTime;
  private final LongSupplier heldSince;
  private final UpkeepOptions options;
  private final Compaction compaction;
  private final Object scheduling = new Object();
  private final ExpiredFiles expiredFiles = new ExpiredFiles();
  private long expiredAt;
  private long trimmedAt;
  private long trimmedSnapshot;
  private long orphansRemovedAt;
  private int failures;
  private volatile boolean stopped;
  private volatile @Nullable Problem problem;
  private volatile @Nullable Call<Boolean> next;

  private interface Task {
    boolean run() throws IOException, InterruptedException;
  }

  /**
   * The committer must have just loaded the table.
   *
   * @param expiryTime the time that snapshot expiry takes as now, which a Hive publisher holds back
   * @param heldSince supplies {@link SnapshotsInUse#since} for this table
   */
  public TableMaintenance(
      Lake lake,
      Committer committer,
      CommitterAccess access,
      InstantSource clock,
      LongSupplier expiryTime,
      LongSupplier heldSince) {
    this.heldSince = heldSince;
    this.lake = lake;
    this.destination = committer.destination();
    this.input = committer.input();
    this.access = access;
    this.clock = clock;
    this.expiryTime = expiryTime;
    this.options = destination.options().upkeep();
    this.compaction = new Compaction(destination, access, this::load, clock);
    Snapshot last = committer.table().currentSnapshot();
    this.orphansRemovedAt = last == null ? clock.millis() : last.timestampMillis();
    this.trimmedAt = orphansRemovedAt;
  }

  /** Runs rounds until {@link #stop}. {@code pace} is the time between commits. */
  public void start(CallPool thread, Duration pace) {
    schedule(
        thread,
        Collections.min(
            List.of(
                LONGEST_PAUSE,
                pace.multipliedBy(COMMITS_PER_ROUND),
                options.erasure().dividedBy(ROUNDS_PER_ERASURE))),
        false);
  }

  /** A table with more to do goes to the back of the queue, so that the others get their turns. */
  private void schedule(CallPool thread, Duration pause, boolean hasMore) {
    synchronized (scheduling) {
      if (!stopped) {
        next =
            thread.submit(
                () -> {
                  schedule(thread, pause, runRound(false));
                  return true;
                },
                hasMore && failures == 0
                    ? Duration.ZERO
                    : pause.multipliedBy(1L << Math.min(failures, MOST_DOUBLINGS)));
      }
    }
  }

  /** The round that is under way, or due. */
  public Optional<Call<?>> round() {
    return Optional.ofNullable(next);
  }

  /** Does all maintenance that is due, at the end of a bounded run. */
  public boolean finish() {
    boolean isDone = false;
    while (!isDone) {
      isDone = !runRound(true) && (failures == 0 || failures >= FAILURES_TO_REPORT || stopped);
    }
    stop();
    return true;
  }

  public void stop() {
    stopped = true;
  }

  public @Nullable Problem problem() {
    return problem;
  }

  /** Returns whether there may be more to do at once. */
  synchronized boolean runRound(boolean isLast) {
    List<Throwable> failed = new ArrayList<>();
    boolean more = !stopped && attempt(() -> runTasks(isLast, failed), failed);
    failures = failed.isEmpty() ? 0 : failures + 1;
    problem = failures < FAILURES_TO_REPORT ? null : problemOf(failed.get(0));
    return more;
  }

  private Problem problemOf(Throwable failure) {
    boolean isDamage =
        input.mode().isKeyed()
            && failure instanceof Exception exception
            && LakeFailures.isDamage(exception);
    return new Problem(
        isDamage ? ProblemCode.DAMAGED_MIRROR : ProblemCode.UPKEEP_FAILED,
        "Its upkeep keeps failing: %s. New rows still come, but files pile up and deleted values stay. Mend that; it is tried again.%s"
            .formatted(
                LakeFailures.cause(failure),
                isDamage
                    ? " If a file is lost or damaged, run "
                        + destination.schema().table().command("resync", "--rebuild")
                        + "."
                    : ""));
  }

  /** Even with maintenance off, the turn lets the owner notice outside changes to an idle table. */
  private boolean runTasks(boolean isLast, List<Throwable> failed)
      throws IOException, InterruptedException {
    Table seen = access.turn(committer -> Rebuild.frozen(committer.table())).orElse(null);
    if (seen == null || !options.isOn()) {
      return false;
    }
    if (PropertyUtil.propertyAsBoolean(seen.properties(), TableProperties.GC_ENABLED, true)) {
      attempt(() -> expire(seen, isLast), failed);
      attempt(() -> deleteExpired(seen), failed);
      attempt(this::removeOrphans, failed);
    }
    return !destination.hasStagedFiles() && compaction.step(seen, !isLast);
  }

  private boolean attempt(Task task, List<Throwable> failed) {
    try {
      return task.run();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      stop();
    } catch (IOException | RuntimeException | Error e) {
      if (!stopped) {
        LOG.warn("The upkeep of {} failed", destination, e);
        failed.add(e);
      }
    }
    return false;
  }

  /** Loads a separate table object, so that slow maintenance holds up no commit. */
  private Optional<Table> load() {
    return Optional.of(lake.load(destination.place()))
        .filter(
            table ->
                Ownership.isOurs(destination, table.properties())
                    && StoredOffsets.isLaidOutFor(table, input)
                    && !Rebuild.isUnderWay(table));
  }

  private boolean expire(Table seen, boolean isLast) {
    long now = expiryTime.getAsLong();
    long pause =
        Math.min(LONGEST_PAUSE.toMillis(), options.erasure().toMillis() / EXPIRIES_PER_ERASURE);
    if ((isLast || now - expiredAt >= pause) && new SnapshotExpiry(seen, options, now).isDue()) {
      Table table = load().orElse(null);
      if (table != null) {
        new SnapshotExpiry(Rebuild.shown(table), options, now, heldSince.getAsLong())
            .run(expiredFiles, !destination.place().isHive());
      }
      expiredAt = now;
    }
    return false;
  }

  /**
   * Deletes expired files that are due. Old metadata files are trimmed here only if the table has
   * had commits; for an idle table, {@link #removeOrphans} trims them.
   */
  private boolean deleteExpired(Table seen) throws IOException {
    long now = clock.millis();
    Duration life = new SnapshotExpiry(seen, options, now).metadataLife();
    long period = Math.max(1, life.toMillis() / TRIMS_PER_LIFE);
    long snapshot = seen.currentSnapshot() == null ? 0 : seen.currentSnapshot().snapshotId();
    boolean trims =
        MetadataRetention.isDeletedByAge(seen)
            && snapshot != trimmedSnapshot
            && now / period != trimmedAt / period;
    Table table = trims || expiredFiles.isDue(now) ? load().map(Rebuild::shown).orElse(null) : null;
    if (table != null) {
      expiredFiles.deleteDue(table, now);
      if (trims) {
        MetadataVersions.trim(table, now - life.toMillis());
        trimmedAt = now;
        trimmedSnapshot = snapshot;
      }
    }
    return false;
  }

  /**
   * Runs once in each fixed period, but not in the period of the table's last commit before this
   * start, so that frequent restarts don't each list all files.
   */
  private boolean removeOrphans() throws IOException {
    long now = clock.millis();
    long age = Math.min(ORPHAN_AGE.toMillis(), options.longestHistory().toMillis());
    long period = age / SCANS_PER_ORPHAN_AGE;
    Table table = now / period == orphansRemovedAt / period ? null : load().orElse(null);
    if (table != null) {
      Table shown = Rebuild.shown(table);
      new OrphanFiles(shown, now - age).remove(access, expiredFiles.names(shown));
      MetadataVersions.trim(
          shown, now - new SnapshotExpiry(shown, options, now).metadataLife().toMillis());
      orphansRemovedAt = now;
    }
    return false;
  }
}
