package io.lakehop.lake.decode;

import io.lakehop.lake.consume.Fetched;
import org.apache.iceberg.StructLike;

/** Turns a record into one row of an append-only table. It is for one thread. */
public interface RowDecoder {
  /** Sets every column of its source, and leaves the others as they are. */
  void decode(Fetched.Change record, StructLike row) throws BadRecord;
}
