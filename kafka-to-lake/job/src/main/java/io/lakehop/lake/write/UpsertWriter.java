package io.lakehop.lake.write;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.index.KeyMaker;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.DataFileWriter;
import io.lakehop.lake.decode.ChangeColumns;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.Lakes;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Buffers upserts and deletes, whose keys and rows are those of its {@link RowCodec}, and writes
 * the latest row of each key to data files in key order. No other writer may get the same keys. A
 * row that is replaced before the flush is never parsed. Not thread-safe.
 */
public final class UpsertWriter {
  private static final int HEAP_SHARE = 6;
  private static final int RECORDS_AT_ONCE = 32;
  private static final int BYTES_PER_RECORD = 120;

  /** A rank is a key's prefix. Keys that share one are sorted as objects, and all keys might. */
  private static final int BYTES_PER_TIED_RECORD = 280;

  private static final int BYTES_PER_EVENT = 250;

  private final Function<Schema, RowCodec> codecs;
  private final DataFileWriter files;
  private final GenericRecord keyRow;
  private final KeyMaker keyMaker;
  private final @Nullable ChangeColumns changeColumns;
  private final List<TopicRecord.Event> events = new ArrayList<>();
  private RowCodec codec;
  private ChangeBuffer changes;
  private KeyList keys;

  private long bytes;

  /** A key or a row does not parse. The message is a clause that says why. */
  public static final class UnreadableRow extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private UnreadableRow(@Nullable String reason) {
      super(reason);
    }
  }

  private record Tied(int record, Key key, StructLike keyRow) {}

  public UpsertWriter(Lake lake, Destination destination, Table table) {
    this(lake, destination, table, columns -> RowCodec.of(destination, columns));
  }

  UpsertWriter(Lake lake, Destination destination, Table table, Function<Schema, RowCodec> codecs) {
    this.codecs = codecs;
    this.files = new DataFileWriter(destination, table, Lakes.format(lake, destination, table));
    this.changeColumns = ChangeColumns.of(destination, files.schema());
    this.keyMaker = KeyMaker.of(table, destination.schema());
    this.keyRow = GenericRecord.create(keyMaker.schema());
    begin();
  }

  /** The bytes of heap that each writing thread may fill. */
  public static long budget(int threads) {
    return Math.min(512L << 20, Runtime.getRuntime().maxMemory() / HEAP_SHARE / threads);
  }

  /** Empties the buffer. The codec is replaced too, since it refers to its last page. */
  void begin() {
    codec = codecs.apply(files.schema());
    changes = new ChangeBuffer();
    keys = new KeyList();

    bytes = 0;
    events.clear();
  }

  public long bufferedBytes() {
    return bytes;
  }

  /** A null row deletes the key. Only the key is parsed now, and the row by the flush. */
  public void add(int schemaVersion, byte @Nullable [] key, byte @Nullable [] row) {
    if (!codec.knows(schemaVersion) || key == null) {
      throw new UnreadableRow("Lakehop did not write it");
    }
    try {
      codec.readKey(schemaVersion, key, 0, key.length, keyRow);
      keys.add(keyMaker.of(keyRow));
    } catch (IOException e) {
      throw new UnreadableRow(e.getMessage());
    }
    changes.add(schemaVersion, key, row);
    bytes +=
        (keyMaker.ranksAreKeys() || keyMaker.tiesAreShards()
                ? BYTES_PER_RECORD
                : BYTES_PER_TIED_RECORD)
            + key.length
            + (row == null ? 0 : row.length);
  }

  /** Adds a topic's record, whose event goes into the change columns if the table has those. */
  void add(int version, TopicRecord record) {
    add(version, record.key(), record.value());
    if (changeColumns != null) {
      events.add(requireNonNull(record.event()));
      bytes += BYTES_PER_EVENT;
    }
  }

  /** Writes the files of all changes since the last flush. */
  public synchronized Changes flush() throws IOException {
    KeyList deleted = new KeyList();
    int[] order = keys.orderOfRanks();
    KeyList sorted = keys.in(order);
    for (int from = 0, to = 0, fetched = 0; from < order.length; from = to) {
      if (from >= fetched) {
        fetched = Math.min(order.length, from + RECORDS_AT_ONCE);
        changes.fetchAhead(order, from, fetched);
      }
      to = writeRank(order, sorted, from, deleted);
    }
    Changes flushed = new Changes(files.finish(), deleted);
    begin();
    return flushed;
  }

  /** Writes all keys with the same rank as the key at {@code from}. Returns the next index. */
  private int writeRank(int[] order, KeyList sorted, int from, KeyList deleted) throws IOException {
    Key first = sorted.get(from);
    boolean oneKey = true;
    int to = from + 1;
    for (; to < order.length && sorted.get(to).rank() == first.rank(); to++) {
      oneKey &= sorted.get(to).equals(first);
    }
    if (oneKey) {
      write(order[to - 1], first, deleted);
    } else if (keyMaker.tiesAreShards()) {
      Map<Key, Integer> latest = new LinkedHashMap<>(2 * (to - from));
      for (int i = from; i < to; i++) {
        latest.put(sorted.get(i), order[i]);
      }
      int[] records = latest.values().stream().mapToInt(record -> record).toArray();
      int next = 0;
      for (Key key : latest.keySet()) {
        if (next % RECORDS_AT_ONCE == 0) {
          changes.fetchAhead(records, next, Math.min(records.length, next + RECORDS_AT_ONCE));
        }
        write(records[next++], key, deleted);
      }
    } else {
      for (Tied row : latestInOrder(Arrays.copyOfRange(order, from, to))) {
        write(row.record, row.key, deleted);
      }
    }
    return to;
  }

  private List<Tied> latestInOrder(int[] records) throws IOException {
    List<Tied> latest = new ArrayList<>();
    for (int record : records) {
      StructLike row = keyRow.copy();
      changes.readKey(record, codec, row);
      latest.add(new Tied(record, keys.get(record), row));
    }
    // The sort is stable, so a key's last change stays last.
    latest.sort((one, other) -> KeyMaker.compare(one.key, one.keyRow, other.key, other.keyRow));
    return IntStream.range(0, latest.size())
        .filter(i -> i + 1 == latest.size() || !latest.get(i + 1).key.equals(latest.get(i).key))
        .mapToObj(latest::get)
        .toList();
  }

  private void write(int record, Key key, KeyList deleted) throws IOException {
    if (changes.isDelete(record)) {
      deleted.add(key);
    } else {
      parse(record);
      files.add(key, 0, () -> parse(record));
    }
  }

  private void parse(int record) {
    try {
      changes.readValue(record, codec, files.row());
      if (changeColumns != null) {
        TopicRecord.Event event = events.get(record);
        changeColumns.fill(files.row(), event.operation(), event.epochMicros(), event.position());
      }
    } catch (IOException | NumberFormatException e) {
      throw new UnreadableRow(e.getMessage());
    }
  }

  /** Drops what was not flushed. */
  public synchronized void abandon() {
    files.abandon();
  }
}
