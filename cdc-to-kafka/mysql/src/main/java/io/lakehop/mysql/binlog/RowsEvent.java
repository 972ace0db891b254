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
  private final int number;
  private final boolean hidesCascades;
  private final RowImage before;
  private final RowImage after;

  /** {@code event} is at the column count. A partial update may hold JSON differences. */
  RowsEvent(
      TableMap map,
      Operation operation,
      ByteReader event,
      boolean partial,
      int number,
      boolean hidesCascades) {
    this.number = number;
    this.hidesCascades = hidesCascades;
    this.partial = partial;
    this.map = map;
    this.operation = operation;
    this.rows = event;
    boolean isKnown = true;
    for (ColumnLayout column : map.columns()) {
      isKnown &= column.storage() != ColumnLayout.Storage.UNKNOWN;
    }
    this.readable = isKnown;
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

  /** Counts the rows events of a transaction from 0, whatever their tables. */
  public int number() {
    return number;
  }

  /** Whether foreign keys acted on these rows, and the server logs nothing of what they changed. */
  public boolean hidesCascades() {
    return hidesCascades;
  }

  /** Whether every column has a known storage type, without which the rows cannot be parsed. */
  public boolean isReadable() {
    return readable;
  }

  /** Whether the rows are readable, and each image has the first {@code columns} columns. */
  public boolean isComplete(int columns) {
    return readable && before.hasColumns(columns) && after.hasColumns(columns);
  }

  /**
   * Whether the rows before the change have a column. An insert's count as both before and after.
   */
  public boolean logsBefore(int column) {
    return before.has(column);
  }

  public boolean logsAfter(int column) {
    return after.has(column);
  }

  /** Visits the before and after image of each row. For an insert or a delete they are the same. */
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
