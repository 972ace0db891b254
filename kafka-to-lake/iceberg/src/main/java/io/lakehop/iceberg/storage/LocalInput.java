package io.lakehop.iceberg.storage;

import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import org.apache.hadoop.fs.FSInputStream;

/**
 * Reads a local file on the caller's thread. Hadoop's own stream reads ranges on a JVM-wide pool,
 * whose threads keep an ended job's classes loaded. That stream also leaves each thread a direct
 * buffer as large as its largest read, and throws an Error when a disk fails.
 */
final class LocalInput extends FSInputStream {
  private final RandomAccessFile file;

  LocalInput(File path) throws IOException {
    this.file = new RandomAccessFile(path, "r");
  }

  @Override
  public void seek(long position) throws IOException {
    file.seek(position);
  }

  @Override
  public long getPos() throws IOException {
    return file.getFilePointer();
  }

  @Override
  public boolean seekToNewSource(long position) {
    return false;
  }

  @Override
  public int read() throws IOException {
    return file.read();
  }

  @Override
  public int read(byte[] bytes, int offset, int length) throws IOException {
    return file.read(bytes, offset, length);
  }

  @Override
  public int available() throws IOException {
    return (int) Math.max(0, Math.min(Integer.MAX_VALUE, file.length() - getPos()));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
