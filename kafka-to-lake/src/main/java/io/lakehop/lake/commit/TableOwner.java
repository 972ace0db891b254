package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.Problem;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.Store;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.HiddenColumns;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.NextBuild;
import io.lakehop.lake.catalog.Ownership;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.consume.Sample;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.publish.EventTimes;
import io.lakehop.lake.publish.HiveTables;
import io.lakehop.lake.upkeep.Keeper;
import io.lakehop.lake.write.Written;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CleanableFailure;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * The one place that commits to a table, and to that of its dead letters, for one attempt.
 *
 * <p>A commit succeeds only if its batches start at the offsets which the table holds. So no record
 * is applied twice or left out, whoever else commits. After someone's compaction it works the
 * deletes out again. After a rollback or a rival writer the offsets differ, so it halts, and the
 * next attempt starts from what the table holds. Dead letters are committed first, and do no harm
 * if they come again.
 *
 * <p>Its synchronized methods may wait for a server. The others never do.
 */
final class TableOwner implements Closeable {
  private static final int MOST_ATTEMPTS = 5;
  private static final Duration TOMBSTONE_CHECKS = Duration.ofMinutes(1);

  private final Lake lake;
  private final Target target;
  private final Duration pace;
  private final List<Keeper> keepers = new ArrayList<>();
  private final Committer rows;
  private final @Nullable Committer deadLetters;
  private final @Nullable HiveTables hive;
  private final List<Written.Batch> pending = new ArrayList<>();
  private final AtomicLong newRecords = new AtomicLong();
  private volatile @Nullable Problem problem;
  private volatile LakeState standing;
  private volatile boolean awaitsLoad;
  private volatile boolean isProven;
  private volatile boolean over;
  private volatile @Nullable RuntimeException alarm;
  private volatile long tombstonesCheckedAt = System.currentTimeMillis();
  private List<Long> offsets;
  private boolean mayHaveLanded;
  private Sample loadedAt;
  private Map<String, String> labels = Map.of();

  /** {@code publishing} is the lock of the table's Hive publishers. */
  TableOwner(Surroundings around, Target target, Object publishing) {
    Destination aside = target.deadLetters();
    this.lake = around.lake();
    this.target = target;
    this.loadedAt = target.sample();
    this.rows = around.committer(target.rows(), target.feed());
    this.pace = around.pace();
    this.deadLetters = aside == null ? null : around.committer(aside, target.feed());
    this.hive =
        target.store() == Store.HIVE
            ? new HiveTables(around.lake(), target, pace, publishing)
            : null;
    this.offsets =
        StoredOffsets.read(rows.table(), target.feed()).orElse(target.feed().firstOffsets());
    this.over =
        Ownership.isOurs(target.rows(), rows.table().properties())
            && !StoredOffsets.isLaidOutFor(rows.table(), target.feed());
    this.isProven = Offsets.between(offsets, loadedAt.ends()) == 0;
    this.standing = look();
    LongSupplier clock = hive == null ? System::currentTimeMillis : hive::needsSnapshotsSince;
    for (Committer committer : deadLetters == null ? List.of(rows) : List.of(rows, deadLetters)) {
      keepers.add(
          new Keeper(
              around.lake(),
              committer,
              new Turns(this, committer, () -> beginUpkeep(committer)),
              clock,
              () -> around.holds().on(committer.destination().place()),
              around.scratch()));
    }
    keepers.forEach(keeper -> keeper.start(around.upkeep(), pace));
  }

  private LakeState look() {
    awaitsLoad = !loadedAt.filled() && withholds();
    return Standing.of(
        target, rows.table(), deadLetters == null ? null : deadLetters.table(), offsets);
  }

  /**
   * Whether there is a build, or there are columns, that readers are to see once all rows are in.
   */
  private boolean withholds() {
    return NextBuild.isUnderWay(rows.table()) || HiddenColumns.exist(rows.table());
  }

  /** A table that has moved, or is gone, halts even if no record comes for it. */
  private boolean beginUpkeep(Committer committer) {
    if (over || problem != null || alarm != null) {
      return false;
    }
    try {
      Optional<List<Long>> stored = committer.begin();
      if (!StoredOffsets.isLaidOutFor(committer.table(), target.feed())) {
        end();
        return false;
      }
      if (stored.isEmpty() || (committer == rows && !stored.get().equals(offsets))) {
        throw moved();
      }
      standing = look();
      return !NextBuild.isUnderWay(committer.table());
    } catch (IOException | RuntimeException e) {
      try {
        fail(e);
      } catch (LakehopException ofTheJob) {
        alarm = ofTheJob;
      }
      return false;
    }
  }

  /** Throws what upkeep has found that the job can't go on with. */
  void checkAlarm() {
    RuntimeException found = alarm;
    if (found != null && !over) {
      throw found;
    }
  }

  List<Keeper> keepers() {
    return keepers;
  }

  /** Whether it is time for {@link #checkTombstones}. */
  boolean mayBeFarBehind() {
    return System.currentTimeMillis() - tombstonesCheckedAt > TOMBSTONE_CHECKS.toMillis();
  }

  /** The next attempt builds the table again, if it is further behind than Kafka keeps deletes. */
  synchronized void checkTombstones(Sampler sampler, Sample sample) {
    tombstonesCheckedAt = System.currentTimeMillis();
    if (sampler.mayHaveLostTombstones(
        target.feed().endingAt(sample.ends()),
        rows.table(),
        offsets,
        TOMBSTONE_CHECKS.plus(pace.multipliedBy(2)))) {
      halt(
          new Problem(
              ProblemCode.TABLE_MOVED,
              "%s is further behind than Kafka keeps deletes, so it is built again from its topic."
                  .formatted(target.rows())));
    }
  }

  /** The table as it was last read or committed to, or its build. */
  Table table() {
    return rows.table();
  }

  /** Has its commits set these properties too. */
  synchronized void label(Map<String, String> properties) {
    labels = properties;
  }

  Optional<HiveTables> hive() {
    return Optional.ofNullable(hive);
  }

  /** The batch may be of an earlier attempt, or come from a writer that has not heard of a halt. */
  synchronized void accept(Written.Batch batch) {
    if (problem == null && !over && batch.target().attempt().id() == target.attempt().id()) {
      pending.add(batch);
    } else {
      discard(batch);
    }
  }

  private void discard(Written.Batch batch) {
    for (Written.Changes changes : List.of(batch.rows(), batch.deadLetters())) {
      changes
          .files()
          .forEach(
              file ->
                  IOUtils.closeQuietly(() -> rows.table().io().deleteFile(file.file().location())));
    }
  }

  private void dropPending() {
    if (!mayHaveLanded) {
      pending.forEach(this::discard);
    }
    pending.clear();
  }

  /** Whether it has something to show, or must hear of samples to know when. */
  boolean isWithholding() {
    return !over && problem == null && standing.shownVersion() < target.feed().schemaVersion();
  }

  boolean awaitsLoad() {
    return awaitsLoad;
  }

  synchronized void add(Sample sample) {
    loadedAt = sample;
  }

  private boolean hasAllRows() {
    return problem == null && loadedAt.filled() && Offsets.between(offsets, loadedAt.ends()) == 0;
  }

  /** Whether the table has left this generation or schema version, or the attempt was ended. */
  boolean isOver() {
    return over;
  }

  /** Whether it has committed, or had nothing to commit. */
  boolean isProven() {
    return isProven;
  }

  void end() {
    over = true;
    keepers.forEach(Keeper::stop);
  }

  /** Drops what has come, and commits no more. */
  synchronized void halt(Problem cause) {
    problem = requireNonNullElse(problem, cause);
    dropPending();
  }

  private void fail(Exception failure) {
    if (!over) {
      halt(LakeFailures.problemOf(lake, target.table(), target.feed().mode(), failure));
    }
  }

  synchronized void commit() throws IOException {
    try {
      for (int attempt = 1;
          !over && (!pending.isEmpty() || (hasAllRows() && withholds()));
          attempt++) {
        try {
          if (!pending.isEmpty()) {
            commitOnce();
          }
          if (!over && hasAllRows() && withholds() && begin() && hasAllRows()) {
            show();
          }
        } catch (ValidationException | CommitFailedException | NotFoundException e) {
          // A file is not found if another engine has compacted and expired it meanwhile.
          dropLocators();
          if (attempt == MOST_ATTEMPTS) {
            throw e instanceof ValidationException
                ? new CommitFailedException(e, "Others kept committing first")
                : e;
          }
        }
      }
      if (!over) {
        standing = look();
      }
    } catch (IOException | RuntimeException e) {
      dropLocators();
      mayHaveLanded &= !wasRefused(e);
      fail(e);
    }
  }

  /**
   * A commit that a server has turned down, and that the table does not show, leaves no file in
   * use.
   */
  private boolean wasRefused(Exception failure) {
    try {
      return failure instanceof CleanableFailure
          && rows.begin().equals(Optional.of(offsets))
          && pending.stream().allMatch(batch -> batch.deadLetters().isEmpty());
    } catch (IOException | RuntimeException e) {
      return false;
    }
  }

  private void show() throws IOException {
    if (NextBuild.isUnderWay(rows.table())) {
      NextBuild.publish(rows.table(), target.feed(), target.rows().options());
    } else {
      HiddenColumns.show(rows.table(), target.rows());
    }
  }

  /** Says whether the table is still ours to write. */
  private boolean begin() throws IOException {
    Optional<List<Long>> stored = rows.begin();
    if (StoredOffsets.isLaidOutFor(rows.table(), target.feed())) {
      if (stored.isEmpty()) {
        throw moved();
      }
      offsets = stored.get();
    } else {
      end();
      dropPending();
    }
    return !over;
  }

  private void commitOnce() throws IOException {
    if (!begin()) {
      return;
    }
    List<Long> to = after(offsets);
    if (deadLetters != null && pending.stream().anyMatch(batch -> !batch.deadLetters().isEmpty())) {
      List<Long> reached = deadLetters.begin().orElse(null);
      if (reached == null) {
        throw moved();
      }
      for (Written.Batch batch : pending) {
        deadLetters.stage(batch.deadLetters());
      }
      mayHaveLanded = true;
      deadLetters.finish(reached, Offsets.furthest(reached, to), Map.of());
      pending.replaceAll(Written.Batch::withoutDeadLetters);
    }
    rows.expect(pending.stream().mapToLong(batch -> batch.rows().keyCount()).sum());
    for (Written.Batch batch : pending) {
      rows.stage(batch.rows());
    }
    Map<String, String> properties = new HashMap<>(labels);
    properties.putAll(
        EventTimes.after(rows.table(), pending.stream().map(Written.Batch::stretches).toList()));
    mayHaveLanded = true;
    rows.finish(offsets, to, properties);
    offsets = to;
    newRecords.addAndGet(pending.stream().mapToLong(Written.Batch::recordCount).sum());
    pending.clear();
    mayHaveLanded = false;
    isProven = true;
  }

  private List<Long> after(List<Long> from) throws IOException {
    List<Long> to = new ArrayList<>(from);
    for (Written.Batch batch : pending) {
      for (var stretch : batch.stretches().entrySet()) {
        while (to.size() <= stretch.getKey()) {
          to.add(0L);
        }
        if (to.set(stretch.getKey(), stretch.getValue().to()) != stretch.getValue().from()) {
          throw moved();
        }
      }
    }
    return List.copyOf(to);
  }

  /** Of two jobs that write one table, the earlier gives way. */
  private TableProblem moved() throws IOException {
    rows.displacePredecessor();
    return new TableProblem(
        ProblemCode.TABLE_MOVED,
        "Its lake table was rolled back, or another %s is writing it. It goes on from what the table holds. Keep one copy running."
            .formatted(rows.command()));
  }

  /** Why it commits no more. */
  Optional<Problem> problem() {
    return Optional.ofNullable(problem);
  }

  @Nullable Problem upkeepProblem() {
    return keepers.stream().map(Keeper::problem).filter(Objects::nonNull).findFirst().orElse(null);
  }

  /** How the table stands for its readers. */
  LakeState standing() {
    return Standing.shown(standing, hive);
  }

  /** How many records it has committed since the last call. */
  long takeNewRecords() {
    return newRecords.getAndSet(0);
  }

  /** Waits until no commit is using the locators' memory. */
  @Override
  public void close() throws IOException {
    end();
    synchronized (this) {
      dropPending();
      dropLocators();
    }
  }

  private void dropLocators() throws IOException {
    rows.close();
    if (deadLetters != null) {
      deadLetters.close();
    }
  }
}
