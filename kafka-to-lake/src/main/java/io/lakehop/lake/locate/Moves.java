package io.lakehop.lake.locate;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Where each row that a compaction wrote came from, and its key, in the order of writing. It is
 * kept in a local file.
 */
public final class Moves implements Closeable {
  private static final int ENTRY_BYTES = 24;

  private final FileChannel file;
  private final ByteBuffer buffer = ByteBuffer.allocate(ENTRY_BYTES << 14);

  /** Takes a row's place in its new file, its key, and its place in one of the inputs. */
  interface Visitor {
    void row(int row, Key key, int input, int position) throws IOException;
  }

  public Moves(Path scratch) throws IOException {
    this.file = KeyTable.scratchFile(scratch);
  }

  public void add(Key key, int input, int position) throws IOException {
    buffer.putLong(key.high()).putLong(key.low()).putInt(input).putInt(position);
    if (!buffer.hasRemaining()) {
      flush();
    }
  }

  private void flush() throws IOException {
    for (buffer.flip(); buffer.hasRemaining(); ) {
      file.write(buffer);
    }
    buffer.clear();
  }

  /** Ends the writing, and goes back to the first row. */
  void rewind() throws IOException {
    flush();
    file.position(0);
    buffer.flip();
  }

  void read(long rows, Visitor visitor) throws IOException {
    for (int row = 0; row < rows; row++) {
      while (buffer.remaining() < ENTRY_BYTES) {
        if (file.read(buffer.compact()) < 0) {
          throw new EOFException("A compaction noted fewer rows than it wrote");
        }
        buffer.flip();
      }
      visitor.row(
          row, new Key(buffer.getLong(), buffer.getLong(), 0), buffer.getInt(), buffer.getInt());
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
