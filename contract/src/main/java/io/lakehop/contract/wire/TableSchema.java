package io.lakehop.contract.wire;

import java.io.Serializable;
import java.util.List;
import java.util.Optional;

/**
 * One version of a table.
 *
 * @param key the names of the key's columns, in index order
 * @param hiddenColumns how many columns the binlog has after these, which no query can see
 */
public record TableSchema(
    TableName table, int version, List<Column> columns, List<String> key, int hiddenColumns)
    implements ControlRecord, Serializable {

  /** Finds a column as MySQL does, whatever the letter case. */
  public Optional<Column> column(String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }

  public List<Column> keyColumns() {
    return key.stream().map(name -> column(name).orElseThrow()).toList();
  }

  /** Where the key's columns stand among all. */
  public int[] keyPositions() {
    return keyColumns().stream().mapToInt(columns::indexOf).toArray();
  }
}
