package io.lakehop.sql.changelog;

import io.lakehop.iceberg.changes.TableChanges;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;

/**
 * Cancels a deleted row against an added row that is equal in the columns read, as after a resync
 * or an update of another column. Beyond a memory budget it passes both on, which is correct too.
 */
final class ChangeNetting implements TableChanges.Listener {
  private static final long BUDGET = 16 << 20;
  private static final int BYTES_PER_ROW = 150;

  private final List<Types.NestedField> columns;
  private final RowDataSerializer serializer;
  private final Consumer<RowData> output;
  private final Map<BinaryRowData, Integer> gone = new LinkedHashMap<>();
  private final List<RowData> come = new ArrayList<>();
  private long bytes;

  ChangeNetting(List<Types.NestedField> columns, Consumer<RowData> output) {
    this.columns = columns;
    this.serializer = new RowDataSerializer(FlinkRows.type(columns));
    this.output = output;
  }

  @Override
  public void deleted(StructLike row) {
    BinaryRowData packed = pack(row);
    gone.merge(packed, 1, Integer::sum);
    count(packed);
  }

  @Override
  public void added(StructLike row) {
    if (gone.isEmpty()) {
      output.accept(FlinkRows.of(row, columns));
      return;
    }
    BinaryRowData packed = pack(row);
    if (gone.containsKey(packed)) {
      gone.computeIfPresent(packed, (same, copies) -> copies == 1 ? null : copies - 1);
    } else {
      come.add(packed);
      count(packed);
    }
  }

  private BinaryRowData pack(StructLike row) {
    return serializer.toBinaryRow(FlinkRows.of(row, columns)).copy();
  }

  private void count(BinaryRowData row) {
    bytes += BYTES_PER_ROW + row.getSizeInBytes();
    if (bytes > BUDGET) {
      end();
    }
  }

  @Override
  public void end() {
    gone.forEach(
        (row, copies) -> {
          for (int i = 0; i < copies; i++) {
            // An operator may change the kind of the row that it is given.
            RowData copy = row.copy();
            copy.setRowKind(RowKind.DELETE);
            output.accept(copy);
          }
        });
    come.forEach(output);
    gone.clear();
    come.clear();
    bytes = 0;
  }
}
