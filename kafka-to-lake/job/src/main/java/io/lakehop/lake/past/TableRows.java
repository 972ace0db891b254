package io.lakehop.lake.past;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.index.FileRows;
import io.lakehop.iceberg.index.Key;
import io.lakehop.iceberg.index.KeyMaker;
import io.lakehop.iceberg.parquet.IcebergFiles;
import io.lakehop.iceberg.parquet.PositionReader;
import io.lakehop.iceberg.parquet.Utf8Text;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.lake.decode.MirrorDecoder;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/** Makes a lake table's rows, from records or from its own files. Not thread-safe. */
final class TableRows {
  private static final int BYTES_PER_VALUE = 32;

  private final TargetTable target;
  private final Table table;
  private final Schema schema;
  private final GenericRecord empty;
  private final MirrorDecoder values;
  private final MirrorDecoder keys;
  private final Set<Integer> versionsWithKey;
  private final KeyMaker keyMaker;
  private final StructLike keyRow;
  private final int[] keyPositions;
  private final int[] sentPositions;
  private final int[] widened;

  interface Visitor {
    void row(GenericRecord row) throws IOException;
  }

  TableRows(TargetTable target, Table table) {
    Destination rows = target.rows();
    TableSchema latest = rows.schema();
    this.target = target;
    this.table = table;
    this.schema = HiddenColumns.written(table);
    this.empty = GenericRecord.create(schema);
    this.values = new MirrorDecoder(rows.earlier(), latest, schema);
    this.keys =
        new MirrorDecoder(
            rows.earlier().stream().map(TableRows::keyOf).toList(), keyOf(latest), schema);
    this.versionsWithKey =
        Stream.concat(rows.earlier().stream(), Stream.of(latest))
            .filter(version -> keyIds(version).equals(keyIds(latest)))
            .map(TableSchema::version)
            .collect(Collectors.toSet());
    this.keyMaker = KeyMaker.of(table, latest);
    this.keyRow = GenericRecord.create(keyMaker.schema());
    this.keyPositions = TableLayout.positionsOf(schema, latest, latest.keyColumns());
    this.sentPositions = TableLayout.positionsOf(schema, latest, latest.sent().columns());
    this.widened = TableLayout.widenedPositions(schema, latest);
  }

  private static TableSchema keyOf(TableSchema version) {
    TableSchema sent = version.sent();
    return sent.with(sent.version(), sent.keyColumns());
  }

  private static Set<Integer> keyIds(TableSchema version) {
    return Set.copyOf(Column.ids(version.sent().keyColumns()));
  }

  Schema schema() {
    return schema;
  }

  /**
   * The key of the present row that a change replaces.
   *
   * @throws IOException with a clause that says why the record can't be read
   */
  Key keyOf(Change change) throws IOException {
    int version =
        change.version == RowHeaders.EARLIER_GENERATION
            ? target.rows().schema().version()
            : change.version;
    GenericRecord row = empty.copy();
    if (change.key != null && versionsWithKey.contains(version)) {
      keys.decode(version, change.key, 0, change.key.length, row);
    } else if (change.key != null && change.row != null && values.knows(version)) {
      values.decode(version, change.row, 0, change.row.length, row);
    } else {
      throw new IOException("Lakehop did not write it");
    }
    return keyOf(row);
  }

  Key keyOf(StructLike row) throws IOException {
    for (int i = 0; i < keyPositions.length; i++) {
      keyRow.set(i, row.get(keyPositions[i], Object.class));
    }
    return keyMaker.of(keyRow);
  }

  /** The row that a change other than a delete holds. Lakehop's own columns are NULL in it. */
  GenericRecord rowOf(Change change) {
    byte[] json = requireNonNull(change.row);
    GenericRecord row = empty.copy();
    try {
      values.decode(change.version, json, 0, json.length, row);
    } catch (IOException e) {
      throw target.unreadable(change.partition, change.offset, e.getMessage());
    }
    IntStream.of(widened).forEach(position -> TableLayout.widen(row, position));
    return row;
  }

  /** Whether two rows agree in every column that MySQL has. */
  boolean haveSameValues(GenericRecord one, GenericRecord other) {
    return IntStream.of(sentPositions)
        .allMatch(position -> Objects.equals(valueAt(one, position), valueAt(other, position)));
  }

  void copyValues(GenericRecord from, GenericRecord to) {
    IntStream.of(sentPositions).forEach(position -> to.set(position, from.get(position)));
  }

  private static @Nullable Object valueAt(GenericRecord row, int position) {
    Object value = row.get(position);
    return value == null ? null : Utf8Text.decoded(value);
  }

  /** Reads rows back from a data file. A nested column, which only users can add, is left NULL. */
  void read(FileRows rows, Visitor visitor) throws IOException {
    Schema flat =
        new Schema(
            schema.columns().stream()
                .filter(field -> IcebergFiles.FLAT_TYPES.contains(field.type().typeId()))
                .toList());
    int[] positions = flat.columns().stream().mapToInt(schema.columns()::indexOf).toArray();
    try {
      PositionReader.read(
          table.io().newInputFile(rows.file()),
          flat,
          rows.positions(),
          stored -> {
            GenericRecord row = empty.copy();
            for (int i = 0; i < positions.length; i++) {
              row.set(positions[i], stored.get(i, Object.class));
            }
            try {
              visitor.row(row);
            } catch (IOException e) {
              throw new UncheckedIOException(e);
            }
          });
    } catch (UncheckedIOException e) {
      throw requireNonNull(e.getCause());
    }
  }

  /** The approximate memory that a row holds. */
  static long bytesOf(GenericRecord row) {
    long bytes = (long) row.size() * BYTES_PER_VALUE;
    for (int i = 0; i < row.size(); i++) {
      Object value = row.get(i);
      bytes +=
          value instanceof Utf8Text text
              ? text.utf8().remaining()
              : value instanceof String text
                  ? 2L * text.length()
                  : value instanceof ByteBuffer binary ? binary.remaining() : 0;
    }
    return bytes;
  }
}
