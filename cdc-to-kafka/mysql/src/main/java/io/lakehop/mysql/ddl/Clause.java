package io.lakehop.mysql.ddl;

import java.util.List;

/** A part of an ALTER TABLE that bears on the table's columns, key or rows. */
public sealed interface Clause {

  /** Whether a column that was there may stand in another place after it. */
  default boolean movesColumns() {
    return this instanceof Drop
        || (this instanceof Add add && add.column.after() != null)
        || (this instanceof Change change && change.column.after() != null);
  }

  /** A new column. */
  record Add(ColumnSpec column, boolean ifNew) implements Clause {}

  /** A column's whole new definition, perhaps under another name. */
  record Change(String name, ColumnSpec column, boolean ifExists) implements Clause {}

  /** Another name for a column. */
  record RenameColumn(String name, String newName, boolean ifExists) implements Clause {}

  /** The end of a column. */
  record Drop(String name, boolean ifExists) implements Clause {}

  /** A new default, which a column that the same statement adds is filled with. */
  record SetDefault(String name, List<String> mentions) implements Clause {}

  /** The table's default character set, and whether its text columns are converted to it. */
  record Charset(String name, boolean converts) implements Clause {}

  /** A new primary key. */
  record PrimaryKey(List<String> columns) implements Clause {}

  /** The end of an index, which may be the primary key. */
  record DropIndex(String name) implements Clause {}

  /** Another name for an index. */
  record RenameIndex(String name, String newName) implements Clause {}

  /** The end of a foreign key, a check or a unique index. */
  record DropConstraint(String name) implements Clause {}

  /** Rows go, with no row events. */
  record DropRows() implements Clause {}

  /** Another storage engine, in lower case. */
  record Engine(String name) implements Clause {}

  /** The table is written anew, which InnoDB does in place where it can. */
  record Rebuild() implements Clause {}

  /** Something for which the server may copy the table, row by row. */
  record Copy() implements Clause {}

  /** The statement would have failed rather than copy the table. */
  record InPlace() implements Clause {}
}
