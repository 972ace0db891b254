package io.lakehop.iceberg.index;

import org.jspecify.annotations.Nullable;

/**
 * A row's key in 128 bits, which the writers and the locator both make with {@link KeyMaker}.
 *
 * @param rank grows with the key's first column, for comparing it with a file's bounds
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
