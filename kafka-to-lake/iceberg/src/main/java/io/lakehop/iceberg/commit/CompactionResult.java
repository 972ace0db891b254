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
 * @param snapshotId the one that the inputs were read at
 * @param outputs their rows, less those that were deleted then
 * @param dangling delete files that applied to no data file then
 * @param moves null for a table whose rows are only added to
 */
public record CompactionResult(
    long snapshotId,
    List<FileScanTask> inputs,
    List<DataFile> outputs,
    List<DeleteFile> dangling,
    @Nullable RowMoves moves) {}
