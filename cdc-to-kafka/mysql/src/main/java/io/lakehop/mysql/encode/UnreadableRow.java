package io.lakehop.mysql.encode;

/** The binlog does not say enough to encode a row, so its table needs a new snapshot. */
public final class UnreadableRow extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public UnreadableRow(String reason) {
    super(reason);
  }
}
