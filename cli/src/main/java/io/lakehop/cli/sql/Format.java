package io.lakehop.cli.sql;

/** How {@code lakehop sql} prints rows. */
public enum Format {
  TABLE,
  CSV,
  JSON
}
