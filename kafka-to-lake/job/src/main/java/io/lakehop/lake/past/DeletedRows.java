package io.lakehop.lake.past;

import io.lakehop.lake.decode.ChangeColumns;
import io.lakehop.model.position.Operation;
import java.util.List;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * {@code deletes: keep}: a deleted row stays with its last values, until its key gets a new row.
 */
record DeletedRows(TableRows rows, @Nullable ChangeColumns changeColumns, int deletedAt)
    implements PastRules {

  @Override
  public boolean needsRow(List<Change> changes) {
    return changes.stream().allMatch(Change::isDelete);
  }

  @Override
  public Outcome apply(@Nullable GenericRecord stored, List<Change> changes) {
    int firstDelete = changes.size();
    while (firstDelete > 0 && changes.get(firstDelete - 1).isDelete()) {
      firstDelete--;
    }
    GenericRecord row = stored;
    if (firstDelete > 0) {
      Change last = changes.get(firstDelete - 1);
      row = rows.rowOf(last);
      stamp(row, last.operation, last.micros, last.position);
    }
    if (row == null) {
      return Outcome.NONE;
    }
    return firstDelete == changes.size()
        ? new Outcome(List.of(row), false)
        : delete(row, changes.get(firstDelete).micros, changes.get(firstDelete).position);
  }

  @Override
  public Outcome end(GenericRecord row, long time) {
    return delete(row, time, null);
  }

  private Outcome delete(GenericRecord row, long time, @Nullable String position) {
    if (row.get(deletedAt) != null) {
      return Outcome.NONE;
    }
    row.set(deletedAt, time);
    stamp(row, Operation.DELETE, time, position);
    return new Outcome(List.of(row), false);
  }

  private void stamp(GenericRecord row, Operation operation, long time, @Nullable String position) {
    if (changeColumns != null) {
      changeColumns.fill(row, operation.code(), time, position);
    }
  }
}
