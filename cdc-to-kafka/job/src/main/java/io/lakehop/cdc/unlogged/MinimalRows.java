package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ChangeWriter;
import io.lakehop.cdc.table.IndexedRows;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.OwedWork.Moment;
import io.lakehop.mysql.binlog.RowImage;
import io.lakehop.mysql.binlog.RowsEvent;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.UnreadableRow;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Completes the rows of a session that logs only some columns, from the rows before them. */
final class MinimalRows {
  private static final String REASON = "a session logged only part of a row";

  private final RowIndexes indexes;

  MinimalRows(RowIndexes indexes) {

    this.indexes = indexes;
  }

  /** Whether an event leaves out values that the table is sent, and that the rows had before it. */
  static boolean needsRowsBefore(RowsEvent event, CapturedTable table) {
    TableSchema schema = requireNonNull(table.schema());
    int width = schema.columns().size() + schema.excluded().size();
    boolean isChangelog = table.topic().mode() == Mode.CHANGELOG;
    if (event.isComplete(width)
        || !event.isReadable()
        || event.operation() == Operation.INSERT
        || (event.operation() == Operation.DELETE && !isChangelog)) {
      return false;
    }
    return requireNonNull(table.history().definition()).hasUniqueKey()
        && IntStream.range(0, width)
            .filter(
                column -> schema.excluded().stream().noneMatch(left -> left.position() == column))
            .anyMatch(
                column -> !event.logsBefore(column) && (isChangelog || !event.logsAfter(column)));
  }

  /** The cells, if none is missing. */
  static String @Nullable [] whole(@Nullable String[] cells) {
    String[] known = new String[cells.length];
    for (int i = 0; i < cells.length; i++) {
      String cell = cells[i];
      if (cell == null) {
        return null;
      }
      known[i] = cell;
    }
    return known;
  }

  /** The later cells, with the earlier ones where those are missing. */
  static @Nullable String[] over(@Nullable String[] earlier, @Nullable String[] later) {
    @Nullable String[] cells = new String[later.length];
    for (int i = 0; i < cells.length; i++) {
      cells[i] = later[i] == null ? earlier[i] : later[i];
    }
    return cells;
  }

  /**
   * Sends one row. A mirror's row that can't be completed is looked up by its key.
   *
   * @throws UnreadableRow if that won't do either
   */
  void send(
      CapturedTable table,
      Operation operation,
      BinlogEncoder encoder,
      RowImage before,
      RowImage after,
      ChangeWriter writer,
      Moment at) {
    @Nullable String[] old = operation == Operation.INSERT ? null : encoder.cells(before, before);
    @Nullable String[] logged = operation == Operation.DELETE ? null : encoder.cells(before, after);
    byte[] oldKey = old == null ? null : key(table, old);
    if (old != null && oldKey != null) {
      old = withStored(table, oldKey, old);
    }
    String[] wholeOld = old == null ? null : whole(old);
    if (old != null && wholeOld == null && writer.needsValueBefore()) {
      throw new UnreadableRow(REASON);
    }
    EncodedRow replaced =
        oldKey == null
            ? null
            : wholeOld != null && writer.needsValueBefore()
                ? table.cells().row(wholeOld)
                : EncodedRow.ofKey(oldKey);
    if (logged == null) {
      writer.send(replaced, null);
      return;
    }
    @Nullable String[] cells = old == null ? logged : over(old, logged);
    String[] row = whole(cells);
    if (row != null && !lacksGenerated(table, after)) {
      writer.send(replaced, table.cells().row(row));
      return;
    }
    if (writer.needsValueBefore()) {
      throw new UnreadableRow(REASON);
    }
    byte[] key = key(table, cells);
    if (!Arrays.equals(oldKey, key)) {
      writer.send(replaced, null);
      writer.announce(key);
    }
    table.pending().lookUp(table.lookupOf(key), at);
  }

  private static byte[] key(CapturedTable table, @Nullable String[] cells) {
    TableDefinition definition = requireNonNull(table.history().definition());
    int[] positions = definition.schema().keyPositions();
    @Nullable String[] picked = new String[positions.length];
    for (int i = 0; i < positions.length; i++) {
      picked[i] = cells[positions[i]];
    }
    String[] key = whole(picked);
    if (key == null || !definition.hasUniqueKey()) {
      throw new UnreadableRow(REASON);
    }
    return table.cells().key(List.of(key));
  }

  private @Nullable String[] withStored(
      CapturedTable table, byte[] key, @Nullable String[] logged) {
    IndexedRows rows = whole(logged) == null ? indexes.usable(table) : null;
    String[] stored =
        rows == null
                || (table.pending().hasLookups() && table.pending().isLookedUp(table.lookupOf(key)))
            ? null
            : rows.row(key);
    return stored == null ? logged : over(stored, logged);
  }

  /** A generated column that was not logged may have changed with those that were. */
  private static boolean lacksGenerated(CapturedTable table, RowImage after) {
    TableDefinition definition = requireNonNull(table.history().definition());
    TableSchema schema = definition.schema();
    return definition.traits().generated().stream()
        .anyMatch(
            name ->
                schema.column(name).isPresent() && !after.has(schema.sourceNames().indexOf(name)));
  }
}
