package io.lakehop.lake.commit;

import io.lakehop.contract.wire.Feed;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Ownership;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.locate.KeyLocator;
import io.lakehop.lake.write.Written;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.Transaction;
import org.jspecify.annotations.Nullable;

/**
 * Makes one Iceberg table's commits, each in three steps: {@link #begin}, {@link #stage} and {@link
 * #finish}. A commit succeeds only on the very snapshot that it was begun on, for which its deletes
 * were worked out.
 */
public final class Committer implements Closeable {
  private static final long NO_SNAPSHOT = -1;

  private final Table table;
  private final Destination destination;
  private final Feed feed;
  private final Path scratch;
  private final List<DataFile> added = new ArrayList<>();
  private @Nullable KeyLocator locator;
  private long base = NO_SNAPSHOT;

  public Committer(Table table, Destination destination, Feed feed, Path scratch) {
    this.table = table;
    this.destination = destination;
    this.feed = feed;
    this.scratch = scratch;
  }

  public Table table() {
    return table;
  }

  /** Gives the offsets that the table holds now. Empty if its rows are not of our feed. */
  public Optional<List<Long>> begin() throws IOException {
    table.refresh();
    Ownership.checkStillOurs(destination, table.properties());
    long current = idOf(table.currentSnapshot());
    if (current != base) {
      close();
    }
    base = current;
    added.clear();
    return StoredOffsets.read(table, feed);
  }

  /** Has the commit delete every row that the table holds. It must come before {@link #stage}. */
  public void clear() throws IOException {
    close();
    locator().deleteAll();
  }

  public void stage(Written.Changes changes) throws IOException {
    changes.files().forEach(file -> added.add(file.file()));
    if (!destination.isAppendOnly()) {
      KeyLocator keys = locator();
      keys.delete(changes.deleted());
      for (Written.NewFile file : changes.files()) {
        keys.add(file.file(), file.keys());
      }
    }
  }

  private KeyLocator locator() throws IOException {
    if (locator == null) {
      locator = new KeyLocator(table, destination.schema(), scratch);
    }
    return locator;
  }

  /**
   * Commits, with the offsets and further table properties. After a failure, it must be closed
   * before it is begun again.
   *
   * @throws ValidationException if another commit came first
   */
  public void finish(List<Long> from, List<Long> to, Map<String, String> properties)
      throws IOException {
    Transaction transaction = table.newTransaction();
    SnapshotUpdate<?> update;
    if (destination.isAppendOnly()) {
      AppendFiles append = transaction.newAppend();
      added.forEach(append::appendFile);
      update = append;
    } else {
      RowDelta delta = transaction.newRowDelta();
      if (base != NO_SNAPSHOT) {
        delta.validateFromSnapshot(base);
      }
      PositionDeletes.stage(table, delta, added, locator().takeChanged());
      update = delta;
    }
    long begunOn = base;
    update.validateWith(
        history ->
            idOf(history.iterator().hasNext() ? history.iterator().next() : null) == begunOn
                && StoredOffsets.isLaidOutFor(transaction.table(), feed));
    base = StoredOffsets.commit(transaction, update, feed, from, to, properties);
  }

  private static long idOf(@Nullable Snapshot snapshot) {
    return snapshot == null ? NO_SNAPSHOT : snapshot.snapshotId();
  }

  /** Drops the locator. The next commit makes another. */
  @Override
  public void close() throws IOException {
    if (locator != null) {
      locator.close();
      locator = null;
    }
  }
}
