package io.lakehop.iceberg.parquet;

import java.io.IOException;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.parquet.InternalReader;
import org.apache.iceberg.inmemory.InMemoryInputFile;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.IOUtil;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.SeekableInputStream;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.shaded.org.apache.parquet.HadoopReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.ParquetReadOptions;
import org.apache.iceberg.shaded.org.apache.parquet.conf.PlainParquetConfiguration;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.iceberg.shaded.org.apache.parquet.hadoop.util.HadoopInputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingSeekableInputStream;

/** Opens parquet files for reading, by row or by page. */
public final class ParquetFiles {
  private static final int SMALL = 1 << 20;

  private ParquetFiles() {}

  /** Reads some columns as Iceberg's internal values. The row object is reused. */
  static CloseableIterator<StructLike> rows(
      InputFile file, Schema columns, Map<Integer, ?> constantsById) {
    return Parquet.read(file)
        .project(columns)
        .createReaderFunc(stored -> InternalReader.create(columns, stored, constantsById))
        .reuseContainers()
        .<StructLike>build()
        .iterator();
  }

  static ParquetFileReader open(InputFile file) throws IOException {
    return ParquetFileReader.open(
        new InputAdapter(file.getLength() <= SMALL ? inMemory(file) : file),
        ParquetReadOptions.builder(new PlainParquetConfiguration()).build());
  }

  /** One request to an object store then replaces three or more. */
  private static InputFile inMemory(InputFile file) throws IOException {
    try (SeekableInputStream stream = file.newStream()) {
      byte[] bytes = new byte[(int) file.getLength()];
      IOUtil.readFully(stream, bytes, 0, bytes.length);
      return new InMemoryInputFile(file.location(), bytes);
    }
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
    public String toString() {
      return file.location();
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
