package io.lakehop.iceberg.parquet;

import static java.util.Objects.requireNonNull;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION_LEVEL;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_DICT_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_ROW_LIMIT_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES;
import static org.apache.iceberg.TableProperties.PARQUET_PAGE_SIZE_BYTES_DEFAULT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT;
import static org.apache.iceberg.TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES;

import java.io.Closeable;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.parquet.InternalWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.DeleteSchemaUtil;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.parquet.ParquetUtil;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.util.PropertyUtil;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.IntIterator;
import org.roaringbitmap.RoaringBitmap;

/** Writes an Iceberg table's data files and position deletes, as its properties ask. */
public final class IcebergFiles {
  /** A writer and a reader each hold a row group in memory. */
  private static final int ROW_GROUP_BYTES = 32 << 20;

  private static final String ZSTD_LEVEL = "1";

  public static final Set<TypeID> FLAT_TYPES =
      Set.of(
          TypeID.BOOLEAN,
          TypeID.INTEGER,
          TypeID.LONG,
          TypeID.FLOAT,
          TypeID.DOUBLE,
          TypeID.DECIMAL,
          TypeID.DATE,
          TypeID.TIMESTAMP,
          TypeID.STRING,
          TypeID.BINARY);
  private static final Set<String> FLAT_PROPERTIES =
      Set.of(
          PARQUET_COMPRESSION,
          PARQUET_COMPRESSION_LEVEL,
          PARQUET_ROW_GROUP_SIZE_BYTES,
          PARQUET_PAGE_SIZE_BYTES,
          PARQUET_PAGE_ROW_LIMIT,
          PARQUET_DICT_SIZE_BYTES);

  private IcebergFiles() {}

  /**
   * Begins a data file for rows of Iceberg's internal values. It falls back to Iceberg's own writer
   * for what {@link FlatParquetWriter} can't do: users' nested columns, names that parquet spells
   * differently, and settings such as bloom filters.
   */
  public static DataWriter<StructLike> rows(
      Table table, OutputFile file, Schema schema, PartitionSpec spec, StructLike partition)
      throws IOException {
    Map<String, String> properties = table.properties();
    if (isFlat(table, schema)) {
      return new DataWriter<>(
          new FlatAppender(
              open(file, schema, options(properties), Map.of(), null),
              schema,
              MetricsConfig.forTable(table)),
          FileFormat.PARQUET,
          file.location(),
          spec,
          partition,
          null);
    }
    return Parquet.writeData(file)
        .set(PARQUET_ROW_GROUP_SIZE_BYTES, Integer.toString(ROW_GROUP_BYTES))
        .forTable(table)
        .schema(schema)
        .withSpec(spec)
        // By default parquet checks a page's size only every 100 to 10,000 rows, however large.
        .set(PARQUET_ROW_GROUP_CHECK_MIN_RECORD_COUNT, "1")
        .set(PARQUET_ROW_GROUP_CHECK_MAX_RECORD_COUNT, "8")
        .withPartition(partition)
        .createWriterFunc(InternalWriter::createWriter)
        .overwrite()
        .build();
  }

  private static boolean isFlat(Table table, Schema schema) {
    return schema.columns().stream()
            .allMatch(
                column ->
                    FLAT_TYPES.contains(column.type().typeId())
                        && AvroSchemaUtil.makeCompatibleName(column.name()).equals(column.name()))
        && table.properties().keySet().stream()
            .filter(key -> key.startsWith("write.parquet.") || key.startsWith("parquet."))
            .allMatch(FLAT_PROPERTIES::contains);
  }

  /** Writes a position delete file for one data file, which readers identify by the bounds. */
  @SuppressWarnings("try")
  public static DeleteFile deletes(
      Table table, OutputFile file, DataFile data, RoaringBitmap positions) throws IOException {
    Map<String, String> properties = new HashMap<>(table.properties());
    PropertyUtil.propertiesWithPrefix(table.properties(), "write.delete.parquet.")
        .forEach((key, value) -> properties.put("write.parquet." + key, value));
    Schema schema = DeleteSchemaUtil.pathPosSchema();
    FlatParquetWriter writer =
        open(file, schema, options(properties), Map.of("delete-type", "position"), data.location());
    StructLike row = GenericRecord.create(schema);
    row.set(0, data.location());
    try (Closeable closing = writer::close) {
      for (IntIterator rest = positions.getIntIterator(); rest.hasNext(); ) {
        row.set(1, (long) rest.next());
        writer.write(row);
      }
    }
    ParquetMetadata footer = writer.close();
    Metrics all =
        ParquetUtil.footerMetrics(footer, Stream.empty(), MetricsConfig.forPositionDelete());
    return FileMetadata.deleteFileBuilder(requireNonNull(table.specs().get(data.specId())))
        .ofPositionDeletes()
        .withFormat(FileFormat.PARQUET)
        .withPath(file.location())
        .withPartition(data.partition())
        .withFileSizeInBytes(writer.bytes())
        .withSplitOffsets(ParquetUtil.getSplitOffsets(footer))
        .withMetrics(
            new Metrics(
                all.recordCount(),
                all.columnSizes(),
                null,
                null,
                null,
                all.lowerBounds(),
                all.upperBounds()))
        .build();
  }

  private static FlatParquetWriter open(
      OutputFile file,
      Schema schema,
      FileOptions options,
      Map<String, String> more,
      @Nullable String constant) {
    Map<String, String> metadata = new HashMap<>(more);
    metadata.put("iceberg.schema", SchemaParser.toJson(schema));
    return new FlatParquetWriter(
        FileSink.of(file),
        ParquetSchemaUtil.convert(schema, "table"),
        IntStream.range(0, schema.columns().size()).toArray(),
        options,
        metadata,
        constant);
  }

  private static FileOptions options(Map<String, String> properties) {
    String codec = properties.getOrDefault(PARQUET_COMPRESSION, PARQUET_COMPRESSION_DEFAULT);
    return new FileOptions(
        Stream.of(CompressionCodecName.values())
            .filter(known -> known.name().equalsIgnoreCase(codec))
            .findFirst()
            .orElseThrow(() -> new IllegalArgumentException("parquet has no codec named " + codec)),
        properties.getOrDefault(
            PARQUET_COMPRESSION_LEVEL, codec.equalsIgnoreCase("zstd") ? ZSTD_LEVEL : null),
        PropertyUtil.propertyAsLong(properties, PARQUET_ROW_GROUP_SIZE_BYTES, ROW_GROUP_BYTES),
        PropertyUtil.propertyAsInt(
            properties, PARQUET_PAGE_SIZE_BYTES, PARQUET_PAGE_SIZE_BYTES_DEFAULT),
        PropertyUtil.propertyAsInt(
            properties, PARQUET_PAGE_ROW_LIMIT, PARQUET_PAGE_ROW_LIMIT_DEFAULT),
        PropertyUtil.propertyAsInt(
            properties, PARQUET_DICT_SIZE_BYTES, PARQUET_DICT_SIZE_BYTES_DEFAULT),
        Integer.MAX_VALUE);
  }
}
