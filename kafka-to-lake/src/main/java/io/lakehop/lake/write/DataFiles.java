package io.lakehop.lake.write;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.wire.Mode;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.HiddenColumns;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.decode.MirrorDecoder;
import io.lakehop.lake.hive.HiveColumn;
import io.lakehop.lake.hive.HiveFolder;
import io.lakehop.lake.hive.HiveLayout;
import io.lakehop.lake.hive.Partitioner;
import io.lakehop.lake.locate.Key;
import io.lakehop.lake.locate.KeyList;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.flink.util.IOUtils;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.types.Type;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows into parquet files, each of one partition. Only a few files are open at once: the
 * rows of further partitions wait as their records, and are written one partition after another at
 * the end.
 */
final class DataFiles {
  private static final int MOST_OPEN = 16;
  private static final long BYTES_PER_OPEN_FILE = 2 << 20;
  private static final int BYTES_PER_KEY = 48;

  private final Table table;
  private final Schema schema;
  private final StructLike row;
  private final Partitions partitions;
  private final int[] widened;
  private final @Nullable HiveLayout layout;
  private final @Nullable Partitioner partitioner;
  private final @Nullable HiveFolder hiveFolder;
  private final @Nullable HiveColumn timeColumn;
  private final Map<PartitionKey, Open> open = new LinkedHashMap<>();
  private final Map<PartitionKey, List<Waiting>> waiting = new LinkedHashMap<>();
  private final List<Written.NewFile> closed = new ArrayList<>();
  private @Nullable Open lastUsed;
  private long horizon;
  private long heldBytes;
  private long latestTime = Written.Stretch.NO_TIME;

  private record Waiting(@Nullable Key key, Runnable fill) {}

  private record Open(RowFile file, KeyList keys) {}

  DataFiles(Lake lake, Destination destination, Table table) {
    this.table = table;
    this.schema = HiddenColumns.written(table);
    this.row = GenericRecord.create(schema);
    this.partitions = new Partitions(table.spec(), schema);
    this.widened = Layout.widenedPositions(schema, destination.schema());
    HiveLayout hive =
        destination.place().isHive() ? HiveLayout.of(schema, destination.options().hive()) : null;
    this.layout = hive;
    this.partitioner = hive == null ? null : new Partitioner(schema, hive);
    this.hiveFolder = destination.hasHiveFiles() ? lake.folder(destination.place()) : null;
    this.timeColumn =
        hive == null || destination.mode() != Mode.STREAM
            ? null
            : hive.timeLevel().map(HiveLayout.Level::source).orElse(null);
  }

  Schema schema() {
    return schema;
  }

  /** The row to fill before each {@link #add}. */
  StructLike row() {
    return row;
  }

  /**
   * Adds the row.
   *
   * @param fill fills the row in the same way once more, and keeps so many {@code bytes} alive
   */
  void add(@Nullable Key key, long bytes, Runnable fill) throws IOException {
    complete();
    if (timeColumn != null
        && row.get(timeColumn.position(), Object.class) instanceof Number time
        && time.longValue() <= horizon) {
      latestTime = Math.max(latestTime, time.longValue());
    }
    PartitionKey partition = partitions.key();
    if (partitions.next(row) || lastUsed == null) {
      lastUsed = open.get(partition);
    }
    if (lastUsed != null || open.size() < MOST_OPEN) {
      write(partition, key);
    } else {
      waiting
          .computeIfAbsent(partition.copy(), none -> new ArrayList<>())
          .add(new Waiting(key, fill));
      heldBytes += bytes;
    }
  }

  private void complete() {
    for (int position : widened) {
      MirrorDecoder.widen(row, position);
    }
    if (partitioner != null) {
      partitioner.fill(row);
    }
  }

  /** Writes the row to the file that was last used, or else to a new one of its partition. */
  private void write(PartitionKey place, @Nullable Key key) throws IOException {
    Open current = lastUsed;
    if (current == null) {
      PartitionKey own = place.copy();
      current =
          new Open(
              hiveFolder == null
                  ? RowFile.inIceberg(table, own)
                  : RowFile.inHive(hiveFolder, requireNonNull(layout), table.spec(), own),
              new KeyList());
      open.put(own, current);
      lastUsed = current;
    }
    current.file.write(row);
    if (key != null) {
      current.keys.add(key);
      heldBytes += BYTES_PER_KEY;
    }
    if (current.file.isFull()) {
      open.remove(place);
      lastUsed = null;
      closed.add(new Written.NewFile(current.file.close(), current.keys));
    }
  }

  void resetEventTime() {
    latestTime = Written.Stretch.NO_TIME;
    horizon = horizon();
  }

  /** The latest event time of the rows since it was reset, if it completes Hive partitions. */
  long eventTime() {
    return timeColumn == null || latestTime == Written.Stretch.NO_TIME
        ? Written.Stretch.NO_TIME
        : requireNonNull(partitioner).epochMillis(timeColumn, latestTime);
  }

  /**
   * The latest value of the time column that counts. One more than a day ahead is a mistake, which
   * would stop event time for good.
   */
  private long horizon() {
    long tomorrow = Instant.now().plus(Duration.ofDays(1)).toEpochMilli();
    return timeColumn != null && timeColumn.type().typeId() == Type.TypeID.DATE
        ? TimeUnit.MILLISECONDS.toDays(tomorrow)
        : tomorrow * 1000;
  }

  long bufferedBytes() {
    long bytes = heldBytes;
    for (Open current : open.values()) {
      bytes += BYTES_PER_OPEN_FILE + current.file.bytes();
    }
    return bytes;
  }

  /** Gives the files of all rows since the last call. */
  List<Written.NewFile> finish() throws IOException {
    closeOpen();
    for (var rows : waiting.entrySet()) {
      for (Waiting next : rows.getValue()) {
        next.fill.run();
        complete();
        write(rows.getKey(), next.key);
      }
      closeOpen();
    }
    List<Written.NewFile> files = List.copyOf(closed);
    waiting.clear();
    closed.clear();
    heldBytes = 0;
    // Its text would keep the last record alive.
    IntStream.range(0, row.size()).forEach(column -> row.set(column, null));
    return files;
  }

  private void closeOpen() throws IOException {
    for (Open current : open.values()) {
      closed.add(new Written.NewFile(current.file.close(), current.keys));
    }
    open.clear();
    lastUsed = null;
  }

  /** Closes and deletes the files that nobody was told of. */
  void abandon() {
    open.values()
        .forEach(
            current ->
                IOUtils.closeAllQuietly(
                    current.file::close, () -> table.io().deleteFile(current.file.location())));
    closed.forEach(
        file -> IOUtils.closeQuietly(() -> table.io().deleteFile(file.file().location())));
    open.clear();
    lastUsed = null;
    closed.clear();
  }
}
