package io.lakehop.mysql.binlog;

import io.lakehop.model.schema.TableName;
import java.util.List;

/** Hears what the binlog says happened, in order. */
public interface BinlogListener {
  /** A transaction begins. What follows is a part of it. */
  void begin(Commit commit);

  /** Whether the row events of a table are worth taking apart. */
  boolean wants(TableName table);

  /** A statement opened these tables for writing. Its row events follow. */
  void openedTogether(List<TableMap> tables);

  void rows(RowsEvent event);

  /** A statement that is not about transactions ran. */
  void statement(LoggedStatement statement);

  /** A table's rows changed in some way that the binlog does not let us follow. */
  void rowsUnknown(TableName table, String reason);

  /** The same, for any table at all. */
  void allRowsUnknown(String reason);

  /** A file ended with neither a rotation nor a shutdown. */
  void serverCrashed();

  /**
   * When and where a transaction committed.
   *
   * @param micros since the epoch, by the clock of the server that first ran it. MariaDB and MySQL
   *     5.7 tell only the second in which the committing statement began, and a session can set
   *     that
   * @param origin that server's id
   * @param isReplicated whether that is another server than this one
   */
  record Commit(long micros, long origin, boolean isReplicated) {}
}
