package io.lakehop.bench.check;

import io.lakehop.hive.files.HiveColumn;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.config.StreamColumn;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

/** The columns of the benchmark's tables. */
public final class BenchSchemas {
  public static final List<StreamColumn> ORDERS =
      columns(
          "id bigint, customer_id bigint, product_id bigint, status string, quantity int, amount decimal(10,2), shipping_address string, note string, created_at timestamp, updated_at timestamptz");
  public static final List<StreamColumn> CLICKS =
      columns("uid bigint, courseid int, deviceid int, ts timestamp-millis");
  public static final int UPDATED_AT = 9;
  static final int CREATED_AT = 8;

  private BenchSchemas() {}

  private static List<StreamColumn> columns(String all) {
    return Stream.of(all.split(", "))
        .map(column -> column.split(" ", 2))
        .map(parts -> StreamColumn.parse(parts[0], parts[1]))
        .toList();
  }

  /** The Iceberg schema of these columns. If {@code keyed}, the first column is the key. */
  public static Schema schema(List<StreamColumn> columns, boolean keyed) {
    return new Schema(
        IntStream.range(0, columns.size())
            .mapToObj(
                i ->
                    Types.NestedField.optional(
                        i + 1, columns.get(i).name(), TableLayout.typeOf(columns.get(i).type())))
            .map(field -> keyed && field.fieldId() == 1 ? field.asRequired() : field)
            .toList(),
        keyed ? Set.of(1) : Set.of());
  }

  public static List<HiveColumn> hiveColumns() {
    return schema(ORDERS, false).columns().stream()
        .map(field -> new HiveColumn(field.name(), field.type(), field.fieldId() - 1))
        .toList();
  }
}
