package io.lakehop.iceberg.parquet;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.parquet.ParquetCodecFactory;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.HeapByteBufferAllocator;
import org.apache.iceberg.shaded.org.apache.parquet.column.ColumnDescriptor;
import org.apache.iceberg.shaded.org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ColumnChunkPageWriteStore;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileWriter;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.iceberg.shaded.org.apache.parquet.io.SeekableInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.jspecify.annotations.Nullable;

/**
 * Writes a parquet file. For speed it encodes the pages of flat columns itself, a column at a time,
 * where parquet's writers pass each value through several layers. The parquet library still
 * compresses the pages, and writes their headers, the indexes and the footer. Not thread-safe.
 */
public final class FlatParquetWriter {
  private static final int INDEXED_BYTES = 64;
  private static final int NESTED_ROWS_PER_CHECK = 8;
  private static final int BYTES_PER_CHECK = 64 << 10;

  private final FileSink file;
  private final MessageType schema;
  private final int[] positions;
  private final int[] nestedPositions;
  private final FileOptions options;
  private final Map<String, String> metadata;
  private final @Nullable String constant;
  private final CompressionCodecFactory codecs;
  private final ColumnChunk.Scratch scratch = new ColumnChunk.Scratch();
  private final ColumnChunk[] chunks;
  private ColumnChunkPageWriteStore pages;
  private @Nullable ParquetFileWriter writer;
  private @Nullable NestedColumns nested;
  private long groupRows;
  private long unseenBytes;
  private boolean closed;

  /**
   * The file is not created until there is a row group to write.
   *
   * @param positions each column's index in a row, or -1 for a column that is all NULL
   * @param constant the text that the first column has in every row, if that is known
   */
  public FlatParquetWriter(
      FileSink file,
      MessageType schema,
      int[] positions,
      FileOptions options,
      Map<String, String> metadata,
      @Nullable String constant) {
    Configuration levels = new Configuration(false);
    if (options.level() != null) {
      List.of(
              "zlib.compress.level",
              "compression.brotli.quality",
              "parquet.compression.codec.zstd.level")
          .forEach(key -> levels.set(key, options.level()));
    }
    this.file = file;
    this.schema = schema;
    this.positions =
        IntStream.range(0, positions.length)
            .filter(i -> schema.getType(i).isPrimitive())
            .map(i -> positions[i])
            .toArray();
    this.nestedPositions =
        IntStream.range(0, positions.length)
            .filter(i -> !schema.getType(i).isPrimitive())
            .map(i -> positions[i])
            .toArray();
    this.options = options;
    this.metadata = metadata;
    this.constant = constant;
    this.codecs = new ParquetCodecFactory(levels, Math.min(BYTES_PER_CHECK, options.pageBytes()));
    this.chunks = new ColumnChunk[this.positions.length];
    this.pages = beginGroup();
  }

  private ColumnChunkPageWriteStore beginGroup() {
    ColumnChunkPageWriteStore store =
        new ColumnChunkPageWriteStore(
            codecs.getCompressor(options.codec()),
            schema,
            new HeapByteBufferAllocator(),
            INDEXED_BYTES,
            true);
    if (nestedPositions.length > 0) {
      MessageType groups =
          new MessageType(
              schema.getName(),
              schema.getFields().stream().filter(field -> !field.isPrimitive()).toList());
      nested = new NestedColumns(groups, nestedPositions, store, options);
    }
    List<ColumnDescriptor> columns =
        schema.getColumns().stream().filter(column -> column.getPath().length == 1).toList();
    for (int i = 0; i < chunks.length; i++) {
      PrimitiveType type = columns.get(i).getPrimitiveType();
      ColumnChunk.Target target =
          new ColumnChunk.Target(store.getPageWriter(columns.get(i)), options, scratch);
      chunks[i] =
          switch (type.getPrimitiveTypeName()) {
            case BOOLEAN, INT32, INT64, FLOAT, DOUBLE -> new NumberChunk(type, target);
            case BINARY, FIXED_LEN_BYTE_ARRAY, INT96 ->
                i == 0 && constant != null
                    ? new ConstantChunk(type, target, constant)
                    : new BytesChunk(type, target);
          };
    }
    return store;
  }

  /** Writes a row of Iceberg's internal values. The caller may reuse the row and its values. */
  public void write(StructLike row) throws IOException {
    for (int i = 0; i < chunks.length; i++) {
      unseenBytes += chunks[i].add(positions[i] < 0 ? null : row.get(positions[i], Object.class));
    }
    if (nested != null) {
      nested.write(row);
      unseenBytes += BYTES_PER_CHECK / NESTED_ROWS_PER_CHECK;
    }
    groupRows++;
    if (unseenBytes >= Math.min(BYTES_PER_CHECK, options.rowGroupBytes())) {
      unseenBytes = 0;
      if (groupBytes() >= options.rowGroupBytes()) {
        endGroup();
        pages = beginGroup();
      }
    }
  }

  /** Copies a row group as it is, from a file with the same schema. */
  public void append(ParquetFileReader source, SeekableInputStream bytes, BlockMetaData group)
      throws IOException {
    writer().startBlock(group.getRowCount());
    for (ColumnChunkMetaData chunk : group.getColumns()) {
      writer()
          .appendColumnChunk(
              schema.getColumnDescription(chunk.getPath().toArray()),
              bytes,
              chunk,
              null,
              source.readColumnIndex(chunk),
              source.readOffsetIndex(chunk));
    }
    writer().endBlock();
  }

  private long groupBytes() {
    long bytes = nested == null ? 0 : nested.bytes();
    for (ColumnChunk chunk : chunks) {
      bytes += chunk.bytes();
    }
    return bytes;
  }

  /** The approximate file size, with open pages uncompressed. Exact after {@link #close}. */
  public long bytes() throws IOException {
    return (writer == null ? 0 : writer.getPos()) + (groupRows == 0 ? 0 : groupBytes());
  }

  private ParquetFileWriter writer() throws IOException {
    if (writer == null) {
      writer =
          new ParquetFileWriter(
              file,
              schema,
              ParquetFileWriter.Mode.OVERWRITE,
              options.rowGroupBytes(),
              0,
              INDEXED_BYTES,
              options.boundBytes(),
              true);
      writer.start();
    }
    return writer;
  }

  private void endGroup() throws IOException {
    for (ColumnChunk chunk : chunks) {
      chunk.finish();
    }
    if (nested != null) {
      nested.finish();
    }
    writer().startBlock(groupRows);
    pages.flushToFileWriter(writer());
    writer().endBlock();
    groupRows = 0;
  }

  /** Returns the footer. The stream is closed even on failure. A second call writes nothing. */
  public ParquetMetadata close() throws IOException {
    if (!closed) {
      closed = true;
      boolean ended = false;
      try {
        if (groupRows > 0) {
          endGroup();
        }
        writer().end(metadata);
        ended = true;
      } finally {
        codecs.release();
        if (!ended) {
          file.abandon();
        }
      }
    }
    return requireNonNull(writer).getFooter();
  }
}
