package io.lakehop.mysql.encode;

/** The binlog does not say enough about a row. Reading the table gives its value. */
public final class UnreadableRow extends RuntimeException {
  private static final long serialVersionUID = 1L;

  UnreadableRow(String reason) {
    super(reason);
  }
}
