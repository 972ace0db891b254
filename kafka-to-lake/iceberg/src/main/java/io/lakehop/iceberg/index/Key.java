package io.lakehop.iceberg.index;

import org.jspecify.annotations.Nullable;

/**
 * A primary key in 128 bits, made by {@link KeyMaker}. {@code rank} grows with the key's first
 * column, for comparison with a file's column bounds, and is no part of the key's identity.
 */
public record Key(long high, long low, long rank) {

  @Override
  public int hashCode() {
    return Long.hashCode(high * 31 + low);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Key key && high == key.high && low == key.low;
  }
}
