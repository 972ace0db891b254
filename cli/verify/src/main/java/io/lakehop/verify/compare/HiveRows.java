package io.lakehop.verify.compare;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.util.DateTimeUtil;
import org.jspecify.annotations.Nullable;

/** Reads a Hive table for comparison, from the files that the metastore points to. */
record HiveRows(HiveView view, TableSchema schema) implements RowSource {

  @Override
  public void scan(Consumer<TextRow> each) throws IOException {
    int[] positions = TableLayout.positionsOf(view.schema(), schema, schema.columns());
    int[] key = schema.keyPositions();
    Optional<Integer> end =
        Keeps.of(view.ledger())
            .endColumn()
            .map(name -> TableLayout.positionOf(view.schema(), name));
    view.scan(
        Stream.concat(IntStream.of(positions).boxed(), end.stream()).collect(Collectors.toSet()),
        row -> {
          if (end.isPresent() && row.get(end.get(), Object.class) != null) {
            return;
          }
          @Nullable String[] cells = new String[positions.length];
          for (int i = 0; i < cells.length; i++) {
            Object value = row.get(positions[i], Object.class);
            cells[i] = value == null ? null : text(schema.columns().get(i).type(), value);
          }
          each.accept(TextRow.of(cells, key, ""));
        });
  }

  /** Does what {@link IcebergRows#text} does, for one of Iceberg's internal values. */
  static String text(ValueType type, Object internal) {
    return IcebergRows.text(plain(type, internal));
  }

  private static Object plain(ValueType type, Object internal) {
    return switch (type.kind()) {
      case DATE -> LocalDate.ofEpochDay((Integer) internal);
      case TIMESTAMP, TIMESTAMPTZ -> DateTimeUtil.timestampFromMicros((Long) internal);
      default -> internal;
    };
  }
}
