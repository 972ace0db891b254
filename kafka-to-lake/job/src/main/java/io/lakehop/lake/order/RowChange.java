package io.lakehop.lake.order;

import org.jspecify.annotations.Nullable;

/** A change that a mirror must apply. Each array has a place for every column of the table. */
public final class RowChange {
  /** What becomes of the row, or of all rows. */
  public enum Action {
    PUT,
    DELETE,
    TRUNCATE
  }

  public final Action action;

  /**
   * May hold {@code Struct.UNSENT}. For a delete it has only the key, and for a truncate nothing.
   */
  public final @Nullable Object[] row;

  /** Has the key of the row that unsent values come from. Null unless some are unsent. */
  public final @Nullable Object @Nullable [] source;

  /** Whether unsent values are unknown without that row, rather than null. */
  public final boolean needsSource;

  public RowChange(
      Action action,
      @Nullable Object[] row,
      @Nullable Object @Nullable [] source,
      boolean needsSource) {
    this.action = action;
    this.row = row;
    this.source = source;
    this.needsSource = needsSource;
  }
}
