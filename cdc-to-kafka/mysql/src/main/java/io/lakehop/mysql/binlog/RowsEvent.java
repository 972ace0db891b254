package io.lakehop.mysql.binlog;

import io.lakehop.model.position.Operation;
import java.util.BitSet;
import java.util.function.BiConsumer;

/** The rows that one event inserts, updates or deletes in one table. */
public final class RowsEvent {
  private final TableMap map;
  private final Operation operation;
  private final ByteReader rows;
  private final boolean readable;
  private final boolean partial;
  private final RowImage before;
  private final RowImage after;

  /** Starts at the event's column count. A partial update may hold differences for JSON values. */
  RowsEvent(TableMap map, Operation operation, ByteReader event, boolean partial) {
    this.partial = partial;
    this.map = map;
    this.operation = operation;
    this.rows = event;
    this.readable =
        map.columns().stream()
            .noneMatch(column -> column.storage() == ColumnLayout.Storage.UNKNOWN);
    int bitmapBytes = (event.packedNumber() + 7) / 8;
    this.before =
        new RowImage(map.columns(), BitSet.valueOf(event.take(bitmapBytes)), event.array());
    this.after =
        operation == Operation.UPDATE
            ? new RowImage(map.columns(), BitSet.valueOf(event.take(bitmapBytes)), event.array())
            : before;
  }

  public TableMap map() {
    return map;
  }

  public Operation operation() {
    return operation;
  }

  /** Whether {@link #forEachRow} can find the rows. */
  public boolean isReadable() {
    return readable;
  }

  /** Whether the rows can be found, and have each of the first so many columns. */
  public boolean isComplete(int columns) {
    return readable && before.hasColumns(columns) && after.hasColumns(columns);
  }

  /** Gives each row before and after. For an insert or a delete, those are the same image. */
  public void forEachRow(BiConsumer<RowImage, RowImage> visitor) {
    ByteReader rest =
        new ByteReader(rows.array(), rows.position(), rows.position() + rows.remaining());
    while (rest.remaining() > 0) {
      before.read(rest);
      if (operation == Operation.UPDATE) {
        if (partial) {
          after.readOptions(rest);
        }
        after.read(rest);
      }
      visitor.accept(before, after);
    }
  }
}
