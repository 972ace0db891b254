package io.lakehop.cli;

import io.lakehop.hive.files.HiveColumn;
import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import io.lakehop.model.text.TextTable;
import java.io.IOException;
import java.time.LocalDate;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hive.metastore.api.Partition;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.Types;

/** Reads the demo's results back from Iceberg and Hive, to print them. */
final class DemoQuery {
  private static final Schema ID =
      new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));

  private static final List<HiveColumn> ID_COLUMN =
      List.of(new HiveColumn("id", Types.LongType.get(), 0));

  private DemoQuery() {}

  static String hivePartitions(Config config) throws IOException {
    TextTable table = new TextTable("PARTITION", "FILES", "ORDERS", "_SUCCESS");
    try (Lake lake = Lakes.open(config)) {
      HiveWarehouse hive = HiveWarehouse.of(lake);
      HiveFolder folder = hive.folder(lake.place(Store.HIVE, "shop", "orders"));
      for (Partition partition :
          hive.metastore().call(thrift -> thrift.get_partitions("shop", "orders", (short) -1))) {
        String name = "dt=" + partition.getValues().get(0);
        List<FileStatus> files = folder.dataFiles(new Path(partition.getSd().getLocation()));
        AtomicLong orders = new AtomicLong();
        for (FileStatus file : files) {
          folder.read(
              file.getPath(), ID_COLUMN, GenericRecord.create(ID), row -> orders.incrementAndGet());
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
    try (Lake lake = Lakes.open(config);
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
