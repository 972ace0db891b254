package io.lakehop.iceberg.write;

import java.io.IOException;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.StructLike;

/** The hook by which a store decides the format of a table's data files. Not thread-safe. */
public interface DataFileFormat {
  /** Begins a file of one partition. */
  RowFile open(PartitionKey partition) throws IOException;

  /** Fills in the columns that the store adds to a row. */
  default void complete(StructLike row) {}

  /**
   * Returns the latest event time since the last call, in epoch milliseconds, or {@link
   * OffsetRange#NO_TIME} if the store does not use event time. Also call it before the first row.
   */
  default long takeEventTime() {
    return OffsetRange.NO_TIME;
  }
}
