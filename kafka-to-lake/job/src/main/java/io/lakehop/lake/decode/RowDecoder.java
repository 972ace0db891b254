package io.lakehop.lake.decode;

import org.apache.iceberg.StructLike;

/** Turns a record into one row of an append-only table. Not thread-safe. */
public interface RowDecoder {
  /** Sets every column that comes from the record's content, and leaves the others as they are. */
  void decode(TopicRecord record, StructLike row) throws BadRecord;
}
