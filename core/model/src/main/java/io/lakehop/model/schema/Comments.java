package io.lakehop.model.schema;

import java.io.Serializable;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * The comments of a table and its columns.
 *
 * @param table empty if it has none
 * @param columns by name in lower case, for the columns that have one
 */
public record Comments(String table, Map<String, String> columns) implements Serializable {
  public static final Comments NONE = new Comments("", Map.of());

  /** Empty if the column has none. */
  public String of(String column) {
    return columns.getOrDefault(column.toLowerCase(Locale.ROOT), "");
  }

  /** These comments, and the others' where these have none. */
  public Comments or(Comments others) {
    if (equals(others)) {
      return this;
    }
    Map<String, String> both = new HashMap<>(others.columns);
    both.putAll(columns);
    return new Comments(table.isEmpty() ? others.table : table, both);
  }
}
