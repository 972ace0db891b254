package io.lakehop.model.schema;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One version of a table's schema.
 *
 * @param columns the columns that are sent
 * @param key the names of the key's columns, in index order
 * @param hiddenColumns how many trailing columns the binlog has that no query can see
 * @param excluded the columns that are not sent, in MySQL's order
 * @param hashKeyId identifies the key of the {@code hash} mask; null if no column is hashed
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
  /** A column that the config leaves out, and its 0-based position in the MySQL table. */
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

  public TableSchema named(TableName other) {
    return new TableSchema(other, version, columns, key, hiddenColumns, excluded, hashKeyId);
  }

  public TableSchema with(int newVersion, List<Column> newColumns) {
    return new TableSchema(table, newVersion, newColumns, key, hiddenColumns, excluded, hashKeyId);
  }

  /**
   * Numbers this schema as the version after some others. A new column gets an id that no version
   * has used.
   *
   * @param formerName gives a column's name in the last version, or null if the column is new
   */
  public TableSchema after(
      List<TableSchema> versions, Function<String, @Nullable String> formerName) {
    if (versions.isEmpty()) {
      return this;
    }
    TableSchema last = versions.get(versions.size() - 1);
    int highest =
        versions.stream()
            .flatMap(each -> each.columns.stream())
            .mapToInt(Column::id)
            .max()
            .orElseThrow();
    List<Column> numbered = new ArrayList<>();
    for (Column column : columns) {
      Optional<Column> old =
          Optional.ofNullable(formerName.apply(column.name())).flatMap(last::column);
      numbered.add(column.withId(old.isPresent() ? old.get().id() : ++highest));
    }
    return with(last.version + 1, List.copyOf(numbered));
  }

  /** This schema as its records have it: without the columns that only the lake table has. */
  public TableSchema sent() {
    List<Column> sent = columns.stream().filter(column -> !column.isAdded()).toList();
    List<String> sentKey = keyColumns().stream().filter(sent::contains).map(Column::name).toList();
    return sent.size() == columns.size()
        ? this
        : new TableSchema(table, version, sent, sentKey, hiddenColumns, excluded, hashKeyId);
  }

  public List<Column> keyColumns() {
    return key.stream().map(name -> column(name).orElseThrow()).toList();
  }

  /** The names of all columns of the MySQL table, in order, with the excluded ones. */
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

  /** Whether the column exists, and its values are sent unmasked. */
  public boolean isClear(String name) {
    return column(name).filter(column -> column.mask() == null).isPresent();
  }

  /** The indexes of the key's columns in {@code columns}. */
  public int[] keyPositions() {
    return keyColumns().stream().mapToInt(columns::indexOf).toArray();
  }
}
