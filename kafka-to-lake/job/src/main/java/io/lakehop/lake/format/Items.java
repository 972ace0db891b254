package io.lakehop.lake.format;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array within a record. */
public final class Items {
  private final List<@Nullable Object> values;
  final @Nullable JsonSlice written;

  Items(List<@Nullable Object> values, @Nullable JsonSlice written) {
    this.values = values;
    this.written = written;
  }

  public List<@Nullable Object> values() {
    return values;
  }
}
