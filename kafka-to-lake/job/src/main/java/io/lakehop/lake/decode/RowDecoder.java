package io.lakehop.lake.decode;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import java.io.IOException;
import org.apache.iceberg.StructLike;

/** Turns a record into rows of an append-only table. Not thread-safe. */
public interface RowDecoder {
  /** Takes each row, once it is filled in. */
  interface Sink {
    /** {@code refill} fills the same row in again. */
    void add(Runnable refill) throws IOException;
  }

  /**
   * Sets every column that comes from the record's content, and leaves the others as they are. A
   * bad record gives no row.
   */
  void decode(TopicRecord record, StructLike row, Sink sink) throws BadRecord, IOException;
}
