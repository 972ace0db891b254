package io.lakehop.mysql.binlog;

import io.lakehop.model.error.LakehopException;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Where the cells of one row lie within an event. It is reused from row to row. */
public final class RowImage {
  private static final int NULL = -1;
  private static final int ABSENT = -2;

  private final ColumnLayout[] layout;
  private final byte[] event;
  private final BitSet present;
  private final int[] starts;
  private final int[] lengths;
  private final BitSet jsonDiffs = new BitSet();

  RowImage(List<ColumnLayout> layout, BitSet present, byte[] event) {
    this.layout = layout.toArray(ColumnLayout[]::new);
    this.event = event;
    this.present = present;
    this.starts = new int[layout.size()];
    this.lengths = new int[layout.size()];
  }

  /** Moves to the next image: a NULL bitmap of the logged columns, then the other values. */
  void read(ByteReader rows) {
    int nullBits = rows.position();
    rows.skip((present.cardinality() + 7) / 8);
    int logged = 0;
    for (int column = 0; column < layout.length; column++) {
      if (!present.get(column)) {
        lengths[column] = ABSENT;
        continue;
      }
      if (isSet(nullBits, logged)) {
        lengths[column] = NULL;
      } else {
        ColumnLayout stored = layout[column];
        lengths[column] =
            stored.storage().hasLengthPrefix() ? rows.smallNumber(stored.width()) : stored.width();
        starts[column] = rows.position();
        rows.skip(lengths[column]);
      }
      logged++;
    }
  }

  /**
   * Reads the options before a partial update's after image. The only known option is followed by a
   * bit for each JSON column, which is set if its value is a list of differences.
   */
  void readOptions(ByteReader rows) {
    jsonDiffs.clear();
    int options = rows.packedNumber();
    if (options > 1) {
      throw LakehopException.setup(
          "The binlog has a partial update of a kind that this release can't read. Nothing after it was sent. Upgrade Lakehop.");
    }
    int bit = 0;
    for (int column = 0; options == 1 && column < layout.length; column++) {
      if (layout[column].storage() == ColumnLayout.Storage.JSON) {
        jsonDiffs.set(column, isSet(rows.position(), bit++));
      }
    }
    rows.skip((bit + 7) / 8);
  }

  private boolean isSet(int bitsAt, int bit) {
    return (event[bitsAt + (bit >> 3)] >> (bit & 7) & 1) != 0;
  }

  public boolean isJsonDiff(int column) {
    return jsonDiffs.get(column);
  }

  /** Whether each of the first {@code count} columns was logged. */
  boolean hasColumns(int count) {
    return present.nextClearBit(0) >= count;
  }

  /** Whether this after image may hold another value in a column than the before image. */
  public boolean mayDiffer(RowImage before, int column) {
    int length = lengths[column];
    return length != ABSENT
        && (length != before.lengths[column]
            || (length != NULL
                && !Arrays.equals(
                    event,
                    starts[column],
                    starts[column] + length,
                    event,
                    before.starts[column],
                    before.starts[column] + length)));
  }

  public byte[] event() {
    return event;
  }

  /** Whether the server logged a column. */
  public boolean has(int column) {
    return present.get(column);
  }

  public boolean isNull(int column) {
    return lengths[column] == NULL;
  }

  public int start(int column) {
    return starts[column];
  }

  public int length(int column) {
    return lengths[column];
  }
}
