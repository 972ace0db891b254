package io.lakehop.iceberg.index;

import io.lakehop.model.process.Spool;
import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.roaringbitmap.RoaringBitmap;

/**
 * Records where a compaction put each row. The copied rows are numbered in the order of writing,
 * across all output files, and their keys are kept in a local file.
 */
public final class RowMoves implements Closeable {
  private static final int KEY_BYTES = 16;

  private final FileChannel file;
  private final ByteBuffer buffer = ByteBuffer.allocate(KEY_BYTES << 14);
  private final List<Input> inputs = new ArrayList<>();
  private int copies;

  /**
   * An input file: the positions that were skipped as deleted, and the numbers of its copies. Rows
   * keep their order, so the nth live position belongs to the nth number.
   */
  public record Input(String location, RoaringBitmap skipped, RoaringBitmap copies) {
    int copyOf(int position) {
      return copies.select(position - skipped.rank(position));
    }
  }

  public RowMoves(Path scratch) throws IOException {
    this.file = Spool.scratchFile(scratch);
  }

  public Input from(DataFile data, RoaringBitmap skipped) {
    Input input = new Input(data.location(), skipped, new RoaringBitmap());
    inputs.add(input);
    return input;
  }

  /** Records that an input's next live row was copied. */
  public void add(Input input, Key key) throws IOException {
    input.copies.add(copies);
    copies = Math.incrementExact(copies);
    if (!buffer.putLong(key.high()).putLong(key.low()).hasRemaining()) {
      flush();
    }
  }

  private void flush() throws IOException {
    for (buffer.flip(); buffer.hasRemaining(); ) {
      file.write(buffer);
    }
    buffer.clear();
  }

  List<Input> inputs() {
    return inputs;
  }

  int copies() {
    return copies;
  }

  /** Ends the writing, and goes back to the first copy. */
  void rewind() throws IOException {
    flush();
    file.position(0);
    buffer.flip();
  }

  Key nextKey() throws IOException {
    while (buffer.remaining() < KEY_BYTES) {
      if (file.read(buffer.compact()) < 0) {
        throw new EOFException("A compaction noted fewer rows than it wrote");
      }
      buffer.flip();
    }
    return new Key(buffer.getLong(), buffer.getLong(), 0);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
