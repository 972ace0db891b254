package io.lakehop.lake.write;

import io.lakehop.contract.config.HiveOptions;
import io.lakehop.contract.config.PartitionField;
import io.lakehop.contract.config.StreamConfig;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.Offsets;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.ValueType.Kind;
import io.lakehop.lake.catalog.AddedColumns;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.catalog.Layout;
import io.lakehop.lake.catalog.Place;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.consume.Fetched;
import io.lakehop.lake.locate.Key;
import io.lakehop.lake.locate.KeyList;
import io.lakehop.lake.locate.KeyMaker;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/**
 * Writes a stream's records that do not parse to a table of their own. That table is a mirror whose
 * key is the record's place in Kafka, so a record that is read twice is still there once, and one
 * that parses when it is read again leaves it.
 */
public final class DeadLetters {

  private static final String TIME = "_kafka_time";
  private static final long LATEST_TIME = Instant.parse("9999-12-31T00:00:00Z").toEpochMilli();
  private static final int BYTES_PER_ROW = 200;

  private final Table table;
  private final DataFiles files;
  private final int[] positions;
  private final KeyMaker keys;
  private final StructLike keyRow;
  private final List<Long> reached;
  private @Nullable OffsetSet earlier;
  private KeyList parsedNow = new KeyList();

  DeadLetters(Lake lake, Destination destination, Feed feed) {
    TableSchema schema = destination.schema();
    this.table = lake.load(destination.place());
    this.files = new DataFiles(lake, destination, table);
    this.positions = Layout.positionsOf(files.schema(), schema, schema.columns());
    this.keys = KeyMaker.of(table, schema);
    this.keyRow = GenericRecord.create(keys.schema());
    this.reached =
        table.currentSnapshot() == null
            ? List.of()
            : StoredOffsets.read(table, feed).orElse(List.of());
  }

  /** The table for the dead letters of a stream's table. */
  public static Destination beside(Lake lake, Destination rows) {
    List<Column> columns = new ArrayList<>();
    AddedColumns.add(columns, "_key", Kind.BINARY);
    AddedColumns.add(columns, "_value", Kind.BINARY);
    AddedColumns.add(columns, "_reason", Kind.STRING);
    AddedColumns.add(columns, TIME, Kind.TIMESTAMPTZ);
    HiveOptions.Level day =
        new HiveOptions.Level("dt", new PartitionField(PartitionField.Transform.DAY, TIME, 0));
    Place place = rows.place();
    return new Destination(
        lake.place(place.store(), place.database(), place.name() + StreamConfig.DEAD_LETTERS),
        "the dead letters of " + rows.owner(),
        Mode.MIRROR,
        AddedColumns.withOrigin(rows.schema().table(), 1, columns, true),
        List.of(),
        TableOptions.DEFAULTS
            .withAdopt(rows.options().adopt())
            .withUpkeep(rows.options().upkeep())
            .withHive(HiveOptions.partitionedBy(List.of(day))));
  }

  void add(int partition, Fetched.Change record, String reason) throws IOException {
    Runnable fill =
        () -> {
          StructLike row = files.row();
          row.set(positions[0], record.key() == null ? null : ByteBuffer.wrap(record.key()));
          row.set(positions[1], record.value() == null ? null : ByteBuffer.wrap(record.value()));
          row.set(positions[2], reason);
          row.set(
              positions[3],
              record.timestamp() < 0 || record.timestamp() > LATEST_TIME
                  ? null
                  : (Object) (record.timestamp() * 1000));
          row.set(positions[4], partition);
          row.set(positions[5], record.offset());
        };
    fill.run();
    files.add(key(partition, record.offset()), BYTES_PER_ROW + record.bytes(), fill);
  }

  /** Hears of a record that has a row in the stream's table. */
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

  Written.Changes flush() throws IOException {
    Written.Changes changes = new Written.Changes(files.finish(), parsedNow);
    parsedNow = new KeyList();
    return changes;
  }

  void abandon() {
    files.abandon();
  }
}
