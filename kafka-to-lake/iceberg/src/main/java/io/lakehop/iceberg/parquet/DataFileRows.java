package io.lakehop.iceberg.parquet;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.InputFile;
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
    InputFile file = table.io().newInputFile(deletes);
    try (CloseableIterator<StructLike> rows =
        FlatParquetReader.open(file, column)
            .orElseGet(() -> ParquetFiles.rows(file, column, Map.of()))) {
      rows.forEachRemaining(row -> deleted.add(Math.toIntExact(row.get(0, Long.class))));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Reads all rows, deleted ones too, into a reused object. Row lineage columns are allowed. */
  private static CloseableIterator<StructLike> open(Table table, DataFile file, Schema columns) {
    return ParquetFiles.rows(table.io().newInputFile(file), columns, inherited(file));
  }

  /** The same but faster, since text may come as a {@link Utf8Text}. */
  public static CloseableIterator<StructLike> openUndecoded(
      Table table, DataFile file, Schema columns) throws IOException {
    return FlatParquetReader.open(table.io().newInputFile(file), columns)
        .map(rows -> withLineage(rows, file, columns))
        .orElseGet(() -> open(table, file, columns));
  }

  /** A row that has never been copied inherits its id and its sequence number from its file. */
  private static CloseableIterator<StructLike> withLineage(
      CloseableIterator<StructLike> rows, DataFile file, Schema columns) {
    int id = columns.columns().indexOf(MetadataColumns.ROW_ID);
    int sequence = columns.columns().indexOf(MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER);
    if (file.firstRowId() == null || (id < 0 && sequence < 0)) {
      return rows;
    }
    AtomicLong nextId = new AtomicLong(file.firstRowId());
    return CloseableIterator.transform(
        rows,
        row -> {
          inherit(row, id, nextId.getAndIncrement());
          inherit(row, sequence, file.fileSequenceNumber());
          return row;
        });
  }

  private static void inherit(StructLike row, int column, @Nullable Long value) {
    if (column >= 0 && row.get(column, Long.class) == null) {
      row.set(column, value);
    }
  }

  private static Map<Integer, @Nullable Long> inherited(DataFile file) {
    Map<Integer, @Nullable Long> inherited = new HashMap<>();
    inherited.put(MetadataColumns.ROW_ID.fieldId(), file.firstRowId());
    inherited.put(
        MetadataColumns.LAST_UPDATED_SEQUENCE_NUMBER.fieldId(), file.fileSequenceNumber());
    return inherited;
  }

  /** Reads the live rows with Iceberg's own reader. */
  public static void read(
      Table table, DataFile file, RoaringBitmap deleted, Schema columns, Visitor visitor)
      throws IOException {
    visit(open(table, file, columns), deleted, visitor);
  }

  /** Like {@link #read}, with the rows of {@link #openUndecoded}. */
  public static void readUndecoded(
      Table table, DataFile file, RoaringBitmap deleted, Schema columns, Visitor visitor)
      throws IOException {
    visit(openUndecoded(table, file, columns), deleted, visitor);
  }

  private static void visit(
      CloseableIterator<StructLike> rows, RoaringBitmap deleted, Visitor visitor)
      throws IOException {
    try (rows) {
      for (int position = 0; rows.hasNext(); position++) {
        StructLike row = rows.next();
        if (!deleted.contains(position)) {
          visitor.row(row, position);
        }
      }
    }
  }
}
