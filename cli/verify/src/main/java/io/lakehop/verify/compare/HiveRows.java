package io.lakehop.verify.compare;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.time.LocalDate;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Reads a Hive table for comparison, from the files that the metastore points to. */
record HiveRows(HiveView view, TableSchema schema) implements RowSource {

  @Override
  public void scan(Consumer<TextRow> each) throws IOException {
    int[] positions = TableLayout.positionsOf(view.schema(), schema, schema.columns());
    int[] key = schema.keyPositions();
    view.scan(
        IntStream.of(positions).boxed().collect(Collectors.toSet()),
        row -> {
          @Nullable String[] cells = new String[positions.length];
          for (int i = 0; i < cells.length; i++) {
            Object value = row.get(positions[i], Object.class);
            cells[i] =
                value == null
                    ? null
                    : IcebergRows.text(plain(schema.columns().get(i).type(), value));
          }
          each.accept(TextRow.of(cells, key, ""));
        });
  }

  private static Object plain(ValueType type, Object internal) {
    return switch (type.kind()) {
      case DATE -> LocalDate.ofEpochDay((Integer) internal);
      case TIMESTAMP, TIMESTAMPTZ -> DateTimeUtil.timestampFromMicros((Long) internal);
      default -> internal;
    };
  }
}
