package io.lakehop.mysql.binlog;

import io.lakehop.model.schema.TableName;
import java.util.List;

/** Receives the changes in the binlog, in order. */
public interface BinlogListener {
  /** A transaction begins. The calls up to the next {@code begin} belong to it. */
  void begin(Commit commit);

  /** Whether a table's row events should be decoded. */
  boolean wants(TableName table);

  /** A statement opened these tables for writing. Its row events follow. */
  void openedTogether(List<TableMap> tables);

  void rows(RowsEvent event);

  /** A statement ran, other than transaction control. */
  void statement(LoggedStatement statement);

  /** A table's rows changed in a way that the binlog does not show, so it needs a new snapshot. */
  void rowsUnknown(TableName table, String reason);

  /** Like {@link #rowsUnknown}, where any table may be affected. */
  void allRowsUnknown(String reason);

  /** A binlog file ended with neither a rotation nor a shutdown. */
  void serverCrashed();

  /**
   * When and where a transaction committed.
   *
   * @param micros since the epoch, by the clock of the server that first ran it. MariaDB and MySQL
   *     5.7 log only the second in which the committing statement began, which a session can set
   * @param origin the id of the server that first ran it
   * @param isReplicated whether the origin is another server than the one being read
   */
  record Commit(long micros, long origin, boolean isReplicated) {}
}
