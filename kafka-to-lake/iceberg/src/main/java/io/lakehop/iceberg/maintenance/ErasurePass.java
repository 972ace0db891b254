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
 * One pass that rewrites every file with any deleted row or dropped column, to erase their values.
 *
 * <p>A pass begins within a quarter of {@code erase-deleted-within} after the last. The snapshots
 * that it replaces expire within half of that time, which leaves a quarter for the work.
 *
 * @param begunAt in epoch milliseconds
 * @param sequence the table's sequence number then; later files are left to the next pass
 * @param dropped files up to this sequence number hold a dropped column
 */
record ErasurePass(long begunAt, long sequence, long dropped) {
  private static final String ERASED_AT = "lakehop.erased-at";
  private static final String ERASED_SEQUENCE = "lakehop.erased-sequence-number";
  private static final int PASSES = 4;

  /**
   * Returns a pass if one is due and there is something to erase. Another engine's commit counts as
   * such, because Lakehop's last snapshot can't expire until a later one carries the offsets.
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

  /** The table properties that record this pass as done. */
  Map<String, String> done() {
    return Map.of(ERASED_AT, Long.toString(begunAt), ERASED_SEQUENCE, Long.toString(sequence));
  }
}
