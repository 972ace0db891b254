package io.lakehop.lake.consume;

import io.lakehop.lake.table.TargetTable;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.connector.source.SourceEvent;

/** The next steps of some tables, in order. Every reader gets the same. */
record Steps(List<Entry> entries) implements SourceEvent {
  record Entry(TargetTable.Id table, long attempt, Step step) implements Serializable {}

  /** Flink prints each event that it sends, in case it should fail. */
  @Override
  public String toString() {
    return entries.size() + " steps";
  }
}
