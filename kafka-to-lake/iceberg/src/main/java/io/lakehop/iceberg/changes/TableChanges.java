package io.lakehop.iceberg.changes;

import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.parquet.PositionReader;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.NotFoundException;
import org.jspecify.annotations.Nullable;

/**
 * Follows an Iceberg table from snapshot to snapshot, and emits the deleted and added rows.
 *
 * <p>Any two snapshots can be compared by their files, so a rollback or a rebuild is no special
 * case. A compaction is: it changes files but no row, so it is skipped without reading.
 */
public final class TableChanges {
  /** The position before any row. */
  public static final long START = -1;

  private final Table table;
  private final ProjectedScan scan;
  private final Schema columns;
  private long position;
  private @Nullable SnapshotRows rows;

  /** Gets all deleted rows of a step, then all added rows, then the end. Rows are reused. */
  public interface Listener {
    void deleted(StructLike row);

    void added(StructLike row);

    void end();
  }

  /** {@code position} is the id of the snapshot whose rows the listener already has. */
  public TableChanges(Table table, ProjectedScan scan, long position) {
    this.table = table;
    this.scan = scan;
    this.columns = scan.schema();
    this.position = position;
  }

  public long position() {
    return position;
  }

  /** Moves to the latest snapshot. Fails with {@link RecomputeRequired} if ours has expired. */
  public void advance(Listener listener) throws IOException {
    table.refresh();
    scan.checkFits(table);
    advanceTo(table.currentSnapshot(), listener);
  }

  /** Like {@link #advance}, but moves to the snapshot of this id, or to {@link #START}. */
  public void advanceTo(long snapshotId, Listener listener) throws IOException {
    table.refresh();
    scan.checkFits(table);
    if (snapshotId != position) {
      Snapshot target = table.snapshot(snapshotId);
      if (target == null && snapshotId != START) {
        throw expired();
      }
      advanceTo(target, listener);
    }
  }

  private void advanceTo(@Nullable Snapshot head, Listener listener) throws IOException {
    try {
      for (Snapshot snapshot : pathTo(head)) {
        if (changesNoRow(snapshot)) {
          moveTo(snapshot.parentId(), listener);
          position = snapshot.snapshotId();
          rows = null;
        }
      }
      moveTo(head == null ? START : head.snapshotId(), listener);
    } catch (NotFoundException | FileNotFoundException e) {
      table.refresh();
      if (position == START && head != null && table.snapshot(head.snapshotId()) != null) {
        throw new TableProblem(
            ProblemCode.UNFIT_LAKE_TABLE,
            "A file of %s is missing (%s). Mend that table."
                .formatted(scan.place(), Causes.summary(e)));
      }
      throw expired();
    }
  }

  private static boolean changesNoRow(Snapshot snapshot) {
    return DataOperations.REPLACE.equals(snapshot.operation())
        || (snapshot.summary() != null && Committer.isUpkeep(snapshot));
  }

  /** The snapshots after the position, oldest first. Empty unless the head descends from it. */
  private Deque<Snapshot> pathTo(@Nullable Snapshot head) {
    Deque<Snapshot> path = new ArrayDeque<>();
    for (Snapshot at = head;
        at != null && at.parentId() != null && at.snapshotId() != position;
        at = table.snapshot(at.parentId())) {
      path.addFirst(at);
      if (at.parentId() == position) {
        return path;
      }
    }
    return new ArrayDeque<>();
  }

  private void moveTo(long snapshotId, Listener listener) throws IOException {
    if (snapshotId == position) {
      return;
    }
    SnapshotRows before = rows == null ? rowsAt(position, new SnapshotRows(table)) : rows;
    SnapshotRows after = rowsAt(snapshotId, before);
    before.notIn(
        after,
        (file, positions) ->
            PositionReader.read(
                table.io().newInputFile(file), columns, positions, listener::deleted));
    after.notIn(
        before,
        (file, positions) ->
            PositionReader.read(
                table.io().newInputFile(file), columns, positions, listener::added));
    listener.end();
    position = snapshotId;
    rows = after;
  }

  private SnapshotRows rowsAt(long snapshotId, SnapshotRows known) throws IOException {
    if (snapshotId == START) {
      return new SnapshotRows(table);
    }
    if (table.snapshot(snapshotId) == null) {
      throw expired();
    }
    return known.at(snapshotId);
  }

  private LakehopException expired() {
    return RecomputeRequired.because(
        "the snapshot of %s that it had reached has expired".formatted(scan.place()));
  }
}
