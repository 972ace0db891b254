package io.lakehop.hive.files;

import io.lakehop.iceberg.parquet.ParquetFiles;
import io.lakehop.iceberg.parquet.StoredValues;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnReader;
import org.apache.iceberg.shaded.org.apache.parquet.column.impl.ColumnReadStoreImpl;
import org.apache.iceberg.shaded.org.apache.parquet.column.page.PageReadStore;
import org.apache.iceberg.shaded.org.apache.parquet.example.DummyRecordConverter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;

/** Reads a Hive table's parquet files as Hive does: by name, with NULL for missing columns. */
public final class HiveFileReader {
  private HiveFileReader() {}

  /** Receives each row. The row object is reused. */
  public interface Visitor {
    void row(StructLike row) throws IOException;
  }

  static void read(
      Path path, Configuration hadoop, List<HiveColumn> columns, StructLike row, Visitor visitor)
      throws IOException {
    try (ParquetFileReader file = ParquetFiles.open(HadoopInputFile.fromPath(path, hadoop))) {
      MessageType all = file.getFileMetaData().getSchema();
      HiveColumn[] present =
          columns.stream()
              .filter(column -> all.containsField(column.name()))
              .toArray(HiveColumn[]::new);
      MessageType wanted =
          new MessageType(
              all.getName(), Stream.of(present).map(column -> all.getType(column.name())).toList());
      for (HiveColumn column : present) {
        if (!all.getType(column.name()).equals(column.parquetType())) {
          throw new TableProblem(
              ProblemCode.UNFIT_LAKE_TABLE,
              "File %s holds column %s in a form that Lakehop does not write. Move the file out of the table."
                  .formatted(path, column.name()));
        }
      }
      file.setRequestedSchema(wanted);
      columns.forEach(column -> row.set(column.position(), null));
      for (PageReadStore group = file.readNextRowGroup();
          group != null;
          group = file.readNextRowGroup()) {
        ColumnReadStoreImpl store =
            new ColumnReadStoreImpl(
                group,
                new DummyRecordConverter(wanted).getRootConverter(),
                wanted,
                file.getFileMetaData().getCreatedBy());
        List<List<ColumnReader>> readers =
            Stream.of(present)
                .map(
                    column ->
                        wanted.getColumns().stream()
                            .filter(leaf -> leaf.getPath()[0].equals(column.name()))
                            .map(store::getColumnReader)
                            .toList())
                .toList();
        for (long left = group.getRowCount(); left > 0; left--) {
          for (int i = 0; i < present.length; i++) {
            row.set(
                present[i].position(), StoredValues.take(present[i].type(), readers.get(i), 1, 0));
          }
          visitor.row(row);
        }
      }
    }
  }
}
