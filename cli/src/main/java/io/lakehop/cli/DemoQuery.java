package io.lakehop.cli;

import io.lakehop.cli.print.TextTable;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.wire.TableName;
import io.lakehop.lake.catalog.Lake;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;

/** The query that the demo ends with. */
final class DemoQuery {
  private DemoQuery() {}

  static String ordersByDay(Config config) throws IOException {
    SortedMap<LocalDate, Long> orders = new TreeMap<>();
    Map<LocalDate, BigDecimal> revenue = new HashMap<>();
    try (Lake lake = new Lake(config);
        CloseableIterable<Record> rows =
            IcebergGenerics.read(lake.load(new TableName("shop", "orders")))
                .select("created_at", "amount")
                .build()) {
      for (Record row : rows) {
        LocalDate day = ((LocalDateTime) row.getField("created_at")).toLocalDate();
        orders.merge(day, 1L, Long::sum);
        revenue.merge(day, (BigDecimal) row.getField("amount"), BigDecimal::add);
      }
    }
    TextTable table = new TextTable("DAY", "ORDERS", "REVENUE");
    orders.forEach((day, count) -> table.add(day, count, revenue.get(day)));
    return table.toString();
  }
}
