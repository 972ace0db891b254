package io.lakehop.iceberg.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.util.ContentFileUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/** Reads a data file and its position deletes. Rows have Iceberg's internal values. */
public final class DataFileRows {
  private DataFileRows() {}

  /** Receives each row and its position in the file. The row object is reused. */
  public interface Visitor {
    void row(StructLike row, int position) throws IOException;
  }

  public static RoaringBitmap deleted(Table table, DataFile file, List<DeleteFile> deletes) {
    RoaringBitmap deleted = new RoaringBitmap();
    for (DeleteFile each : deletes) {
      if (each.format() == FileFormat.PARQUET && ContentFileUtil.isFileScoped(each)) {
        readPositions(table, each, deleted);
      } else {
        new BaseDeleteLoader(table.io()::newInputFile, /* workerPool= */ null)
            .loadPositionDeletes(List.of(each), file.location())
            .forEach(position -> deleted.add(Math.toIntExact(position)));
      }
    }
    return deleted;
  }

  /** Faster than Iceberg's loader, which compares each row's path though all are the same. */
  private static void readPositions(Table table, DeleteFile deletes, RoaringBitmap deleted) {
    Schema column = new Schema(MetadataColumns.DELETE_FILE_POS);
    try (CloseableIterable<StructLike> rows =
        ParquetFiles.rows(table.io().newInputFile(deletes), column, Map.of())) {
      rows.forEach(row -> deleted.add(Math.toIntExact(row.get(0, Long.class))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads all rows, deleted ones too, into a reused object. Row lineage columns are allowed. */
  public static CloseableIterable<StructLike> open(Table table, DataFile file, Schema columns) {
    return ParquetFiles.rows(table.io().newInputFile(file), columns, inherited(file));
  }

  /** The same, but text may come as a reused buffer of its UTF-8 bytes. */
  public static CloseableIterable<StructLike> openUndecoded(
      Table table, DataFile file, Schema columns) {
    return ParquetFiles.rowsWithBytes(table.io().newInputFile(file), columns, inherited(file));
  }

  private static Map<Integer, @Nullable Long> inherited(DataFile file) {
    Map<Integer, @Nullable Long> inherited = new HashMap<>();
    inherited.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
    inherited.put(
        MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), file.fileSequenceNumber());
    return inherited;
  }

  public static void read(
      Table table, DataFile file, RoaringBitmap deleted, Schema columns, Visitor visitor)
      throws IOException {
    try (CloseableIterable<StructLike> rows = open(table, file, columns)) {
      int position = 0;
      for (StructLike row : rows) {
        if (!deleted.contains(position)) {
          visitor.row(row, position);
        }
        position++;
      }
    }
  }
}
