package io.lakehop.lake.past;

import io.lakehop.iceberg.table.Restatement;
import io.lakehop.lake.decode.ChangeColumns;
import io.lakehop.model.position.Operation;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * {@code history: true}: a row for each committed version. A key's present version has no {@code
 * _valid_to}, which is part of the table's key. Each version lasts a microsecond at least.
 *
 * @param restatement null unless the table reads its topic from the start again
 * @param startedAt when the topic's generation began, as at a TRUNCATE
 * @param compactedBefore Kafka may have compacted records that were sent before this epoch
 *     millisecond
 */
record RowVersions(
    TableRows rows,
    ChangeColumns columns,
    int validTo,
    int gapBefore,
    @Nullable Restatement restatement,
    long startedAt,
    long compactedBefore)
    implements PastRules {

  @Override
  public boolean needsRow(List<Change> changes) {
    return true;
  }

  @Override
  public Outcome apply(@Nullable GenericRecord stored, List<Change> changes) {
    List<GenericRecord> written = new ArrayList<>();
    GenericRecord present = stored;
    // In a restatement, a row that is not written again counts as gone.
    boolean hasChanged = restatement != null && !changes.stream().allMatch(Change::isDelete);
    long earliest = 0;
    for (Change change : changes) {
      GenericRecord next = change.isDelete() ? null : rows.rowOf(change);
      if (restatement != null && change.isBelow(restatement.applied())) {
        if (present != null && next != null) {
          rows.copyValues(next, present);
        }
        continue;
      }
      if (present != null && isUncommitted(present, change)) {
        present = next == null ? null : withValues(present, next);
        hasChanged = true;
        continue;
      }
      boolean isInsert = change.operation == Operation.INSERT;
      if (present == null
          ? next == null
          : next != null && !isInsert && rows.haveSameValues(present, next)) {
        continue;
      }
      boolean hasGap =
          change.sentAt < compactedBefore
              && (present != null || change.operation == Operation.UPDATE);
      if (present != null) {
        // An insert under a key that has a row follows a TRUNCATE, or a delete that is lost.
        boolean wasTruncated = isInsert && from(present) < startedAt && startedAt <= change.micros;
        earliest = close(present, wasTruncated ? startedAt : change.micros);
        written.add(present);
      }
      if (next != null) {
        columns.fill(
            next, change.operation.code(), Math.max(change.micros, earliest), change.position);
        next.set(gapBefore, hasGap);
      }
      present = next;
      hasChanged = true;
    }
    if (present != null && hasChanged) {
      written.add(0, present);
    }
    return new Outcome(written, stored != null && present == null);
  }

  /**
   * A large transaction is merged in parts, and a later part may change a row of an earlier one.
   */
  private boolean isUncommitted(GenericRecord version, Change change) {
    return change.operation != Operation.READ
        && !Operation.READ.code().equals(version.get(columns.operation()))
        && change.position.equals(version.get(columns.position()))
        && from(version) >= change.micros;
  }

  private GenericRecord withValues(GenericRecord version, GenericRecord values) {
    rows.copyValues(values, version);
    return version;
  }

  @Override
  public Outcome end(GenericRecord row, long time) {
    if (row.get(validTo) != null) {
      return Outcome.NONE;
    }
    close(row, time);
    return new Outcome(List.of(row), true);
  }

  private long close(GenericRecord version, long time) {
    long end = Math.max(time, from(version) + 1);
    version.set(validTo, end);
    return end;
  }

  private long from(GenericRecord version) {
    return version.get(columns.time()) instanceof Long micros ? micros : 0;
  }
}
