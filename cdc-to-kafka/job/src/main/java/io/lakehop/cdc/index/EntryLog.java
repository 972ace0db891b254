package io.lakehop.cdc.index;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.zip.CRC32C;
import net.jpountz.lz4.LZ4Factory;
import org.jspecify.annotations.Nullable;

/**
 * Entries in the order of their writing, in a file of compressed blocks. An entry's address is its
 * block's offset in the file, followed by its own offset in the block, so addresses only grow.
 */
final class EntryLog implements Closeable {
  private static final int OFFSET_BITS = 12;
  private static final int BLOCK_BYTES = 1 << OFFSET_BITS;
  private static final int HEADER_BYTES = 3 * Integer.BYTES;
  private static final LZ4Factory LZ4 = LZ4Factory.fastestInstance();

  private final FileChannel file;
  private long length;
  private ByteBuffer open = ByteBuffer.allocate(2 * BLOCK_BYTES);
  private @Nullable Block lastRead;

  private record Block(long offset, long next, ByteBuffer entries) {}

  /** An entry, and the address after it. */
  record Found(IndexEntry entry, long next) {}

  /** Opens or creates a file, and drops what lies beyond a length. */
  EntryLog(Path path, long length) throws IOException {
    if (length > 0 && Files.size(path) < length) {
      throw new DamagedIndex(path + " is too short");
    }
    this.file =
        FileChannel.open(
                path, StandardOpenOption.CREATE, StandardOpenOption.READ, StandardOpenOption.WRITE)
            .truncate(length);
    this.length = length;
  }

  long length() {
    return length;
  }

  /** The address of the next entry. */
  long end() {
    return length << OFFSET_BITS | open.position();
  }

  long append(IndexEntry entry) throws IOException {
    long address = end();
    int size = entry.size();
    if (size > open.remaining()) {
      open = ByteBuffer.allocate(open.position() + size).put(open.flip());
    }
    entry.write(open);
    if (open.position() >= BLOCK_BYTES) {
      closeBlock();
    }
    return address;
  }

  /** Writes out the entries that are still in memory. */
  void closeBlock() throws IOException {
    int plain = open.position();
    if (plain == 0) {
      return;
    }
    byte[] block = new byte[HEADER_BYTES + LZ4.fastCompressor().maxCompressedLength(plain)];
    int packed = LZ4.fastCompressor().compress(open.array(), 0, plain, block, HEADER_BYTES);
    ByteBuffer bytes = ByteBuffer.wrap(block, 0, HEADER_BYTES + packed);
    bytes.putInt(0, packed).putInt(4, plain).putInt(8, checksum(block, HEADER_BYTES, packed));
    while (bytes.hasRemaining()) {
      file.write(bytes, length + bytes.position());
    }
    length += bytes.limit();
    open = open.capacity() > 2 * BLOCK_BYTES ? ByteBuffer.allocate(2 * BLOCK_BYTES) : open.clear();
  }

  Found read(long address) throws IOException {
    long offset = address >>> OFFSET_BITS;
    int start = (int) (address & (BLOCK_BYTES - 1));
    Block block = offset == length ? new Block(offset, -1, open.duplicate().flip()) : block(offset);
    ByteBuffer entries = block.entries.position(start);
    IndexEntry entry = IndexEntry.read(entries);
    return new Found(
        entry,
        entries.hasRemaining() || block.next < 0
            ? offset << OFFSET_BITS | entries.position()
            : block.next << OFFSET_BITS);
  }

  /**
   * The address itself, or the next block's if the address was {@link #end} and its block was
   * closed there.
   */
  long settled(long address) throws IOException {
    long offset = address >>> OFFSET_BITS;
    return offset < length && (address & (BLOCK_BYTES - 1)) == block(offset).entries.limit()
        ? block(offset).next << OFFSET_BITS
        : address;
  }

  private Block block(long offset) throws IOException {
    if (lastRead == null || lastRead.offset != offset) {
      // One read nearly always holds the whole block.
      ByteBuffer stored = readFully(offset, (int) Math.min(BLOCK_BYTES, length - offset));
      int packed = stored.getInt(0);
      if (packed < 0 || packed > stored.limit() - HEADER_BYTES) {
        stored = readFully(offset, HEADER_BYTES + packed);
      }
      int start = stored.arrayOffset() + HEADER_BYTES;
      if (packed < 0 || checksum(stored.array(), start, packed) != stored.getInt(8)) {
        throw new DamagedIndex("a block has the wrong checksum");
      }
      byte[] plain = new byte[stored.getInt(4)];
      int size = LZ4.safeDecompressor().decompress(stored.array(), start, packed, plain, 0);
      lastRead = new Block(offset, offset + HEADER_BYTES + packed, ByteBuffer.wrap(plain, 0, size));
    }
    return lastRead;
  }

  private ByteBuffer readFully(long offset, int count) throws IOException {
    if (count < HEADER_BYTES || offset + count > length) {
      throw new DamagedIndex("a block has an impossible length");
    }
    ByteBuffer bytes = ByteBuffer.allocate(count);
    while (bytes.hasRemaining()) {
      if (file.read(bytes, offset + bytes.position()) < 0) {
        throw new DamagedIndex("a block is cut short");
      }
    }
    return bytes;
  }

  private static int checksum(byte[] bytes, int from, int count) {
    CRC32C sum = new CRC32C();
    sum.update(bytes, from, count);
    return (int) sum.getValue();
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
