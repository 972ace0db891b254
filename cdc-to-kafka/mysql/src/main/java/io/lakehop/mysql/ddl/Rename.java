package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import java.util.List;
import java.util.Map;

/**
 * A step by which values come to stand under another name.
 *
 * @param columns the new name for each old one, in lower case
 */
public record Rename(TableName from, TableName to, Map<String, String> columns) {

  /** The name that a column has afterwards, unless this step leaves it where it was. */
  public List<String> namesOf(String column) {
    String name = columns.getOrDefault(column, column);
    return from.equals(to) && name.equals(column) ? List.of() : List.of(name);
  }
}
