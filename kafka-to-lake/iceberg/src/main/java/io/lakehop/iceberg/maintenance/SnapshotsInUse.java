package io.lakehop.iceberg.maintenance;

import io.lakehop.iceberg.table.LakeTableId;

/** Protects the snapshots that Lakehop's own readers, such as derived tables, have yet to read. */
public interface SnapshotsInUse extends AutoCloseable {
  /** Says that no reader needs a replaced snapshot. */
  long NONE = Long.MAX_VALUE;

  /** Snapshots that were replaced after this epoch millisecond are still needed. */
  long since(LakeTableId place);

  @Override
  default void close() {}
}
