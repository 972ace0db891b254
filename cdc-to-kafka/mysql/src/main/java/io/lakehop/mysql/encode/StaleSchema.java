package io.lakehop.mysql.encode;

/** The binlog's rows are not of the table as we know it. */
public final class StaleSchema extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StaleSchema(String how) {
    super(how);
  }
}
