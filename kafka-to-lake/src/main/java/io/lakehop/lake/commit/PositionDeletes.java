package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;

import io.lakehop.lake.catalog.DataPaths;
import io.lakehop.lake.locate.LiveFile;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.IntIterator;

/**
 * Puts a commit's files together. Each data file keeps a single delete file, which is replaced as
 * it grows, so a reader opens at most two files for one. A data file with no row left is removed.
 */
final class PositionDeletes {
  private PositionDeletes() {}

  static void stage(Table table, RowDelta delta, List<DataFile> added, List<LiveFile> changed)
      throws IOException {
    Map<String, DataFile> fresh = new LinkedHashMap<>();
    added.forEach(file -> fresh.put(file.location(), file));
    for (LiveFile file : changed) {
      file.deleteFiles().stream()
          .filter(ContentFileUtil::isFileScoped)
          .forEach(delta::removeDeletes);
      if (!file.isAllDeleted()) {
        DeleteFile deletes = write(table, file);
        delta.addDeletes(deletes);
        file.setDeleteFiles(List.of(deletes));
      } else if (fresh.remove(file.data().location()) == null) {
        delta.removeRows(file.data());
      }
    }
    fresh.values().forEach(delta::addRows);
  }

  private static DeleteFile write(Table table, LiveFile file) throws IOException {
    DataFile data = file.data();
    PartitionSpec spec = requireNonNull(table.specs().get(data.specId()));
    PositionDeleteWriter<Void> writer =
        Parquet.writeDeletes(DataPaths.next(table, spec, data.partition(), "-deletes"))
            .setAll(table.properties())
            .metricsConfig(MetricsConfig.forPositionDelete())
            .withSpec(spec)
            .withPartition(data.partition())
            .overwrite()
            .buildPositionWriter();
    try (writer) {
      PositionDelete<Void> delete = PositionDelete.create();
      for (IntIterator positions = file.deleted().getIntIterator(); positions.hasNext(); ) {
        writer.write(delete.set(data.location(), positions.next()));
      }
    }
    return writer.toDeleteFile();
  }
}
