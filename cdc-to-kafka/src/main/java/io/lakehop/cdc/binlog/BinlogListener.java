package io.lakehop.cdc.binlog;

import io.lakehop.contract.wire.TableName;

/** Hears what the binlog says happened, in order. */
public interface BinlogListener {

  /** Whether the row events of a table are worth taking apart. */
  boolean wants(TableName table);

  /** Rows changed, at a time in epoch milliseconds. */
  void rows(RowsEvent event, long sourceTime);

  /** A statement that is not about transactions ran. */
  void statement(LoggedStatement statement, long sourceTime);

  /** A table's rows changed in some way that the binlog does not let us follow. */
  void rowsUnknown(TableName table, String reason);

  /** The same, for any table at all. */
  void allRowsUnknown(String reason);
}
