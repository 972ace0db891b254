package io.lakehop.lake.write;

import io.lakehop.lake.catalog.HiddenColumns;
import io.lakehop.lake.catalog.OwnFiles;
import io.lakehop.lake.hive.HiveFileWriter;
import io.lakehop.lake.hive.HiveFolder;
import io.lakehop.lake.hive.HiveLayout;
import io.lakehop.lake.parquet.IcebergFiles;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.util.PropertyUtil;

/** A data file that is being written, in Iceberg's form or in Hive's. */
interface RowFile {
  void write(StructLike row) throws IOException;

  long bytes();

  boolean isFull() throws IOException;

  DataFile close() throws IOException;

  String location();

  static RowFile inIceberg(Table table, PartitionKey partition) throws IOException {
    return new Iceberg(table, partition);
  }

  static RowFile inHive(
      HiveFolder folder, HiveLayout layout, PartitionSpec spec, PartitionKey partition)
      throws IOException {
    return new Hive(folder.newFile(layout), spec, partition);
  }

  /** A file of an Iceberg table. */
  final class Iceberg implements RowFile {
    private static final int ROWS_PER_LOOK = 1000;

    private final DataWriter<StructLike> writer;
    private final String location;
    private final long targetBytes;
    private long rows;

    private Iceberg(Table table, PartitionKey partition) throws IOException {
      this.targetBytes =
          PropertyUtil.propertyAsLong(
              table.properties(),
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES,
              TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
      var file = OwnFiles.next(table, table.spec(), partition, ".parquet");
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
      return rows % ROWS_PER_LOOK == 0 && bytes() >= targetBytes;
    }

    @Override
    public DataFile close() throws IOException {
      writer.close();
      return writer.toDataFile();
    }
  }

  /** A staged file of a Hive table, which its ledger lists until it is published. */
  record Hive(HiveFileWriter writer, PartitionSpec spec, PartitionKey partition)
      implements RowFile {
    @Override
    public String location() {
      return writer.path().toString();
    }

    @Override
    public void write(StructLike row) throws IOException {
      writer.write(row);
    }

    @Override
    public long bytes() {
      try {
        return writer.bytes();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public boolean isFull() throws IOException {
      return writer.isFull();
    }

    @Override
    public DataFile close() throws IOException {
      writer.close();
      DataFiles.Builder file =
          DataFiles.builder(spec)
              .withPath(location())
              .withFormat(FileFormat.PARQUET)
              .withRecordCount(writer.rows())
              .withFileSizeInBytes(bytes());
      return (spec.isPartitioned() ? file.withPartition(partition) : file).build();
    }
  }
}
