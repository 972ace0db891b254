package io.lakehop.iceberg.maintenance;

import io.lakehop.iceberg.table.LakeProperties;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.model.config.UpkeepOptions;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.PropertyUtil;

/**
 * One pass that rewrites every file which holds a deleted row or a dropped column, however little.
 *
 * <p>A pass begins within a quarter of {@code erase-deleted-within} after the last. The snapshots
 * that it replaces go within half of it, which leaves a quarter for the work.
 *
 * @param begunAt in epoch milliseconds
 * @param sequence the table's at that time; later files are left to the next pass
 * @param dropped files up to this sequence number have a column that is gone
 */
record ErasurePass(long begunAt, long sequence, long dropped) {
  private static final String ERASED_AT = "lakehop.erased-at";
  private static final String ERASED_SEQUENCE = "lakehop.erased-sequence-number";
  private static final int PASSES = 4;

  /**
   * Empty unless its time has come and there is something to erase. After another engine's commit,
   * that is our last snapshot, which can't expire until a later one has the offsets.
   */
  static Optional<ErasurePass> due(Table table, Snapshot current, UpkeepOptions options, long now) {
    Map<String, String> properties = table.properties();
    long last =
        Math.max(
            StoredOffsets.begunAt(table), PropertyUtil.propertyAsLong(properties, ERASED_AT, 0));
    long dropped = PropertyUtil.propertyAsLong(properties, LakeProperties.DROPPED_SEQUENCE, 0);
    boolean isDue =
        now - last >= options.erasure().toMillis() / PASSES
            && (dropped > PropertyUtil.propertyAsLong(properties, ERASED_SEQUENCE, 0)
                || !StoredOffsets.areIn(current)
                || Compaction.total(current, "total-delete-files") > 0
                || current.dataManifests(table.io()).stream()
                    .anyMatch(ManifestFile::hasDeletedFiles));
    return isDue
        ? Optional.of(new ErasurePass(now, current.sequenceNumber(), dropped))
        : Optional.empty();
  }

  boolean covers(FileScanTask file) {
    return CompactionPlanner.sequence(file) <= (file.deletes().isEmpty() ? dropped : sequence);
  }

  /** The table properties that say that it is done. */
  Map<String, String> done() {
    return Map.of(ERASED_AT, Long.toString(begunAt), ERASED_SEQUENCE, Long.toString(sequence));
  }
}
