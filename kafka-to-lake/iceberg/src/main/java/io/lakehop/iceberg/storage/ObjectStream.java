package io.lakehop.iceberg.storage;

import java.io.IOException;
import org.apache.hadoop.fs.FSInputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** Adapts Iceberg's input stream to Hadoop's. */
final class ObjectStream extends FSInputStream {
  private final SeekableInputStream in;
  private final long length;

  ObjectStream(SeekableInputStream in, long length) {
    this.in = in;
    this.length = length;
  }

  @Override
  public void seek(long position) throws IOException {
    in.seek(position);
  }

  @Override
  public long getPos() throws IOException {
    return in.getPos();
  }

  @Override
  public boolean seekToNewSource(long position) {
    return false;
  }

  /** S3 answers a range that starts at an object's end with an error. */
  @Override
  public int read() throws IOException {
    return getPos() < length ? in.read() : -1;
  }

  @Override
  public int read(byte[] bytes, int offset, int count) throws IOException {
    return count == 0 ? 0 : getPos() < length ? in.read(bytes, offset, count) : -1;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
