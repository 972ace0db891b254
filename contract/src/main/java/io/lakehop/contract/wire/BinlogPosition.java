package io.lakehop.contract.wire;

import java.io.Serializable;
import java.util.Comparator;

/** A place in the binlog of one server. */
public record BinlogPosition(String file, long offset)
    implements Comparable<BinlogPosition>, Serializable {
  // A file's number gains a digit after 999999, so a longer name is a later file.
  private static final Comparator<BinlogPosition> ORDER =
      Comparator.<BinlogPosition>comparingInt(position -> position.file.length())
          .thenComparing(BinlogPosition::file)
          .thenComparingLong(BinlogPosition::offset);

  /** Where a file's first event is. */
  public static BinlogPosition startOf(String file) {
    return new BinlogPosition(file, 4);
  }

  public boolean hasReached(BinlogPosition other) {
    return compareTo(other) >= 0;
  }

  @Override
  public int compareTo(BinlogPosition other) {
    return ORDER.compare(this, other);
  }

  @Override
  public String toString() {
    return file + ":" + offset;
  }
}
