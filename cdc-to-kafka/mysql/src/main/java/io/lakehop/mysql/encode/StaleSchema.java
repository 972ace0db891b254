package io.lakehop.mysql.encode;

/** The binlog's rows do not match the known schema of their table. */
public final class StaleSchema extends RuntimeException {
  private static final long serialVersionUID = 1L;

  StaleSchema(String how) {
    super(how);
  }
}
