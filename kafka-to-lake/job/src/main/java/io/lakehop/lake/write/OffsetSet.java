package io.lakehop.lake.write;

import io.lakehop.hive.publish.HiveView;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.TableLayout;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.longlong.Roaring64NavigableMap;

/**
 * The Kafka offsets that an append-only table has rows for. A million that have one row each take
 * 128 KB at most.
 */
public final class OffsetSet {
  private final Map<Integer, Roaring64NavigableMap> once = new TreeMap<>();
  private final Map<Integer, Map<Long, Integer>> again = new TreeMap<>();
  private long rows;
  private long rowsWithNoOrigin;
  private long adoptedRows;

  /** Reads a table's latest snapshot with Iceberg's own reader. */
  static OffsetSet inIceberg(Table table) throws IOException {
    OffsetSet set = new OffsetSet();
    try (CloseableIterable<Record> records =
        IcebergGenerics.read(table)
            .select(AddedColumns.PARTITION, AddedColumns.OFFSET)
            .reuseContainers()
            .build()) {
      for (Record record : records) {
        set.add(
            (Integer) record.getField(AddedColumns.PARTITION),
            (Long) record.getField(AddedColumns.OFFSET));
      }
    }
    set.adoptedRows =
        PropertyUtil.propertyAsLong(table.properties(), LakeProperties.ADOPTED_ROWS, 0);
    return set;
  }

  /** Reads the rows that a query engine would see, in either store. */
  public static OffsetSet in(Lake lake, Destination destination) throws IOException {
    if (!destination.place().isHive()) {
      return inIceberg(lake.load(destination.place()));
    }
    OffsetSet set = new OffsetSet();
    HiveView view = HiveView.of(lake, destination);
    int partition = TableLayout.positionOf(view.schema(), AddedColumns.PARTITION);
    int offset = TableLayout.positionOf(view.schema(), AddedColumns.OFFSET);
    view.scan(
        Set.of(partition, offset),
        row -> set.add(row.get(partition, Integer.class), row.get(offset, Long.class)));
    return set;
  }

  public void add(@Nullable Integer partition, @Nullable Long offset) {
    rows++;
    if (partition == null || offset == null) {
      rowsWithNoOrigin++;
    } else if (contains(partition, offset)) {
      again.computeIfAbsent(partition, none -> new HashMap<>()).merge(offset, 1, Integer::sum);
    } else {
      once.computeIfAbsent(partition, none -> new Roaring64NavigableMap()).addLong(offset);
    }
  }

  public boolean contains(int partition, long offset) {
    Roaring64NavigableMap set = rows > 0 ? once.get(partition) : null;
    return set != null && set.contains(offset);
  }

  /** How many rows have this offset. */
  public int count(int partition, long offset) {
    return contains(partition, offset)
        ? 1 + again.getOrDefault(partition, Map.of()).getOrDefault(offset, 0)
        : 0;
  }

  public Set<Integer> partitions() {
    return once.keySet();
  }

  /** In ascending order. */
  public LongStream offsets(int partition) {
    return once.getOrDefault(partition, new Roaring64NavigableMap()).stream();
  }

  public long rows() {
    return rows;
  }

  /** Counts the rows without an offset, beyond those that the table had when it was adopted. */
  public long rowsWithNoOrigin() {
    return Math.max(0, rowsWithNoOrigin - adoptedRows);
  }
}
