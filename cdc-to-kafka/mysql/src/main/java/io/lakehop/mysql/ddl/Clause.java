package io.lakehop.mysql.ddl;

import java.util.List;

/** A part of an ALTER TABLE that bears on the table's columns, key or rows. */
public sealed interface Clause {

  /** Whether an existing column may change its position. */
  default boolean movesColumns() {
    return this instanceof Drop
        || (this instanceof Add add && add.column.after() != null)
        || (this instanceof Change change && change.column.after() != null);
  }

  record Add(ColumnSpec column, boolean ifNew) implements Clause {}

  /** A column's whole new definition, perhaps under another name. */
  record Change(String name, ColumnSpec column, boolean ifExists) implements Clause {}

  record RenameColumn(String name, String newName, boolean ifExists) implements Clause {}

  record Drop(String name, boolean ifExists) implements Clause {}

  /** A new default, which also fills the column if the same statement adds it. */
  record SetDefault(String name, List<String> mentions) implements Clause {}

  /** The table's default character set, and whether its text columns are converted to it. */
  record Charset(String name, boolean converts) implements Clause {}

  record PrimaryKey(List<String> columns) implements Clause {}

  /** Drops an index, which may be the primary key. */
  record DropIndex(String name) implements Clause {}

  record RenameIndex(String name, String newName) implements Clause {}

  record AddForeignKey() implements Clause {}

  /** Drops a foreign key, a check or a unique index. */
  record DropConstraint(String name) implements Clause {}

  /** Removes rows without logging row events, as dropping a partition does. */
  record DropRows() implements Clause {}

  /** Another storage engine, in lower case. */
  record Engine(String name) implements Clause {}

  /** Rebuilds the table, which InnoDB does in place where it can. */
  record Rebuild() implements Clause {}

  /** Any clause that may make the server copy the table row by row. */
  record Copy() implements Clause {}

  /** An ALGORITHM under which the statement would have failed rather than copy the table. */
  record InPlace() implements Clause {}
}
