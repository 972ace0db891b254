package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Map;

/**
 * A rename of a table or of its columns, or a move of rows to another table.
 *
 * @param columns the new name for each old one, in lower case
 */
public record Rename(TableName from, TableName to, Map<String, String> columns) {

  /** A column's name after this step; empty if neither its table nor its name changed. */
  public List<String> namesOf(String column) {
    String name = columns.getOrDefault(column, column);
    return from.equals(to) && name.equals(column) ? List.of() : List.of(name);
  }
}
