package io.lakehop.iceberg.maintenance;

import io.lakehop.iceberg.table.LakeTableId;

/**
 * Tells which replaced snapshots Lakehop's own readers have yet to read, so that they are not
 * expired.
 */
public interface SnapshotsInUse extends AutoCloseable {
  /** For a table of which nobody needs a replaced snapshot. */
  long NONE = Long.MAX_VALUE;

  /** The epoch millisecond after which a table's replaced snapshots are needed. */
  long since(LakeTableId place);

  @Override
  default void close() {}
}
