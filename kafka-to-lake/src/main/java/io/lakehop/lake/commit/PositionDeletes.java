package io.lakehop.lake.commit;

import static java.util.Objects.requireNonNull;

import io.lakehop.lake.catalog.DataPaths;
import io.lakehop.lake.locate.LiveFile;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Collectors;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.deletes.BaseDVFileWriter;
import org.apache.iceberg.deletes.DVFileWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.util.ContentFileUtil;
import org.roaringbitmap.IntIterator;

/**
 * Puts a commit's files together. Each data file keeps a single delete file or vector, which is
 * replaced as it grows, so a reader opens at most two files for one. A data file with no row left
 * is removed.
 */
final class PositionDeletes {
  private static final int FORMAT_OF_VECTORS = 3;

  private PositionDeletes() {}

  static void stage(Table table, RowDelta delta, List<DataFile> added, List<LiveFile> changed)
      throws IOException {
    Map<String, DataFile> fresh = new LinkedHashMap<>();
    added.forEach(file -> fresh.put(file.location(), file));
    List<LiveFile> thinned = new ArrayList<>();
    for (LiveFile file : changed) {
      file.deleteFiles().stream()
          .filter(ContentFileUtil::isFileScoped)
          .forEach(delta::removeDeletes);
      if (!file.isAllDeleted()) {
        thinned.add(file);
      } else if (fresh.remove(file.data().location()) == null) {
        delta.removeRows(file.data());
      }
    }
    fresh.values().forEach(delta::addRows);
    Map<String, DeleteFile> vectors =
        TableUtil.formatVersion(table) >= FORMAT_OF_VECTORS ? writeVectors(table, thinned) : null;
    for (LiveFile file : thinned) {
      DeleteFile deletes =
          vectors == null
              ? write(table, file)
              : requireNonNull(vectors.get(file.data().location()));
      delta.addDeletes(deletes);
      file.setDeleteFiles(List.of(deletes));
    }
  }

  /** Writes a commit's vectors into one file, and gives them by their data file. */
  private static Map<String, DeleteFile> writeVectors(Table table, List<LiveFile> files)
      throws IOException {
    DVFileWriter writer =
        new BaseDVFileWriter(
            () ->
                table
                    .io()
                    .newOutputFile(
                        table
                            .locationProvider()
                            .newDataLocation(UUID.randomUUID() + "-deletes.puffin")),
            alreadyMerged -> null);
    try (writer) {
      for (LiveFile file : files) {
        DataFile data = file.data();
        PartitionSpec spec = requireNonNull(table.specs().get(data.specId()));
        file.deleted()
            .forEach(
                (int position) -> writer.delete(data.location(), position, spec, data.partition()));
      }
    }
    return writer.result().deleteFiles().stream()
        .collect(Collectors.toMap(DeleteFile::referencedDataFile, vector -> vector));
  }

  private static DeleteFile write(Table table, LiveFile file) throws IOException {
    DataFile data = file.data();
    PartitionSpec spec = requireNonNull(table.specs().get(data.specId()));
    PositionDeleteWriter<Void> writer =
        Parquet.writeDeletes(DataPaths.next(table, spec, data.partition(), "-deletes.parquet"))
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
