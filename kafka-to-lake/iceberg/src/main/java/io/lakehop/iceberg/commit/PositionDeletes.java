package io.lakehop.iceberg.commit;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.index.LiveFile;
import io.lakehop.iceberg.parquet.IcebergFiles;
import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.TableFiles;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.util.ContentFileUtil;
import org.apache.iceberg.util.Tasks;
import org.apache.iceberg.util.ThreadPools;
import org.roaringbitmap.RoaringBitmap;

/**
 * Writes a commit's position deletes. Each data file has one deletion vector, or at most two delete
 * files, which are replaced as they grow. A data file with no live row is removed.
 */
final class PositionDeletes {
  private static final int FORMAT_OF_VECTORS = 3;
  private static final int FEW_ON_DISK = 8;

  private PositionDeletes() {}

  static void stage(Table table, FileEdits edits, List<LiveFile> changed) throws IOException {
    boolean vectors = TableUtil.formatVersion(table) >= FORMAT_OF_VECTORS;
    Map<LiveFile, LiveFile.Next> partlyDeleted = new LinkedHashMap<>();
    for (LiveFile file : changed) {
      if (file.isAllDeleted()) {
        edits.remove(file.data(), file.deleteFiles());
      } else {
        partlyDeleted.put(file, file.next(vectors));
      }
    }
    Map<String, DeleteFile> written =
        vectors ? writeVectors(table, partlyDeleted) : writeFiles(table, partlyDeleted);
    partlyDeleted.forEach(
        (file, next) -> {
          file.deleteFiles().stream()
              .filter(old -> ContentFileUtil.isFileScoped(old) && !next.kept().contains(old))
              .forEach(edits::remove);
          DeleteFile deletes = requireNonNull(written.get(file.data().location()));
          edits.add(deletes);
          file.wrote(next, deletes);
        });
  }

  /** Writes all deletion vectors into one file, and returns them by data file location. */
  private static Map<String, DeleteFile> writeVectors(
      Table table, Map<LiveFile, LiveFile.Next> files) throws IOException {
    DVFileWriter writer =
        new BaseDVFileWriter(() -> FileNames.next(table, "-deletes.puffin"), alreadyMerged -> null);
    try (writer) {
      for (var entry : files.entrySet()) {
        DataFile data = entry.getKey().data();
        PartitionSpec spec = requireNonNull(table.specs().get(data.specId()));
        RoaringBitmap rows = entry.getValue().positions();
        rows.forEach((int row) -> writer.delete(data.location(), row, spec, data.partition()));
      }
    }
    return writer.result().deleteFiles().stream()
        .collect(Collectors.toMap(DeleteFile::referencedDataFile, vector -> vector));
  }

  /**
   * Writes the delete files in parallel, since on an object store each is mostly latency. The
   * commit has its own threads, so that a table whose storage hangs blocks no other table.
   */
  private static Map<String, DeleteFile> writeFiles(Table table, Map<LiveFile, LiveFile.Next> files)
      throws IOException {
    Map<String, DeleteFile> written = new ConcurrentHashMap<>();
    ExecutorService threads =
        files.size() > (TableFiles.areLocal(table) ? FEW_ON_DISK : 1)
            ? ThreadPools.newFixedThreadPool(
                "lakehop-deletes", ThreadPools.DELETE_WORKER_THREAD_POOL_SIZE)
            : null;
    try {
      Tasks.foreach(files.entrySet())
          .executeWith(threads)
          .stopOnFailure()
          .run(
              entry -> {
                DataFile data = entry.getKey().data();
                written.put(data.location(), write(table, data, entry.getValue().positions()));
              },
              IOException.class);
    } finally {
      if (threads != null) {
        threads.shutdownNow();
      }
    }
    return written;
  }

  private static DeleteFile write(Table table, DataFile data, RoaringBitmap deleted)
      throws IOException {
    PartitionSpec spec = requireNonNull(table.specs().get(data.specId()));
    return IcebergFiles.deletes(
        table, FileNames.next(table, spec, data.partition(), "-deletes.parquet"), data, deleted);
  }
}
