package io.lakehop.cli;

import io.lakehop.cli.print.TextTable;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.wire.Store;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.hive.HiveColumn;
import io.lakehop.lake.hive.HiveFolder;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** The query that the demo ends with. */
final class DemoQuery {
  private static final Schema ID =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  private DemoQuery() {}

  static String hivePartitions(Config config) throws IOException {
    TextTable table = new TextTable("PARTITION", "FILES", "ORDERS", "_SUCCESS");
    try (Lake lake = new Lake(config)) {
      HiveFolder folder = lake.folder(lake.place(Store.HIVE, "shop", "orders"));
      for (Partition partition :
          lake.metastore().call(thrift -> thrift.get_partitions("shop", "orders", (short) -1))) {
        String name = "dt=" + partition.getValues().get(0);
        List<FileStatus> files =
            folder.dataFiles(new org.apache.hadoop.fs.Path(partition.getSd().getLocation()));
        AtomicLong orders = new AtomicLong();
        for (FileStatus file : files) {
          folder.read(
              file.getPath(),
              List.of(new HiveColumn("id", Types.LongType.get(), 0)),
              GenericRecord.create(ID),
              row -> orders.incrementAndGet());
        }
        table.add(
            name,
            files.size(),
            orders.get(),
            folder.files().exists(folder.resolve(name + "/_SUCCESS")) ? "yes" : "not yet");
      }
    }
    return table.toString();
  }

  static String ordersByDay(Config config) throws IOException {
    SortedMap<LocalDate, Record> days = new TreeMap<>();
    try (Lake lake = new Lake(config);
        CloseableIterable<Record> rows =
            IcebergGenerics.read(lake.load(lake.place(Store.ICEBERG, "shop", "daily_revenue")))
                .build()) {
      rows.forEach(row -> days.put((LocalDate) row.getField("order_date"), row));
    }
    TextTable table = new TextTable("DAY", "ORDERS", "REVENUE");
    days.forEach((day, row) -> table.add(day, row.getField("orders"), row.getField("revenue")));
    return table.toString();
  }
}
