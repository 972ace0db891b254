package io.lakehop.iceberg.maintenance;

import com.google.common.io.Closer;
import io.lakehop.iceberg.index.KeyMaker;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.model.process.StallWatch;
import java.io.IOException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.util.DeleteFileSet;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Compacts one table. Only the commit itself blocks the table's owner, so changes keep arriving
 * while the files are rewritten.
 */
final class Compaction {
  private static final Logger LOG = LoggerFactory.getLogger(Compaction.class);
  private static final long TARGET_BYTES = 128 << 20;
  private static final double DELETED_SHARE = 0.1;
  private static final double DELETED_SHARE_WHEN_IDLE = 0.02;

  /** The process counts as idle while it compacts for less than one part in so many of its time. */
  private static final int SPARE_TIME_PARTS = 4;

  private static final Duration LONGEST_BUSY = Duration.ofMinutes(2);
  private static final AtomicLong IDLE_FROM = new AtomicLong();
  private static final int HEAP_SHARE = 12;
  private static final int PAUSE_PER_PLANNING = 20;

  private static final CompactionPermits PERMITS =
      new CompactionPermits(CompactionPermits.AT_ONCE, StallWatch.STALL);

  private final Destination destination;
  private final CommitterAccess access;
  private final Supplier<Optional<Table>> loader;

  private final InstantSource clock;
  private @Nullable ErasurePass erasure;
  private boolean erasesNext;
  private long settledSnapshot;
  private long nextPlanAt;

  Compaction(
      Destination destination,
      CommitterAccess access,
      Supplier<Optional<Table>> loader,
      InstantSource clock) {
    this.destination = destination;
    this.access = access;
    this.loader = loader;

    this.clock = clock;
  }

  static long total(Snapshot snapshot, String key) {
    return PropertyUtil.propertyAsLong(snapshot.summary(), key, 0);
  }

  /**
   * Commits one compaction if any is due, and returns whether there may be more to do.
   *
   * @param seen the table as its owner last saw it, so that an idle table costs no reads
   * @param mayDefer whether to put off work that is not urgent, and to plan large tables less often
   */
  boolean step(Table seen, boolean mayDefer) throws IOException, InterruptedException {
    Snapshot current = seen.currentSnapshot();
    if (current == null) {
      return false;
    }
    long now = clock.millis();
    if (erasure == null) {
      erasure = ErasurePass.due(seen, current, destination.options().upkeep(), now).orElse(null);
    }
    boolean mayBeSlow =
        current.snapshotId() != settledSnapshot
            && !(mayDefer && now < nextPlanAt)
            && (total(current, "total-data-files") >= CompactionPlanner.LEAST_FILES
                || total(current, "total-position-deletes") >= CompactionPlanner.LEAST_DELETED
                || total(current, "total-delete-files") > 2 * total(current, "total-data-files"));
    if (erasure == null && !mayBeSlow) {
      return false;
    }
    // The table's other maintenance must go on, so the wait is short.
    try (CompactionPermits.Permit permit =
        PERMITS.acquire(Duration.ofSeconds(mayDefer ? 2 : 180))) {
      Table table = permit == null ? null : loader.get().orElse(null);
      return table != null
          && table.currentSnapshot() != null
          && step(table, table.currentSnapshot(), mayDefer);
    }
  }

  private boolean step(Table table, Snapshot snapshot, boolean mayDefer) throws IOException {
    long start = clock.millis();
    long target =
        PropertyUtil.propertyAsLong(
            table.properties(), TableProperties.WRITE_TARGET_FILE_SIZE_BYTES, TARGET_BYTES);
    long limit = Math.min(target, Runtime.getRuntime().maxMemory() / HEAP_SHARE);
    KeyMaker keys = destination.isAppendOnly() ? null : KeyMaker.of(table, destination.schema());
    List<FileScanTask> all =
        TableFiles.plan(keys == null ? table.newScan() : keys.withBounds(table.newScan()));
    List<FileScanTask> files = all.stream().filter(file -> mayRewrite(table, file)).toList();
    CompactionPlanner planner =
        new CompactionPlanner(
            table.specs(),
            limit,
            Comparator.<FileScanTask>comparingLong(
                    file -> keys == null ? 0 : keys.lowestRank(file.file()))
                .thenComparingLong(CompactionPlanner::sequence));
    boolean isIdle = !mayDefer || start >= IDLE_FROM.get();
    double share = isIdle ? DELETED_SHARE_WHEN_IDLE : DELETED_SHARE;
    List<List<FileScanTask>> groups = planner.planForReaders(files, share);
    ErasurePass pass = erasure;
    erasesNext = !erasesNext;
    if (pass != null && (erasesNext || groups.isEmpty())) {
      groups = planner.planAll(files.stream().filter(pass::covers).toList());
      if (groups.isEmpty()) {
        return finish(pass);
      }
    }
    List<DeleteFile> dangling = dangling(table, snapshot, all);
    if (groups.isEmpty() && dangling.isEmpty()) {
      long now = clock.millis();
      settledSnapshot = isIdle ? snapshot.snapshotId() : settledSnapshot;
      nextPlanAt = now + (now - start) * PAUSE_PER_PLANNING;
      return false;
    }
    try (Closer sides = Closer.create()) {
      for (List<List<FileScanTask>> more :
          planner.planBeside(groups, files, share, CompactionPermits.AT_ONCE - 1)) {
        sides.register(
            new SideCompaction(() -> compactIfPermitted(table, snapshot, more, limit)).start());
      }
      return compact(table, snapshot, groups, dangling, limit);
    }
  }

  private boolean compactIfPermitted(
      Table table, Snapshot snapshot, List<List<FileScanTask>> groups, long limit)
      throws IOException, InterruptedException {
    try (CompactionPermits.Permit permit = PERMITS.acquire(Duration.ZERO)) {
      return permit != null && compact(table, snapshot, groups, List.of(), limit);
    }
  }

  private boolean compact(
      Table table,
      Snapshot snapshot,
      List<List<FileScanTask>> groups,
      List<DeleteFile> dangling,
      long limit)
      throws IOException {
    long start = clock.millis();
    LOG.info("Compacting {}", destination);
    try (FileRewriter rewriter = new FileRewriter(table, destination, limit)) {
      for (List<FileScanTask> group : groups) {
        rewriter.copy(group);
      }
      long written = clock.millis();
      boolean done =
          access
              .turn(committer -> rewriter.commit(committer, snapshot.snapshotId(), dangling))
              .orElse(false);
      LOG.info(
          "{} {}: {}, in {} ms and {} ms to commit",
          done ? "Compacted" : "Gave up compacting",
          destination,
          rewriter,
          written - start,
          clock.millis() - written);
      access.settle();
      return done;
    } finally {
      long now = clock.millis();

      IDLE_FROM.updateAndGet(
          from ->
              Math.min(
                  Math.max(from, start)
                      + (now - start) * SPARE_TIME_PARTS / CompactionPermits.AT_ONCE,
                  now + LONGEST_BUSY.toMillis()));
    }
  }

  private boolean finish(ErasurePass pass) throws IOException {
    erasure = null;
    return access
        .turn(
            committer -> {
              committer.purgeDeletedEntries(pass.done());
              return true;
            })
        .isPresent();
  }

  /** An append-only table can also hold users' own files, which are never rewritten. */
  private boolean mayRewrite(Table table, FileScanTask file) {
    return file.file().format() == FileFormat.PARQUET
        && file.deletes().stream()
            .allMatch(deletes -> deletes.content() == FileContent.POSITION_DELETES)
        && (!destination.isAppendOnly()
            || (FileNames.madeAt(table, file.file().location()).isPresent()
                && FileNames.isInItsPlace(table, file.file().location())));
  }

  /** Finds delete files that apply to no data file, as another engine's compaction leaves. */
  private static List<DeleteFile> dangling(Table table, Snapshot snapshot, List<FileScanTask> files)
      throws IOException {
    DeleteFileSet used = DeleteFileSet.create();
    files.forEach(file -> used.addAll(file.deletes()));
    List<DeleteFile> dangling = new ArrayList<>();
    if (used.size() < total(snapshot, "total-delete-files")) {
      for (ManifestFile manifest : snapshot.deleteManifests(table.io())) {
        TableFiles.read(
            manifest,
            table.io(),
            table.specs(),
            file -> {
              if (file instanceof DeleteFile deletes
                  && deletes.content() == FileContent.POSITION_DELETES
                  && !used.contains(deletes)) {
                dangling.add(deletes.copy());
              }
            });
      }
    }
    return dangling;
  }
}
