package io.lakehop.bench.check;

import io.lakehop.hive.files.HiveFolder;
import io.lakehop.hive.warehouse.HiveWarehouse;
import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.parquet.DataFileRows;
import io.lakehop.iceberg.table.LakeTableId;
import io.lakehop.model.config.StreamColumn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.fs.FileStatus;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.util.DeleteFileSet;

/** The rows that an engine sees in a lake table, whoever wrote it. Files are read side by side. */
public final class TableRows {
  private TableRows() {}

  private interface Reader<T> {
    void read(T file, Digest.Adder rows) throws IOException;
  }

  /** Lists the files now, and reads them when asked. */
  public static Supplier<Digest> inIceberg(Table table, List<StreamColumn> layout, int highestId)
      throws IOException {
    List<FileScanTask> files = new ArrayList<>();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      tasks.forEach(files::add);
    }
    return () -> read(table, files, layout, highestId);
  }

  /**
   * Iceberg's own reader would load all equality deletes once for each data file. They are by id
   * here, so the latest for each id is all that it takes.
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
                .filter(TableRows::isByKey)
                .toList())) {
      try (CloseableIterable<StructLike> keys =
          Parquet.read(table.io().newInputFile(deletes))
              .project(id)
              .createReaderFunc(stored -> InternalReader.create(id, stored))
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
          boolean hasKeyDeletes = file.deletes().stream().anyMatch(TableRows::isByKey);
          DataFileRows.read(
              table,
              file.file(),
              DataFileRows.deleted(
                  table,
                  file.file(),
                  file.deletes().stream().filter(deletes -> !isByKey(deletes)).toList()),
              columns,
              (row, position) -> {
                if (!hasKeyDeletes
                    || deletedAt[row.get(0, Long.class).intValue()]
                        <= file.file().dataSequenceNumber()) {
                  rows.add(hash(row));
                }
              });
        });
  }

  private static boolean isByKey(DeleteFile deletes) {
    return deletes.content() == FileContent.EQUALITY_DELETES;
  }

  /**
   * Likewise for the orders in the partitions that the metastore has, each of which must be of its
   * day.
   */
  public static Supplier<Digest> inHive(Lake lake, LakeTableId place) throws IOException {
    HiveFolder folder = HiveWarehouse.of(lake).folder(place);
    var table =
        HiveWarehouse.of(lake)
            .metastore()
            .table(place.database(), place.name())
            .orElseThrow(() -> new Failure("the metastore has no table " + place));
    List<Map.Entry<FileStatus, LocalDate>> files = new ArrayList<>();
    for (var partition : HiveWarehouse.of(lake).metastore().partitions(table)) {
      folder
          .dataFiles(new org.apache.hadoop.fs.Path(partition.getSd().getLocation()))
          .forEach(
              file -> files.add(Map.entry(file, LocalDate.parse(partition.getValues().get(0)))));
    }
    return () ->
        sum(
            files,
            (file, rows) ->
                folder.read(
                    file.getKey().getPath(),
                    Layouts.hiveColumns(),
                    GenericRecord.create(Layouts.schema(Layouts.ORDERS, false)),
                    row -> {
                      if (DateTimeUtil.microsToDays(row.get(Layouts.CREATED_AT, Long.class))
                          != file.getValue().toEpochDay()) {
                        throw new Failure("its table has a row in another day's partition");
                      }
                      rows.add(hash(row));
                    }));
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
