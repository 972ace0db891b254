package io.lakehop.lake.consume;

import io.lakehop.lake.table.TargetTable;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * The source split: the partitions of a table that one reader gets, and their start offsets. It
 * replaces the table's previous split, but within an attempt a partition keeps its position.
 */
record Assignment(TargetTable target, Map<Integer, Long> starts)
    implements SourceSplit, Serializable {
  @Override
  public String splitId() {
    return target.id().toString();
  }

  /** Flink makes this text for each split, even if nothing logs it. */
  @Override
  public String toString() {
    return splitId();
  }
}
