package io.lakehop.cdc.unlogged;

import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.state.OwedWork.Moment;

/** A reader of the binlog, at the rows event that it is passing on. */
public interface BinlogReader {
  /** Where the event's transaction began. */
  BinlogPosition position();

  /** That position, with the time that the transaction's records get. */
  Moment moment();

  /** Whether this reader is the one to send a table what the event does to it. */
  boolean sendsTo(CapturedTable table);
}
