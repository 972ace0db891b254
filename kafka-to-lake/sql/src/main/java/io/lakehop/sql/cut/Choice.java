package io.lakehop.sql.cut;

import io.lakehop.iceberg.changes.TableChanges;
import io.lakehop.iceberg.table.LakeTableId;
import java.util.List;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;
import org.jspecify.annotations.Nullable;

/**
 * The snapshot to read for each source of a query.
 *
 * @param pins in the order of the sources
 * @param isReadable false if the tables have no cut in common, and no earlier choice to stay at
 * @param slowest of the tables that take part in the cut, the one that is furthest behind
 * @param notices sentences for the user, on what the choice does not give
 */
public record Choice(
    List<Pin> pins, boolean isReadable, @Nullable LakeTableId slowest, List<String> notices) {

  /** A table at a snapshot, or with no rows at {@link TableChanges#START}. */
  public record Pin(LakeTableId place, Table table, long snapshotId) {
    public static Pin atHead(LakeTableId place, Table table) {
      Snapshot head = table.currentSnapshot();
      return new Pin(place, table, head == null ? TableChanges.START : head.snapshotId());
    }

    public boolean isHead() {
      return snapshotId == atHead(place, table).snapshotId;
    }

    /** Grows from snapshot to snapshot. It is 0 for no rows, and for an expired snapshot. */
    public long sequenceNumber() {
      Snapshot snapshot = table.snapshot(snapshotId);
      return snapshot == null ? 0 : snapshot.sequenceNumber();
    }

    /** The columns that the snapshot was committed under. */
    public Schema columns() {
      return table.snapshot(snapshotId) == null
          ? table.schema()
          : SnapshotUtil.schemaFor(table, snapshotId);
    }

    /** The first of these columns that is newer than the snapshot, and so would read as NULL. */
    Optional<String> lacks(List<String> names) {
      return isHead()
          ? Optional.empty()
          : table.schema().columns().stream()
              .filter(column -> names.contains(column.name()))
              .filter(column -> columns().findField(column.fieldId()) == null)
              .map(column -> column.name())
              .findFirst();
    }

    /** The last epoch millisecond at which readers saw this snapshot. */
    long currentUntil() {
      if (isHead()) {
        return Long.MAX_VALUE;
      }
      // After a rollback no ancestor is newer, and the log's last entry is that rollback.
      long replacedAt =
          table.history().stream().mapToLong(entry -> entry.timestampMillis()).max().orElse(0);
      for (Snapshot later : SnapshotUtil.currentAncestors(table)) {
        if (later.sequenceNumber() <= sequenceNumber()) {
          break;
        }
        replacedAt = later.timestampMillis();
      }
      return replacedAt - 1;
    }
  }

  /** Whether no table has a newer snapshot than the chosen one. */
  public boolean isNewest() {
    return pins.stream().allMatch(Pin::isHead);
  }

  /** The epoch millisecond up to which no commit is left out; the greatest long if none is. */
  public long asOf() {
    return pins.stream().mapToLong(Pin::currentUntil).min().orElse(Long.MAX_VALUE);
  }

  /** Why a source can't read these columns at its pin, as a message with the ways out. */
  public Optional<String> obstacle(int source, List<String> columns) {
    Pin pin = pins.get(source);
    return isReadable
        ? pin.lacks(columns)
            .map(
                column ->
                    heldBack(
                        "Column %s of %s is newer than the last cut that the query's tables have in common"
                            .formatted(column, pin.place)))
        : Optional.of(heldBack("The query's tables have no snapshots at a common cut"));
  }

  /** Completes a clause on what is wrong to a message that names the slowest table. */
  public String heldBack(String clause) {
    return "%s, and %s is furthest behind. See `lakehop status`, and let it catch up. %s"
        .formatted(clause, slowest, CutFinder.WAY_OUT);
  }
}
