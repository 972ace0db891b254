package io.lakehop.lake.write;

import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.lake.decode.MirrorDecoder;
import io.lakehop.lake.decode.RowParser;
import io.lakehop.lake.order.PackedRows;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import java.io.IOException;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;

/** Reads the keys and rows that an {@link UpsertWriter} holds as bytes. Not thread-safe. */
interface RowCodec {
  boolean knows(int version);

  /** Fills a row that has only the key's columns. */
  void readKey(int version, byte[] bytes, int from, int to, StructLike key) throws IOException;

  void readRow(int version, byte[] bytes, int from, int to, StructLike row) throws IOException;

  /** The JSON that hop 1 and derived tables write, or a stream's {@link PackedRows}. */
  static RowCodec of(Destination destination, Schema table) {
    TableSchema schema = destination.schema();
    int[] key = IntStream.range(0, schema.key().size()).toArray();
    return destination.mode() == Mode.STREAM_MIRROR
        ? new Packed(key, TableLayout.positionsOf(table, schema, schema.columns()))
        : new OfJson(
            new RowParser(schema.keyColumns(), key),
            new MirrorDecoder(destination.earlier(), schema, table));
  }

  /** Rows of any of a table's schema versions. */
  record OfJson(RowParser keys, MirrorDecoder rows) implements RowCodec {
    @Override
    public boolean knows(int version) {
      return rows.knows(version);
    }

    @Override
    public void readKey(int version, byte[] bytes, int from, int to, StructLike key)
        throws IOException {
      keys.parse(bytes, from, to, key);
    }

    @Override
    public void readRow(int version, byte[] bytes, int from, int to, StructLike row)
        throws IOException {
      rows.decode(version, bytes, from, to, row);
    }
  }

  /** Rows that already have the table's columns. */
  final class Packed implements RowCodec {
    private final int[] keyPositions;
    private final int[] positions;

    private Packed(int[] keyPositions, int[] positions) {
      this.keyPositions = keyPositions;
      this.positions = positions;
    }

    @Override
    public boolean knows(int version) {
      return true;
    }

    @Override
    public void readKey(int version, byte[] bytes, int from, int to, StructLike key) {
      PackedRows.unpack(bytes, from, to, keyPositions, key);
    }

    @Override
    public void readRow(int version, byte[] bytes, int from, int to, StructLike row) {
      PackedRows.unpack(bytes, from, to, positions, row);
    }
  }
}
