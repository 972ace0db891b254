package io.lakehop.iceberg.parquet;

import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.shaded.org.apache.parquet.HadoopReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingSeekableInputStream;
import org.apache.iceberg.shaded.org.apache.parquet.schema.MessageType;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/** Opens parquet files for reading, by row or by page. */
public final class ParquetFiles {
  private ParquetFiles() {}

  /** Reads some columns as Iceberg's internal values. The row object is reused. */
  static CloseableIterable<StructLike> rows(
      InputFile file, Schema columns, Map<Integer, ?> constantsById) {
    return Parquet.read(file)
        .project(columns)
        .createReaderFunc(stored -> InternalReader.create(columns, stored, constantsById))
        .reuseContainers()
        .build();
  }

  /**
   * The same, but a column of text gives a reused buffer of its UTF-8 bytes, which spares decoding
   * it.
   */
  static CloseableIterable<StructLike> rowsWithBytes(
      InputFile file, Schema columns, Map<Integer, ?> constantsById) {
    Schema asBytes =
        new Schema(
            columns.columns().stream()
                .map(
                    column ->
                        isText(column)
                            ? Types.NestedField.from(column).ofType(Types.BinaryType.get()).build()
                            : column)
                .toList());
    return Parquet.read(file)
        .project(columns)
        .createReaderFunc(
            stored ->
                InternalReader.create(
                    asBytes,
                    new MessageType(
                        stored.getName(),
                        stored.getFields().stream()
                            .map(
                                field ->
                                    field.getId() != null
                                            && isText(columns.findField(field.getId().intValue()))
                                        ? field.asPrimitiveType().withLogicalTypeAnnotation(null)
                                        : field)
                            .toList()),
                    constantsById))
        .reuseContainers()
        .build();
  }

  private static boolean isText(Types.@Nullable NestedField column) {
    return column != null
        && column.type().equals(Types.StringType.get())
        && column.initialDefault() == null
        && column.writeDefault() == null;
  }

  static ParquetFileReader open(InputFile file) throws IOException {
    return ParquetFileReader.open(
        new InputAdapter(file),
        ParquetReadOptions.builder(new PlainParquetConfiguration()).build());
  }

  public static ParquetFileReader open(HadoopInputFile file) throws IOException {
    return ParquetFileReader.open(file, HadoopReadOptions.builder(file.getConfiguration()).build());
  }

  /** Adapts Iceberg's input file to parquet's. Iceberg's own adapter is not public. */
  private record InputAdapter(InputFile file)
      implements org.apache.iceberg.shaded.org.apache.parquet.io.InputFile {
    @Override
    public long getLength() {
      return file.getLength();
    }

    @Override
    public DelegatingSeekableInputStream newStream() {
      SeekableInputStream bytes = file.newStream();
      return new DelegatingSeekableInputStream(bytes) {
        @Override
        public long getPos() throws IOException {
          return bytes.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          bytes.seek(position);
        }
      };
    }
  }
}
