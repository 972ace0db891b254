package io.lakehop.lake.catalog;

import java.io.IOException;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.parquet.Parquet;
import org.roaringbitmap.RoaringBitmap;

/** Reads a data file that has position deletes at most, as Iceberg's internal values. */
public final class TaskRows {
  private TaskRows() {}

  /** Takes a row, which is reused for the next, and its position in the file. */
  public interface Visitor {
    void row(StructLike row, int position) throws IOException;
  }

  public static RoaringBitmap deleted(Table table, DataFile file, List<DeleteFile> deletes) {
    RoaringBitmap deleted = new RoaringBitmap();
    if (!deletes.isEmpty()) {
      new BaseDeleteLoader(table.io()::newInputFile)
          .loadPositionDeletes(deletes, file.location())
          .forEach(position -> deleted.add(Math.toIntExact(position)));
    }
    return deleted;
  }

  public static void read(
      Table table, DataFile file, RoaringBitmap deleted, Schema columns, Visitor visitor)
      throws IOException {
    try (CloseableIterable<StructLike> rows =
        Parquet.read(table.io().newInputFile(file))
            .project(columns)
            .createReaderFunc(fileSchema -> InternalReader.create(columns, fileSchema))
            .reuseContainers()
            .build()) {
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
