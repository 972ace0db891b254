package io.lakehop.mysql.connect;

import org.jspecify.annotations.Nullable;

/** A row of a query's result, with each cell as MySQL's text protocol sends it. */
public interface TextRow {
  /** Returns null for NULL. Columns count from 0. */
  byte @Nullable [] cell(int column);
}
