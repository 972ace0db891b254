package io.lakehop.iceberg.write;

import io.lakehop.iceberg.parquet.IcebergFiles;
import io.lakehop.iceberg.table.FileNames;
import io.lakehop.iceberg.table.HiddenColumns;
import java.io.IOException;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.PropertyUtil;

/** Iceberg's own parquet files, in a table's folder. */
public record IcebergFileFormat(Table table) implements DataFileFormat {
  @Override
  public RowFile open(PartitionKey partition) throws IOException {
    return new ParquetFile(table, partition);
  }

  private static final class ParquetFile implements RowFile {
    private static final int ROWS_PER_CHECK = 1000;

    private final DataWriter<StructLike> writer;
    private final String location;
    private final long targetBytes;
    private long rows;

    ParquetFile(Table table, PartitionKey partition) throws IOException {
      this.targetBytes =
          PropertyUtil.propertyAsLong(
              table.properties(),
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
      var file = FileNames.next(table, table.spec(), partition, ".parquet");
      this.location = file.location();
      this.writer =
          IcebergFiles.rows(table, file, HiddenColumns.written(table), table.spec(), partition);
    }

    @Override
    public String location() {
      return location;
    }

    @Override
    public void write(StructLike row) {
      writer.write(row);
      rows++;
    }

    @Override
    public long bytes() {
      return writer.length();
    }

    @Override
    public boolean isFull() {
      return rows % ROWS_PER_CHECK == 0 && bytes() >= targetBytes;
    }

    @Override
    public DataFile close() throws IOException {
      writer.close();
      return writer.toDataFile();
    }
  }
}
