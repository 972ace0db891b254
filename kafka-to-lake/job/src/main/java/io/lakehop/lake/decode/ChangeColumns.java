package io.lakehop.lake.decode;

import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.TableLayout;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/** The positions of the columns that tell of a row's last change. */
public record ChangeColumns(int operation, int time, int position) {

  /** Null for a table that has no such columns. A history's time is the start of its version. */
  public static @Nullable ChangeColumns of(Destination table, Schema columns) {
    boolean isHistory = table.keeps() == Keeps.VERSIONS;
    if (!isHistory && !table.hasChangeColumns()) {
      return null;
    }
    return new ChangeColumns(
        TableLayout.positionOf(columns, AddedColumns.OPERATION),
        TableLayout.positionOf(columns, isHistory ? AddedColumns.VALID_FROM : AddedColumns.TIME),
        TableLayout.positionOf(columns, AddedColumns.POSITION));
  }

  public void fill(StructLike row, String op, long micros, @Nullable String binlogPosition) {
    row.set(operation, op);
    row.set(time, micros);
    row.set(position, binlogPosition);
  }
}
