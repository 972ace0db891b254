package io.lakehop.iceberg.write;

import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.model.process.Quietly;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows into data files, each of one partition. To bound memory, only a few files are open at
 * once. Rows of further partitions wait undecoded, and are written by {@link #finish}.
 */
public final class DataFileWriter {
  private static final int MOST_OPEN = 16;
  private static final long BYTES_PER_OPEN_FILE = 2 << 20;
  private static final int BYTES_PER_KEY = 48;

  private final Table table;
  private final Schema schema;
  private final StructLike row;
  private final PartitionKeys partitions;
  private final int[] widened;
  private final DataFileFormat format;
  private final Map<PartitionKey, Open> open = new LinkedHashMap<>();
  private final Map<PartitionKey, List<Waiting>> waiting = new LinkedHashMap<>();
  private final List<NewFile> closed = new ArrayList<>();
  private @Nullable Open lastUsed;

  private long heldBytes;

  private record Waiting(@Nullable Key key, Runnable fill) {}

  private record Open(RowFile file, KeyList keys) {}

  public DataFileWriter(Destination destination, Table table, DataFileFormat format) {
    this.table = table;
    this.schema = HiddenColumns.written(table);
    this.row = GenericRecord.create(schema);
    this.partitions = new PartitionKeys(table.spec(), schema);
    this.widened = TableLayout.widenedPositions(schema, destination.schema());
    this.format = format;
  }

  public Schema schema() {
    return schema;
  }

  /** The row to fill before each {@link #add}. */
  public StructLike row() {
    return row;
  }

  /**
   * Adds {@link #row}. If the row must wait, {@code fill} is run later to fill it again, and {@code
   * bytes} is the memory that {@code fill} keeps alive until then.
   */
  public void add(@Nullable Key key, long bytes, Runnable fill) throws IOException {
    complete();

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
      TableLayout.widen(row, position);
    }
    format.complete(row);
  }

  /** Writes the row to the file last used, or if there is none, to a new file of its partition. */
  private void write(PartitionKey place, @Nullable Key key) throws IOException {
    Open current = lastUsed;
    if (current == null) {
      PartitionKey own = place.copy();
      current = new Open(format.open(own), new KeyList());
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
      closed.add(new NewFile(current.file.close(), current.keys));
    }
  }

  public long bufferedBytes() {
    long bytes = heldBytes;
    for (Open current : open.values()) {
      bytes += BYTES_PER_OPEN_FILE + current.file.bytes();
    }
    return bytes;
  }

  /** Closes and returns the files of all rows since the last call. */
  public List<NewFile> finish() throws IOException {
    closeOpen();
    for (var rows : waiting.entrySet()) {
      for (Waiting next : rows.getValue()) {
        next.fill.run();
        complete();
        write(rows.getKey(), next.key);
      }
      closeOpen();
    }
    List<NewFile> files = List.copyOf(closed);
    waiting.clear();
    closed.clear();
    heldBytes = 0;
    // The row's Utf8Text values would keep the last record in memory.
    IntStream.range(0, row.size()).forEach(column -> row.set(column, null));
    return files;
  }

  private void closeOpen() throws IOException {
    for (Open current : open.values()) {
      closed.add(new NewFile(current.file.close(), current.keys));
    }
    open.clear();
    lastUsed = null;
  }

  /** Closes and deletes the files that {@link #finish} has not returned. */
  public void abandon() {
    for (Open current : open.values()) {
      Quietly.close(current.file::close, () -> table.io().deleteFile(current.file.location()));
    }
    closed.forEach(file -> Quietly.close(() -> table.io().deleteFile(file.file().location())));
    open.clear();
    lastUsed = null;
    closed.clear();
  }
}
