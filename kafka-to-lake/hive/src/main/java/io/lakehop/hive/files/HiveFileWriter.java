package io.lakehop.hive.files;

import io.lakehop.iceberg.parquet.FileOptions;
import io.lakehop.iceberg.parquet.FileSink;
import io.lakehop.iceberg.parquet.FlatParquetWriter;
import io.lakehop.iceberg.parquet.ParquetFiles;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.SeekableInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;

/** Writes one of a Hive table's parquet files, from rows of the ledger's schema. */
public final class HiveFileWriter implements Closeable {
  /**
   * Tells readers that times are in UTC and dates proleptic Gregorian. Without these, Hive shifts
   * times into its own zone, and Spark refuses a file that has a date before 1582 or a time before
   * 1900.
   */
  private static final Map<String, String> CONVENTIONS =
      Map.of(
          "writer.time.zone",
          "UTC",
          "writer.date.proleptic",
          "true",
          "writer.zone.conversion.legacy",
          "false",
          "org.apache.spark.version",
          "3.1.0");

  private static final long LARGEST_ROW_GROUP = 64 << 20;
  private static final int PAGE_ROWS = 20_000;
  private static final int BOUND_BYTES = 256;

  /** Row groups that average so many rows, or bytes, read as fast per row as larger ones. */
  private static final long FAIR_ROWS = 50_000;

  private static final long FAIR_BYTES = 8 << 20;

  private final Path path;
  private final Configuration hadoop;
  private final long targetBytes;
  private final MessageType schema;
  private final FlatParquetWriter file;
  private long rows;

  HiveFileWriter(Path path, Configuration hadoop, HiveLayout layout, FileColumns columns)
      throws IOException {
    // An open page counts at its uncompressed size, so pages must be far smaller than the file.
    int pageBytes =
        (int)
            Math.max(
                512, Math.min(1 << 20, layout.targetFileBytes() / 8 / layout.columns().size()));
    this.path = path;
    this.hadoop = hadoop;
    this.targetBytes = layout.targetFileBytes();
    this.schema =
        new MessageType(
            "hive_schema",
            columns.all().stream().map(HiveColumn::parquetType).collect(Collectors.toList()));
    this.file =
        new FlatParquetWriter(
            new FileSink(() -> path.getFileSystem(hadoop).create(path, false)),
            schema,
            columns.all().stream().mapToInt(HiveColumn::position).toArray(),
            new FileOptions(
                CompressionCodecName.SNAPPY,
                null,
                LARGEST_ROW_GROUP,
                pageBytes,
                PAGE_ROWS,
                pageBytes,
                BOUND_BYTES),
            CONVENTIONS,
            /* constant= */ null);
  }

  public void write(StructLike row) throws IOException {
    file.write(row);
    rows++;
  }

  /**
   * Copies another file's row groups without decoding them. Returns false, and copies nothing,
   * unless Lakehop wrote that file with the same columns and its row groups are large enough.
   */
  public boolean tryToAppend(Path other) throws IOException {
    HadoopInputFile input = HadoopInputFile.fromPath(other, hadoop);
    try (ParquetFileReader source = ParquetFiles.open(input)) {
      List<BlockMetaData> groups = source.getRowGroups();
      var footer = source.getFileMetaData();
      if (!footer.getSchema().equals(schema)
          || !footer.getKeyValueMetaData().entrySet().containsAll(CONVENTIONS.entrySet())
          || (source.getRecordCount() < groups.size() * FAIR_ROWS
              && input.getLength() < groups.size() * FAIR_BYTES)) {
        return false;
      }
      try (SeekableInputStream bytes = input.newStream()) {
        for (BlockMetaData group : groups) {
          file.append(source, bytes, group);
        }
      }
      rows += source.getRecordCount();
      return true;
    }
  }

  public Path path() {
    return path;
  }

  public long rows() {
    return rows;
  }

  /** The approximate size of the file if it were closed now. */
  public long bytes() throws IOException {
    return file.bytes();
  }

  public boolean isFull() throws IOException {
    return rows % 64 == 0 && bytes() >= targetBytes;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
