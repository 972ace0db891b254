package io.lakehop.model.schema;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table.
 *
 * @param columns those that are sent
 * @param key the names of the key's columns, in index order
 * @param hiddenColumns how many columns the binlog has after these, which no query can see
 * @param excluded the columns that are not sent, in MySQL's order
 * @param hashKeyId tells the key of its hashed columns from any other; null if it has none
 */
public record TableSchema(
    TableName table,
    int version,
    List<Column> columns,
    List<String> key,
    int hiddenColumns,
    List<Excluded> excluded,
    @Nullable String hashKeyId)
    implements Serializable {

  /** A column that the config leaves out, and its place among all of MySQL's, from 0. */
  public record Excluded(String name, int position) implements Serializable {}

  public TableSchema(
      TableName table, int version, List<Column> columns, List<String> key, int hiddenColumns) {
    this(table, version, columns, key, hiddenColumns, List.of(), null);
  }

  /** Finds a column as MySQL does, whatever the letter case. */
  public Optional<Column> column(String name) {
    return columns.stream().filter(column -> column.name().equalsIgnoreCase(name)).findFirst();
  }

  public Optional<Column> column(int id) {
    return columns.stream().filter(column -> column.id() == id).findFirst();
  }

  public TableSchema with(int newVersion, List<Column> newColumns) {
    return new TableSchema(table, newVersion, newColumns, key, hiddenColumns, excluded, hashKeyId);
  }

  public List<Column> keyColumns() {
    return key.stream().map(name -> column(name).orElseThrow()).toList();
  }

  /** The names of all its columns in MySQL, in order. */
  public List<String> sourceNames() {
    List<String> names = new ArrayList<>(columns.stream().map(Column::name).toList());
    excluded.forEach(column -> names.add(column.position, column.name));
    return names;
  }

  /** The names of the columns that are excluded or masked. */
  public List<String> concealed() {
    List<String> names = new ArrayList<>(sourceNames());
    names.removeAll(
        columns.stream()
            .filter(column -> column.mask() == null)
            .map(Column::name)
            .collect(Collectors.toSet()));
    return names;
  }

  /** Whether it has such a column, and sends its values as they are. */
  public boolean isClear(String name) {
    return column(name).filter(column -> column.mask() == null).isPresent();
  }

  /** Where the key's columns stand among all. */
  public int[] keyPositions() {
    return keyColumns().stream().mapToInt(columns::indexOf).toArray();
  }
}
