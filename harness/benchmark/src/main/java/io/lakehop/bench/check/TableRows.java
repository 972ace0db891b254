package io.lakehop.bench.check;

import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.StreamColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.InternalData;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.DeleteFileSet;

/** Digests the rows that an engine sees in any contender's table, reading files in parallel. */
public final class TableRows {
  private TableRows() {}

  private record HiveFile(Path path, LocalDate day) {}

  private interface Reader<T> {
    void read(T file, Digest.Adder rows) throws IOException;
  }

  /** Lists the table's files now, and reads them when the supplier is called. */
  public static Supplier<Digest> inIceberg(Table table, List<StreamColumn> layout, int highestId)
      throws IOException {
    List<FileScanTask> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      tasks.forEach(files::add);
    }
    return () -> read(table, files, layout, highestId);
  }

  /**
   * Applies equality deletes by hand, since Iceberg's reader would load them all again for each
   * data file. They are all by id, so the highest sequence number of each id's deletes is enough.
   */
  private static Digest read(
      Table table, List<FileScanTask> files, List<StreamColumn> layout, int highestId) {
    Schema columns = table.schema().select(layout.stream().map(StreamColumn::name).toList());
    long[] deletedAt = new long[highestId + 1];
    Schema id = table.schema().select(layout.get(0).name());
    for (DeleteFile deletes :
        DeleteFileSet.of(
            files.stream()
                .flatMap(file -> file.deletes().stream())
                .filter(TableRows::isEqualityDelete)
                .toList())) {
      try (CloseableIterable<StructLike> keys =
          InternalData.read(deletes.format(), table.io().newInputFile(deletes))
              .project(id)
              .build()) {
        for (StructLike key : keys) {
          int at = key.get(0, Long.class).intValue();
          deletedAt[at] = Math.max(deletedAt[at], deletes.dataSequenceNumber());
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return sum(
        files,
        (file, rows) -> {
          boolean hasEqualityDeletes =
              file.deletes().stream().anyMatch(TableRows::isEqualityDelete);
          DataFileRows.read(
              table,
              file.file(),
              DataFileRows.deleted(
                  table,
                  file.file(),
                  file.deletes().stream().filter(deletes -> !isEqualityDelete(deletes)).toList()),
              columns,
              (row, position) -> {
                if (!hasEqualityDeletes
                    || deletedAt[row.get(0, Long.class).intValue()]
                        <= file.file().dataSequenceNumber()) {
                  rows.add(hash(row));
                }
              });
        });
  }

  private static boolean isEqualityDelete(DeleteFile deletes) {
    return deletes.content() == FileContent.EQUALITY_DELETES;
  }

  /** The same for Hive's registered partitions. Each order must be in its own day's partition. */
  public static Supplier<Digest> inHive(HiveWarehouse hive, LakeTableId place) throws IOException {
    HiveFolder folder = hive.folder(place);
    var table =
        hive.metastore()
            .table(place.database(), place.name())
            .orElseThrow(() -> new RunFailure("the metastore has no table " + place));
    List<HiveFile> files = new ArrayList<>();
    for (var partition : hive.metastore().partitions(table)) {
      for (FileStatus file : folder.dataFiles(new Path(partition.getSd().getLocation()))) {
        files.add(new HiveFile(file.getPath(), LocalDate.parse(partition.getValues().get(0))));
      }
    }
    return () -> sum(files, (file, rows) -> readHive(folder, file, rows));
  }

  private static void readHive(HiveFolder folder, HiveFile file, Digest.Adder rows)
      throws IOException {
    folder.read(
        file.path,
        BenchSchemas.hiveColumns(),
        GenericRecord.create(BenchSchemas.schema(BenchSchemas.ORDERS, false)),
        row -> {
          int day = DateTimeUtil.microsToDays(row.get(BenchSchemas.CREATED_AT, Long.class));
          if (day != file.day.toEpochDay()) {
            throw new RunFailure("its table has a row in another day's partition");
          }
          rows.add(hash(row));
        });
  }

  private static long hash(StructLike row) {
    return Digest.hash(row.size(), column -> row.get(column, Object.class));
  }

  private static <T> Digest sum(List<T> files, Reader<T> reader) {
    return files.parallelStream()
        .map(
            file -> {
              Digest.Adder rows = new Digest.Adder();
              try {
                reader.read(file, rows);
              } catch (IOException e) {
                throw new UncheckedIOException(e);
              }
              return rows.digest();
            })
        .reduce(Digest.EMPTY, Digest::plus);
  }
}
