package io.lakehop.mysql.schema;

import io.lakehop.mysql.connect.MySqlSession.Row;
import java.util.List;

/** An index, as {@code information_schema.statistics} has it. */
record Index(String name, boolean unique, String type, boolean notNull, List<String> columns) {
  static Index of(List<Row> parts) {
    return new Index(
        parts.get(0).text(0),
        parts.get(0).number(1) == 0,
        parts.get(0).text(4),
        parts.stream().allMatch(row -> row.text(3).isEmpty() && !row.text(2).isEmpty()),
        parts.stream().map(row -> row.text(2)).toList());
  }

  boolean hashed() {
    return type.equals("HASH");
  }

  /** Whether it is a B-tree of plain columns. An expression has an empty column name. */
  boolean isOrdinary() {
    return type.equals("BTREE") && !columns.contains("");
  }
}
