package io.lakehop.iceberg.commit;

import io.lakehop.iceberg.index.RowMoves;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileScanTask;
import org.jspecify.annotations.Nullable;

/**
 * A compaction that is ready to be committed.
 *
 * @param snapshotId the snapshot at which the inputs were read
 * @param outputs the files with the inputs' rows that were live in that snapshot
 * @param dangling delete files that applied to no data file in that snapshot
 * @param moves where each row went; null for an append-only table
 */
public record CompactionResult(
    long snapshotId,
    List<FileScanTask> inputs,
    List<DataFile> outputs,
    List<DeleteFile> dangling,
    @Nullable RowMoves moves) {}
