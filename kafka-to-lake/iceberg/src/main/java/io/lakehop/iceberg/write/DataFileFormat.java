package io.lakehop.iceberg.write;

import java.io.IOException;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.StructLike;

/**
 * The hook by which a store decides what a table's data files hold, and how. It is for one thread.
 */
public interface DataFileFormat {
  /** Begins a file of one partition. */
  RowFile open(PartitionKey partition) throws IOException;

  /** Fills in the columns that the store adds to a row. */
  default void complete(StructLike row) {}

  /**
   * Gives the latest event time of the rows since the last call, in epoch milliseconds, and starts
   * afresh. It is {@link OffsetRange#NO_TIME} unless the store completes partitions by that time.
   */
  default long takeEventTime() {
    return OffsetRange.NO_TIME;
  }
}
