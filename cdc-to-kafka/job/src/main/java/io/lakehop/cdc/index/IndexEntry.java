package io.lakehop.cdc.index;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One version of a row.
 *
 * @param version of the schema that the value has
 * @param value null if the row was deleted
 * @param terms further texts by which the row can be found. None may begin as a key does
 */
public record IndexEntry(byte[] key, int version, byte @Nullable [] value, List<byte[]> terms) {
  private static final int END_OF_TERM = -1;

  /** Says that no earlier entry has this term any more. */
  static IndexEntry endOf(byte[] term) {
    return new IndexEntry(term, END_OF_TERM, null, List.of());
  }

  boolean ends(byte[] term) {
    return version == END_OF_TERM && Arrays.equals(key, term);
  }

  boolean has(byte[] term) {
    return terms.stream().anyMatch(own -> Arrays.equals(own, term));
  }

  int size() {
    int size = 4 * Integer.BYTES + key.length + (value == null ? 0 : value.length);
    for (byte[] term : terms) {
      size += Integer.BYTES + term.length;
    }
    return size;
  }

  void write(ByteBuffer out) {
    out.putInt(version).putInt(terms.size()).putInt(key.length).put(key);
    if (value == null) {
      out.putInt(-1);
    } else {
      out.putInt(value.length).put(value);
    }
    for (byte[] term : terms) {
      out.putInt(term.length).put(term);
    }
  }

  static IndexEntry read(ByteBuffer in) {
    int version = in.getInt();
    byte[][] terms = new byte[in.getInt()][];
    byte[] key = take(in, in.getInt());
    int length = in.getInt();
    byte[] value = length < 0 ? null : take(in, length);
    Arrays.setAll(terms, any -> take(in, in.getInt()));
    return new IndexEntry(key, version, value, Arrays.asList(terms));
  }

  private static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }
}
