package io.lakehop.lake.write;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.index.KeyList;
import io.lakehop.iceberg.index.KeyMaker;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.iceberg.write.Changes;
import io.lakehop.iceberg.write.DataFileWriter;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.TableSchema;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream's records that do not parse to a table of their own. That table is keyed by
 * partition and offset, so a record that is read twice is there once, and a record that parses in a
 * replay is deleted from it.
 */
final class DeadLetters {

  private static final long LATEST_TIME = Instant.parse("9999-12-31T00:00:00Z").toEpochMilli();
  private static final int BYTES_PER_ROW = 200;

  private final Table table;
  private final DataFileWriter files;
  private final int[] positions;
  private final KeyMaker keys;
  private final StructLike keyRow;
  private final List<Long> reached;
  private @Nullable OffsetSet earlier;
  private KeyList parsedNow = new KeyList();

  DeadLetters(Lake lake, Destination destination, Feed feed) {
    TableSchema schema = destination.schema();
    this.table = lake.load(destination.place());
    this.files = new DataFileWriter(destination, table, Lakes.format(lake, destination, table));
    this.positions = TableLayout.positionsOf(files.schema(), schema, schema.columns());
    this.keys = KeyMaker.of(table, schema);
    this.keyRow = GenericRecord.create(keys.schema());
    this.reached =
        table.currentSnapshot() == null
            ? List.of()
            : StoredOffsets.read(table, feed).orElse(List.of());
  }

  void add(int partition, TopicRecord record, String reason) throws IOException {
    Runnable fill =
        () -> {
          StructLike row = files.row();
          row.set(positions[0], record.key() == null ? null : ByteBuffer.wrap(record.key()));
          row.set(positions[1], record.value() == null ? null : ByteBuffer.wrap(record.value()));
          row.set(positions[2], reason);
          long time = record.timestamp();
          row.set(positions[3], time < 0 || time > LATEST_TIME ? null : (Object) (time * 1000));
          row.set(positions[4], partition);
          row.set(positions[5], record.offset());
        };
    fill.run();
    files.add(key(partition, record.offset()), BYTES_PER_ROW + record.bytes(), fill);
  }

  /** Deletes the dead letter, if there is one, of a record that now has a row. */
  void forget(int partition, long offset) throws IOException {
    if (offset < Offsets.of(reached, partition)) {
      if (earlier == null) {
        earlier = OffsetSet.inIceberg(table);
      }
      if (earlier.contains(partition, offset)) {
        parsedNow.add(key(partition, offset));
      }
    }
  }

  private Key key(int partition, long offset) throws IOException {
    keyRow.set(0, offset);
    keyRow.set(1, partition);
    return keys.of(keyRow);
  }

  long bufferedBytes() {
    return files.bufferedBytes() + (long) parsedNow.size() * BYTES_PER_ROW;
  }

  Changes flush() throws IOException {
    Changes changes = new Changes(files.finish(), parsedNow);
    parsedNow = new KeyList();
    return changes;
  }

  void abandon() {
    files.abandon();
  }
}
