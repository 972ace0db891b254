package io.lakehop.lake.consume;

import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import java.io.Serializable;
import java.util.List;

/** What a reader passes to the writer that is chained to it. */
public sealed interface Fetched extends Serializable {
  TargetTable target();

  /** An attempt has begun. Its first record may be long in coming. */
  record Opened(TargetTable target, Backpressure backpressure) implements Fetched {}

  /** All records of a partition from offset {@code from} up to, but not including, {@code to}. */
  record Records(TargetTable target, int partition, long from, long to, List<TopicRecord> changes)
      implements Fetched {
    public OffsetRange range() {
      return new OffsetRange(from, to, changes.size(), OffsetRange.NO_TIME);
    }
  }

  /** So many of the table's partitions have come exactly to the end of a step that commits. */
  record Reached(TargetTable target, Step step, int partitions) implements Fetched {}

  /** The topic can't be read any further, which blocks the table. */
  record Stuck(TargetTable target, Problem problem) implements Fetched {}
}
