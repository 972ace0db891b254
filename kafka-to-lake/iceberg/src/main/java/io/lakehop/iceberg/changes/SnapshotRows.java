package io.lakehop.iceberg.changes;

import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.iceberg.table.TableFiles;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.roaringbitmap.RoaringBitmap;

/**
 * The rows of one snapshot, as positions in its data files. A delete file is read once, when it is
 * first needed.
 */
final class SnapshotRows {
  private final Table table;
  private final Map<String, FileRows> files = new LinkedHashMap<>();

  /** Receives the positions of some rows of a file. */
  interface Taker {
    void take(DataFile file, RoaringBitmap positions) throws IOException;
  }

  /** {@code read} caches the positions in the delete files that have been read, by file id. */
  private record FileRows(
      DataFile data, Map<String, DeleteFile> deletes, Map<String, RoaringBitmap> read) {}

  /** Starts with no rows. */
  SnapshotRows(Table table) {
    this.table = table;
  }

  /** The rows of another snapshot, which reuse the delete files that were read for this one. */
  SnapshotRows at(long snapshotId) throws IOException {
    SnapshotRows next = new SnapshotRows(table);
    for (FileScanTask task : TableFiles.plan(table.newScan().useSnapshot(snapshotId))) {
      check(task);
      Map<String, DeleteFile> deletes = new HashMap<>();
      task.deletes()
          .forEach(file -> deletes.put(file.location() + "@" + file.contentOffset(), file));
      FileRows known = files.get(task.file().location());
      Map<String, RoaringBitmap> read = new HashMap<>(known == null ? Map.of() : known.read);
      read.keySet().retainAll(deletes.keySet());
      next.files.put(task.file().location(), new FileRows(task.file(), deletes, read));
    }
    return next;
  }

  private void check(FileScanTask task) {
    if (task.file().format() != FileFormat.PARQUET
        || task.deletes().stream()
            .anyMatch(file -> file.content() != FileContent.POSITION_DELETES)) {
      throw new TableProblem(
          ProblemCode.BAD_QUERY,
          "Table %s has equality deletes, or files that are not parquet, so its changes can't be read. Rewrite its files with another engine."
              .formatted(table.name()));
    }
  }

  /** Passes on the rows that this snapshot has and the other lacks. */
  void notIn(SnapshotRows other, Taker taker) throws IOException {
    for (FileRows own : files.values()) {
      FileRows theirs = other.files.get(own.data.location());
      if (theirs == null || !theirs.deletes.keySet().equals(own.deletes.keySet())) {
        RoaringBitmap rows =
            theirs == null
                ? RoaringBitmap.bitmapOfRange(0, own.data.recordCount())
                : deleted(theirs);
        rows.andNot(deleted(own));
        if (!rows.isEmpty()) {
          taker.take(own.data, rows);
        }
      }
    }
  }

  private RoaringBitmap deleted(FileRows file) {
    RoaringBitmap all = new RoaringBitmap();
    file.deletes.forEach(
        (id, deletes) ->
            all.or(
                file.read.computeIfAbsent(
                    id, none -> DataFileRows.deleted(table, file.data, List.of(deletes)))));
    return all;
  }
}
