package io.lakehop.lake.decode;

import org.apache.iceberg.StructLike;

/** Turns a record into one row of an append-only table. It is for one thread. */
public interface RowDecoder {
  /** Sets every column of its source, and leaves the others as they are. */
  void decode(TopicRecord record, StructLike row) throws BadRecord;
}
