package io.lakehop.lake.commit;

import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.Store;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.NextBuild;
import io.lakehop.lake.catalog.Ownership;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.consume.Sample;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.publish.EventTimes;
import io.lakehop.lake.publish.HiveTables;
import io.lakehop.lake.write.Written;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.exceptions.CommitFailedException;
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

  private final Target target;
  private final Committer rows;
  private final @Nullable Committer deadLetters;
  private final @Nullable HiveTables hive;
  private final List<Written.Batch> pending = new ArrayList<>();
  private @Nullable String problem;
  private @Nullable LakeState reported;
  private List<Long> offsets;
  private long newRecords;
  private boolean over;
  private boolean mayHaveLanded;
  private Sample loadedAt;

  /** {@code publishing} is the lock of the table's Hive publishers. */
  TableOwner(Lake lake, Target target, Path scratch, Duration pace, Object publishing) {
    Destination aside = target.deadLetters();
    this.target = target;
    this.loadedAt = target.sample();
    this.rows =
        new Committer(lake.load(target.rows().place()), target.rows(), target.feed(), scratch);
    this.deadLetters =
        aside == null
            ? null
            : new Committer(lake.load(aside.place()), aside, target.feed(), scratch);
    this.hive =
        target.store() == Store.HIVE ? new HiveTables(lake, target, pace, publishing) : null;
    this.offsets =
        StoredOffsets.read(rows.table(), target.feed()).orElse(target.feed().firstOffsets());
    this.over =
        Ownership.isOurs(target.rows(), rows.table().properties())
            && !StoredOffsets.isLaidOutFor(rows.table(), target.feed());
  }

  Target target() {
    return target;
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
        } catch (ValidationException | CommitFailedException e) {
          mayHaveLanded = true;
          close();
          if (attempt == MOST_ATTEMPTS) {
            throw e;
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      close();
      refuse(LakeFailures.problemOf(target.table(), target.feed().mode(), e));
    }
  }

  private void showBuild() throws IOException {
    if (begin() && isBuilt()) {
      NextBuild.publish(
          rows.table(), target.feed(), target.rows().options().icebergProperties().keySet());
    }
  }

  /** Says whether the table is still ours to write. */
  private boolean begin() throws IOException {
    Optional<List<Long>> stored = rows.begin();
    if (StoredOffsets.isLaidOutFor(rows.table(), target.feed())) {
      offsets = stored.orElseThrow(this::moved);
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
      List<Long> reached = deadLetters.begin().orElseThrow(this::moved);
      for (Written.Batch batch : pending) {
        deadLetters.stage(batch.deadLetters());
      }
      deadLetters.finish(reached, Offsets.furthest(reached, to), Map.of());
      pending.replaceAll(Written.Batch::withoutDeadLetters);
    }
    for (Written.Batch batch : pending) {
      rows.stage(batch.rows());
    }
    rows.finish(
        offsets,
        to,
        EventTimes.after(rows.table(), pending.stream().map(Written.Batch::stretches).toList()));
    offsets = to;
    newRecords += pending.stream().mapToLong(Written.Batch::recordCount).sum();
  }

  private List<Long> after(List<Long> from) {
    List<Long> to = new ArrayList<>(from);
    for (Written.Batch batch : pending) {
      batch
          .stretches()
          .forEach(
              (partition, stretch) -> {
                while (to.size() <= partition) {
                  to.add(0L);
                }
                if (to.set(partition, stretch.to()) != stretch.from()) {
                  throw moved();
                }
              });
    }
    return List.copyOf(to);
  }

  private LakehopException moved() {
    return LakehopException.outage(
        "The lake table of %s was rolled back, or another kafka-to-lake is writing it. Keep one copy running."
            .formatted(target.table()),
        new IllegalStateException("The table's offsets are not where the batch starts"));
  }

  /** How the table stands, if that is not what was last reported. */
  Optional<LakeState> news() {
    LakeState now =
        Standing.of(
            target,
            rows.table(),
            deadLetters == null ? null : deadLetters.table(),
            offsets,
            hive,
            problem);
    if (over || (now.equals(reported) && newRecords == 0)) {
      return Optional.empty();
    }
    reported = now;
    LakeState report = now.counting(newRecords);
    newRecords = 0;
    return Optional.of(report);
  }

  /** Drops the locators, once no commit is using their memory. */
  @Override
  public synchronized void close() throws IOException {
    rows.close();
    if (deadLetters != null) {
      deadLetters.close();
    }
  }
}
