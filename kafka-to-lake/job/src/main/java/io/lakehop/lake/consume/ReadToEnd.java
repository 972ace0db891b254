package io.lakehop.lake.consume;

import io.lakehop.lake.table.TargetTable;
import java.util.Set;
import org.apache.flink.api.connector.source.SourceEvent;

/**
 * In a bounded run, tells the coordinator that no record of these partitions asks for a new column.
 */
record ReadToEnd(TargetTable.Id table, long attempt, Set<Integer> partitions)
    implements SourceEvent {}
