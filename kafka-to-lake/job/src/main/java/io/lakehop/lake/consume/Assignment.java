package io.lakehop.lake.consume;

import io.lakehop.lake.table.TargetTable;
import java.io.Serializable;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceSplit;

/**
 * A reader's share of a table in one store: where to start in each partition. It replaces any
 * earlier share, but within one attempt a partition that is being read keeps its place.
 */
record Assignment(TargetTable target, Map<Integer, Long> starts)
    implements SourceSplit, Serializable {
  @Override
  public String splitId() {
    return target.id().toString();
  }
}
