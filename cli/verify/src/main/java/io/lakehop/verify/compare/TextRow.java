package io.lakehop.verify.compare;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A row in the form in which both sides are compared: each value as text, and null for NULL.
 *
 * @param file the data file of a lake row, which changes whenever the row is written again
 */
record TextRow(List<String> key, List<@Nullable String> cells, String file) {

  static TextRow of(@Nullable String[] cells, int[] keyPositions, String file) {
    String[] key = new String[keyPositions.length];
    Arrays.setAll(key, i -> String.valueOf(cells[keyPositions[i]]));
    return new TextRow(List.of(key), Arrays.asList(cells), file);
  }

  /** A 128-bit hash of the row's values. */
  UUID digest() {
    ByteBuffer hash = ByteBuffer.wrap(Hashing.sha256().hashBytes(pack(cells)).asBytes());
    return new UUID(hash.getLong(), hash.getLong());
  }

  /** Prefixes each text with its length, so that no two lists give the same bytes. */
  static byte[] pack(List<? extends @Nullable String> texts) {
    StringBuilder packed = new StringBuilder(24 * texts.size());
    for (String text : texts) {
      packed.append(text == null ? -1 : text.length()).append(':').append(text == null ? "" : text);
    }
    return packed.toString().getBytes(UTF_8);
  }

  static List<String> unpackKey(byte[] bytes) {
    return unpack(bytes).stream().map(String::valueOf).toList();
  }

  static List<@Nullable String> unpack(byte[] bytes) {
    String packed = new String(bytes, UTF_8);
    List<@Nullable String> texts = new ArrayList<>();
    for (int at = 0; at < packed.length(); ) {
      int start = packed.indexOf(':', at) + 1;
      int length = Integer.parseInt(packed, at, start - 1, 10);
      at = start + Math.max(0, length);
      texts.add(length < 0 ? null : packed.substring(start, at));
    }
    return texts;
  }
}
