package io.lakehop.lake.commit;

import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.ProblemCode;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.Store;
import io.lakehop.lake.catalog.Destination;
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
import java.util.function.LongSupplier;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.NotFoundException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * The one place that commits to a table, and to that of its dead letters.
 *
 * <p>A commit succeeds only if its batches start at the offsets which the table holds. So no record
 * is applied twice or left out, whoever else commits. After someone's compaction it works the
 * deletes out again. After a rollback or a rival writer the offsets differ, and the job restarts
 * from what the table holds. Dead letters are committed first, and do no harm if they come again.
 */
final class TableOwner implements Closeable {
  private static final int MOST_ATTEMPTS = 5;

  private static final Duration TOMBSTONE_CHECKS = Duration.ofMinutes(1);

  private final Target target;
  private final Duration pace;
  private final List<Keeper> keepers = new ArrayList<>();
  private final Committer rows;
  private final @Nullable Committer deadLetters;
  private final @Nullable HiveTables hive;
  private final List<Written.Batch> pending = new ArrayList<>();
  private @Nullable String problem;
  private @Nullable LakeState reported;
  private List<Long> offsets;
  private long newRecords;
  private volatile boolean over;
  private boolean closed;
  private volatile @Nullable RuntimeException alarm;
  private long tombstonesCheckedAt = System.currentTimeMillis();
  private boolean mayHaveLanded;
  private Sample loadedAt;
  private Map<String, String> labels = Map.of();

  /** {@code publishing} is the lock of the table's Hive publishers. */
  TableOwner(Surroundings around, Target target, Object publishing) {
    Destination aside = target.deadLetters();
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

  /** A table that has moved, or is gone, restarts the job even if no record comes for it. */
  private boolean beginUpkeep(Committer committer) {
    if (over || closed || alarm != null) {
      return false;
    }
    try {
      Optional<List<Long>> stored = committer.begin();
      if (!StoredOffsets.isLaidOutFor(committer.table(), target.feed())) {
        return false;
      }
      if (stored.isEmpty() || (committer == rows && !stored.get().equals(offsets))) {
        throw moved();
      }
      return !NextBuild.isUnderWay(committer.table());
    } catch (IOException | RuntimeException e) {
      alarm = LakeFailures.ofTheJob(target.table(), e).orElse(null);
      if (alarm != null) {
        return false;
      }
      throw new TableProblem(
          ProblemCode.UNKNOWN, LakeFailures.problemOf(target.table(), target.feed().mode(), e));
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
    return !pending.isEmpty()
        && System.currentTimeMillis() - tombstonesCheckedAt > TOMBSTONE_CHECKS.toMillis();
  }

  /** The next start builds the table again, if it is further behind than Kafka keeps deletes. */
  synchronized void checkTombstones(Sampler sampler, Sample sample) {
    tombstonesCheckedAt = System.currentTimeMillis();
    if (sampler.mayHaveLostTombstones(
        target.feed().endingAt(sample.ends()),
        rows.table(),
        offsets,
        TOMBSTONE_CHECKS.plus(pace.multipliedBy(2)))) {
      throw LakehopException.outage(
          ProblemCode.TABLE_MOVED,
          "%s is further behind than Kafka keeps deletes, so it must be built again from its topic."
              .formatted(target.rows()),
          new IllegalStateException("It is at " + Offsets.format(offsets)));
    }
  }

  Target target() {
    return target;
  }

  /** The table as it was last read or committed to, or its build. */
  Table table() {
    return rows.table();
  }

  /** Has its commits set these properties too. */
  void label(Map<String, String> properties) {
    labels = properties;
  }

  Optional<HiveTables> hive() {
    return Optional.ofNullable(hive);
  }

  void accept(Written written) {
    if (written instanceof Written.Blocked blocked) {
      problem = problem == null ? blocked.problem() : problem;
    } else if (written instanceof Written.Batch batch) {
      if (problem == null && !over) {
        pending.add(batch);
      } else {
        discard(batch);
      }
    } else {
      reported = null;
    }
  }

  /** Other writers go on with a table that one of them has blocked. */
  private void discard(Written.Batch batch) {
    for (Written.Changes changes : List.of(batch.rows(), batch.deadLetters())) {
      changes
          .files()
          .forEach(
              file ->
                  IOUtils.closeQuietly(() -> rows.table().io().deleteFile(file.file().location())));
    }
  }

  /** Whether it has anything to commit, or a build to show. */
  boolean hasWork() {
    return !over && (!pending.isEmpty() || isBuilt());
  }

  /** Whether it must hear of samples, to know when its build has all rows. */
  boolean awaitsLoad() {
    return !loadedAt.loaded() && NextBuild.isUnderWay(rows.table());
  }

  void add(Sample sample) {
    loadedAt = sample;
  }

  private boolean isBuilt() {
    return problem == null
        && loadedAt.loaded()
        && Offsets.between(offsets, loadedAt.ends()) == 0
        && NextBuild.isUnderWay(rows.table());
  }

  /** Whether the table has left this generation or schema version. */
  boolean isOver() {
    return over;
  }

  void end() {
    over = true;
    keepers.forEach(Keeper::stop);
    if (!mayHaveLanded) {
      pending.forEach(this::discard);
    }
    pending.clear();
  }

  /** Drops what has come, which can't be trusted. */
  void refuse(String reason) {
    pending.clear();
    problem = reason;
  }

  synchronized void commit() throws IOException {
    try {
      for (int attempt = 1; hasWork(); attempt++) {
        try {
          if (!pending.isEmpty()) {
            commitOnce();
            pending.clear();
            mayHaveLanded = false;
          }
          if (!over && isBuilt()) {
            showBuild();
          }
        } catch (ValidationException | CommitFailedException | NotFoundException e) {
          // A file is not found if another engine has compacted and expired it meanwhile.
          mayHaveLanded = true;
          dropLocators();
          if (attempt == MOST_ATTEMPTS) {
            throw e instanceof ValidationException
                ? new CommitFailedException(e, "Others kept committing first")
                : e;
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      dropLocators();
      refuse(LakeFailures.problemOf(target.table(), target.feed().mode(), e));
    }
  }

  private void showBuild() throws IOException {
    if (begin() && isBuilt()) {
      NextBuild.publish(rows.table(), target.feed(), target.rows().options());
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
    rows.finish(offsets, to, properties);
    offsets = to;
    newRecords += pending.stream().mapToLong(Written.Batch::recordCount).sum();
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
  private LakehopException moved() throws IOException {
    rows.displacePredecessor();
    return LakehopException.outage(
        ProblemCode.TABLE_MOVED,
        "The lake table of %s was rolled back, or another %s is writing it. Keep one copy running."
            .formatted(target.table(), rows.command()),
        new IllegalStateException("The table's offsets are not where the batch starts"));
  }

  /** Why it commits no more. */
  Optional<String> problem() {
    return Optional.ofNullable(problem);
  }

  @Nullable String upkeepProblem() {
    return keepers.stream().map(Keeper::problem).filter(Objects::nonNull).findFirst().orElse(null);
  }

  /** How the table stands, if that is not what was last reported. */
  synchronized Optional<LakeState> news() {

    LakeState now =
        Standing.of(
            target,
            rows.table(),
            deadLetters == null ? null : deadLetters.table(),
            offsets,
            hive,
            problem == null ? upkeepProblem() : problem);
    if (over || (now.equals(reported) && newRecords == 0)) {
      return Optional.empty();
    }
    reported = now;
    LakeState report = now.counting(newRecords);
    newRecords = 0;
    return Optional.of(report);
  }

  /** Waits until no commit is using the locators' memory. */
  @Override
  public void close() throws IOException {
    keepers.forEach(Keeper::stop);
    synchronized (this) {
      closed = true;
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
