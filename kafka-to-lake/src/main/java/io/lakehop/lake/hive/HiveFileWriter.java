package io.lakehop.lake.hive;

import static java.util.Objects.requireNonNull;

import io.lakehop.lake.catalog.AddedColumns;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetWriter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.api.WriteSupport;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.util.HadoopOutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.RecordConsumer;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.jspecify.annotations.Nullable;

/** Writes one of a Hive table's parquet files, from rows of the ledger's schema. */
public final class HiveFileWriter implements Closeable {
  /**
   * Tells readers that times are in UTC and dates proleptic Gregorian. Without these, Hive shifts
   * times into its own zone, and Spark refuses a file that has a date before 1582 or a time before
   * 1900.
   */
  private static final Map<String, String> CONVENTIONS =
      Map.of(
          "writer.time.zone", "UTC",
          "writer.date.proleptic", "true",
          "writer.zone.conversion.legacy", "false",
          "org.apache.spark.version", "3.1.0");

  private static final long LARGEST_ROW_GROUP = 64 << 20;

  private final Path path;
  private final long targetBytes;
  private final ParquetWriter<StructLike> writer;
  private long rows;

  HiveFileWriter(Path path, Configuration hadoop, HiveLayout layout) throws IOException {
    // An open page counts uncompressed, so pages must be small against the file.
    int pageBytes =
        (int)
            Math.max(
                512, Math.min(1 << 20, layout.targetFileBytes() / 8 / layout.columns().size()));
    this.path = path;
    this.targetBytes = layout.targetFileBytes();
    this.writer =
        new Builder(HadoopOutputFile.fromPath(path, hadoop), layout.columns())
            .withConf(hadoop)
            .withCompressionCodec(CompressionCodecName.SNAPPY)
            .withRowGroupSize(LARGEST_ROW_GROUP)
            .withPageSize(pageBytes)
            .withDictionaryPageSize(pageBytes)
            .withDictionaryEncoding(AddedColumns.OFFSET, false)
            .withMinRowCountForPageSizeCheck(1)
            .withMaxRowCountForPageSizeCheck(8)
            .withStatisticsTruncateLength(256)
            .build();
  }

  public void write(StructLike row) throws IOException {
    writer.write(row);
    rows++;
  }

  public Path path() {
    return path;
  }

  public long rows() {
    return rows;
  }

  /** About what the file would hold if it were closed now. */
  public long bytes() {
    return writer.getDataSize();
  }

  public boolean isFull() {
    return rows % 64 == 0 && bytes() >= targetBytes;
  }

  @Override
  public void close() throws IOException {
    writer.close();
  }

  private static final class Builder extends ParquetWriter.Builder<StructLike, Builder> {
    private final List<HiveColumn> columns;

    Builder(HadoopOutputFile file, List<HiveColumn> columns) {
      super(file);
      this.columns = columns;
    }

    @Override
    protected Builder self() {
      return this;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    protected WriteSupport<StructLike> getWriteSupport(Configuration hadoop) {
      return new Rows(columns.toArray(HiveColumn[]::new));
    }
  }

  private static final class Rows extends WriteSupport<StructLike> {
    private final HiveColumn[] columns;
    private @Nullable RecordConsumer consumer;

    Rows(HiveColumn[] columns) {
      this.columns = columns;
    }

    @Override
    @SuppressWarnings("deprecation") // It is abstract.
    public WriteContext init(Configuration hadoop) {
      return new WriteContext(
          new MessageType(
              "hive_schema",
              Stream.of(columns).map(HiveTypes::parquetType).collect(Collectors.toList())),
          CONVENTIONS);
    }

    @Override
    public void prepareForWrite(RecordConsumer rowGroup) {
      consumer = rowGroup;
    }

    @Override
    public void write(StructLike row) {
      RecordConsumer out = requireNonNull(consumer);
      out.startMessage();
      for (int i = 0; i < columns.length; i++) {
        Object value = row.get(columns[i].position(), Object.class);
        if (value != null) {
          out.startField(columns[i].name(), i);
          HiveTypes.write(columns[i].type(), value, out);
          out.endField(columns[i].name(), i);
        }
      }
      out.endMessage();
    }
  }
}
