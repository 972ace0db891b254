package io.lakehop.lake.commit;

import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.LakeState;
import io.lakehop.lake.catalog.LakeFailures;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.locate.KeyLocator;
import io.lakehop.lake.write.Written;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;
import org.jspecify.annotations.Nullable;

/**
 * The one place that commits to a table.
 *
 * <p>A commit succeeds only on the very snapshot that its deletes were worked out for, and only if
 * its batches start at the offsets which that snapshot holds. So no record is applied twice or left
 * out, whoever else commits. After someone's compaction it works the deletes out again. After a
 * rollback or a rival writer the offsets differ, and the job restarts from what the table holds.
 */
final class TableOwner implements Closeable {
  private static final int MOST_ATTEMPTS = 5;
  private static final long NO_SNAPSHOT = -1;

  private final Target target;
  private final Table table;
  private final Path scratch;
  private final List<Written.Batch> pending = new ArrayList<>();
  private @Nullable KeyLocator locator;
  private long locatedSnapshot = NO_SNAPSHOT;
  private @Nullable String problem;
  private List<Long> offsets;
  private boolean due;

  TableOwner(Target target, Table table, Path scratch) {
    this.target = target;
    this.table = table;
    this.scratch = scratch;
    this.offsets = target.feed().firstOffsets();
  }

  Target target() {
    return target;
  }

  void accept(Written written) {
    due = true;
    if (written instanceof Written.Blocked blocked) {
      problem = blocked.problem();
    } else if (written instanceof Written.Batch batch && problem == null) {
      pending.add(batch);
    }
  }

  boolean isDue() {
    return due;
  }

  /** Commits what has come, and says how the table stands. Empty if it has left this generation. */
  synchronized Optional<LakeState> commit() throws IOException {
    due = false;
    Feed feed = target.feed();
    long records = 0;
    try {
      for (int attempt = 1; ; attempt++) {
        table.refresh();
        if (!StoredOffsets.isOfGeneration(table, feed)) {
          return Optional.empty();
        }
        offsets = StoredOffsets.read(table, feed).orElseThrow(this::moved);
        try {
          offsets = pending.isEmpty() ? offsets : commitFrom(offsets);
          records = pending.stream().mapToLong(Written.Batch::recordCount).sum();
          break;
        } catch (ValidationException | CommitFailedException e) {
          close();
          if (attempt == MOST_ATTEMPTS) {
            throw e;
          }
        }
      }
    } catch (IOException | RuntimeException e) {
      close();
      problem = LakeFailures.problemOf(target.table(), e);
    } finally {
      pending.clear();
    }
    return Optional.of(
        new LakeState(
            target.table(),
            feed.generation(),
            offsets,
            StoredOffsets.liveRows(table),
            records,
            problem));
  }

  private List<Long> commitFrom(List<Long> from) throws IOException {
    List<Long> to = new ArrayList<>(from);
    for (Written.Batch batch : pending) {
      batch
          .stretches()
          .forEach(
              (partition, stretch) -> {
                if (to.set(partition, stretch.to()) != stretch.from()) {
                  throw moved();
                }
              });
    }
    long base = idOf(table.currentSnapshot());
    if (locator == null || locatedSnapshot != base) {
      close();
      locator = new KeyLocator(table, target.schema(), scratch);
    }
    KeyLocator keys = locator;
    List<DataFile> added = new ArrayList<>();
    for (Written.Batch batch : pending) {
      keys.delete(batch.deleted());
      for (Written.NewFile file : batch.files()) {
        keys.add(file.file(), file.keys());
        added.add(file.file());
      }
    }
    Transaction transaction = table.newTransaction();
    RowDelta delta = transaction.newRowDelta();
    delta.validateWith(
        history -> idOf(history.iterator().hasNext() ? history.iterator().next() : null) == base);
    PositionDeletes.stage(table, delta, added, keys.takeChanged());
    locatedSnapshot = StoredOffsets.commit(transaction, delta, target.feed(), from, to);
    return List.copyOf(to);
  }

  private static long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? NO_SNAPSHOT : snapshot.snapshotId();
  }

  private LakehopException moved() {
    return LakehopException.outage(
        "The lake table of %s was rolled back, or another kafka-to-lake is writing it. Keep one copy running."
            .formatted(target.table()),
        new IllegalStateException("The table's offsets are not where the batch starts"));
  }

  /** Drops the locator, once no commit is using its memory. The next commit makes another. */
  @Override
  public synchronized void close() throws IOException {
    if (locator != null) {
      locator.close();
      locator = null;
    }
  }
}
