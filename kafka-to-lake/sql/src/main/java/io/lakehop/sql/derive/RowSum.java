package io.lakehop.sql.derive;

import com.google.common.hash.Hashing;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Optional;

/**
 * The net of all rows that were added and retracted under one key, in any order, kept in the space
 * of one row. The rows' bytes are XORed, so a retraction cancels its row, and when one row is left
 * the sum is that row. A sum of hashes tells whether that is the case.
 */
record RowSum(long count, long hashes, int length, byte[] bytes) {
  static final RowSum NONE = new RowSum(0, 0, 0, new byte[0]);

  private static final int HEADER = 2 * Long.BYTES + Integer.BYTES;

  static RowSum of(byte[] row, boolean added) {
    int sign = added ? 1 : -1;
    return new RowSum(sign, sign * hash(row), row.length, row);
  }

  private static long hash(byte[] row) {
    return Hashing.farmHashFingerprint64().hashBytes(row).asLong();
  }

  RowSum plus(RowSum other) {
    byte[] sum = Arrays.copyOf(bytes, Math.max(bytes.length, other.bytes.length));
    for (int i = 0; i < other.bytes.length; i++) {
      sum[i] ^= other.bytes[i];
    }
    return new RowSum(count + other.count, hashes + other.hashes, length ^ other.length, sum);
  }

  boolean isNone() {
    return count == 0 && hashes == 0;
  }

  /** The remaining row, if exactly one remains. */
  Optional<byte[]> row() {
    return count == 1 && length <= bytes.length
        ? Optional.of(Arrays.copyOf(bytes, length)).filter(row -> hash(row) == hashes)
        : Optional.empty();
  }

  byte[] toBytes() {
    byte[] rest = row().orElse(bytes);
    return ByteBuffer.allocate(HEADER + rest.length)
        .putLong(count)
        .putLong(hashes)
        .putInt(length)
        .put(rest)
        .array();
  }

  static RowSum fromBytes(byte[] stored) {
    ByteBuffer header = ByteBuffer.wrap(stored);
    return new RowSum(
        header.getLong(),
        header.getLong(),
        header.getInt(),
        Arrays.copyOfRange(stored, HEADER, stored.length));
  }
}
