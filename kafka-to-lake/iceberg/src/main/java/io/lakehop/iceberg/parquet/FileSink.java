package io.lakehop.iceberg.parquet;

import io.lakehop.model.process.Quietly;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.DelegatingPositionOutputStream;
import org.apache.iceberg.shaded.org.apache.parquet.io.OutputFile;
import org.apache.iceberg.shaded.org.apache.parquet.io.PositionOutputStream;
import org.jspecify.annotations.Nullable;

/** Parquet's output file. It keeps the stream, since parquet leaves that open after a failure. */
public final class FileSink implements OutputFile {
  private static final int BUFFER_BYTES = 64 << 10;

  private final Opener opener;
  private @Nullable OutputStream opened;

  public interface Opener {
    OutputStream open() throws IOException;
  }

  public FileSink(Opener opener) {
    this.opener = opener;
  }

  static FileSink of(org.apache.iceberg.io.OutputFile file) {
    return new FileSink(file::createOrOverwrite);
  }

  @Override
  public PositionOutputStream create(long blockSize) throws IOException {
    opened = opener.open();
    FSDataOutputStream counted =
        new FSDataOutputStream(new BufferedOutputStream(opened, BUFFER_BYTES), null);
    return new DelegatingPositionOutputStream(counted) {
      @Override
      public long getPos() {
        return counted.getPos();
      }
    };
  }

  @Override
  public PositionOutputStream createOrOverwrite(long blockSize) throws IOException {
    return create(blockSize);
  }

  @Override
  public boolean supportsBlockSize() {
    return false;
  }

  @Override
  public long defaultBlockSize() {
    return 0;
  }

  void abandon() {
    Quietly.close(opened);
  }
}
