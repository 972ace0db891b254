package io.lakehop.model.position;

import java.io.Serializable;

/** A position in the binlog of one server. */
public record BinlogPosition(String file, long offset)
    implements Comparable<BinlogPosition>, Serializable {
  /** The position of a file's first event. */
  public static BinlogPosition startOf(String file) {
    return new BinlogPosition(file, 4);
  }

  /**
   * Reads what {@link #toString} wrote, and throws a {@link NumberFormatException} for other text.
   */
  public static BinlogPosition parse(String text) {
    int colon = text.lastIndexOf(':');
    return new BinlogPosition(
        text.substring(0, Math.max(0, colon)), Long.parseLong(text.substring(colon + 1)));
  }

  /** Whether both files have the same base name. Only then are the positions comparable. */
  public boolean hasBaseOf(BinlogPosition other) {
    return file.regionMatches(0, other.file, 0, file.lastIndexOf('.') + 1)
        && file.lastIndexOf('.') == other.file.lastIndexOf('.');
  }

  public boolean hasReached(BinlogPosition other) {
    return compareTo(other) >= 0;
  }

  @Override
  public int compareTo(BinlogPosition other) {
    if (file.equals(other.file)) {
      return Long.compare(offset, other.offset);
    }
    // A file's number gains a digit after 999999, so a longer name is a later file.
    return file.length() == other.file.length()
        ? file.compareTo(other.file)
        : Integer.compare(file.length(), other.file.length());
  }

  @Override
  public String toString() {
    return file + ":" + offset;
  }
}
