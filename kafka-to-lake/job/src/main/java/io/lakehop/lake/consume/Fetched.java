package io.lakehop.lake.consume;

import io.lakehop.lake.decode.TopicRecord;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import java.io.Serializable;
import java.util.List;

/** What a reader passes to its writer. */
public sealed interface Fetched extends Serializable {
  TargetTable target();

  /** The table has been taken up, and may have no record for a long time. */
  record Opened(TargetTable target, Backpressure brake) implements Fetched {}

  /** All that a partition holds from one offset up to, but not including, another. */
  record Records(TargetTable target, int partition, long from, long to, List<TopicRecord> changes)
      implements Fetched {}

  /** The topic can't be read on, for a reason that users are told. */
  record Stuck(TargetTable target, Problem problem) implements Fetched {}
}
