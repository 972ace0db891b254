package io.lakehop.lake.consume;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a reader passes to its writer. */
public sealed interface Fetched extends Serializable {
  Target target();

  /** All that a partition holds from one offset up to, but not including, another. */
  record Records(Target target, int partition, long from, long to, List<Change> changes)
      implements Fetched {}

  /** The topic can't be read on, for a reason that users are told. */
  record Stuck(Target target, String problem) implements Fetched {}

  /** One record. A null value deletes the key. */
  record Change(long offset, int schemaVersion, byte @Nullable [] key, byte @Nullable [] value)
      implements Serializable {}
}
