package io.lakehop.cdc.index;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.BooleanSupplier;

/** A file of postings, each a hash and an address, in ascending order of both. It never changes. */
final class SortedRun {
  static final int HASH_BITS = 43;
  static final long NONE = -1;
  private static final int PAGE_BITS = 26;
  private static final int POSTING_BYTES = 2 * Long.BYTES;

  private final Path path;
  private final long size;
  private final LongBuffer[] pages;

  /** Gives its postings, in order, to a {@link Sink}. */
  interface Source {
    void writeTo(Sink sink) throws IOException;
  }

  /** Takes the postings of a new run. */
  interface Sink {
    void add(long hash, long address) throws IOException;
  }

  SortedRun(Path path, long size) throws IOException {
    this.path = path;
    this.size = size;
    this.pages = new LongBuffer[(int) (size >>> PAGE_BITS) + 1];
    try (FileChannel file = FileChannel.open(path)) {
      if (file.size() != size * POSTING_BYTES) {
        throw new DamagedIndex(path + " has another length");
      }
      for (int page = 0; page < pages.length; page++) {
        long first = (long) page << PAGE_BITS;
        pages[page] =
            file.map(
                    FileChannel.MapMode.READ_ONLY,
                    first * POSTING_BYTES,
                    Math.min(size - first, 1 << PAGE_BITS) * POSTING_BYTES)
                .asLongBuffer();
      }
    }
  }

  static SortedRun write(Path path, Source source) throws IOException {
    ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
    try (OutputStream out = Files.newOutputStream(path)) {
      source.writeTo(
          (hash, address) -> {
            if (!buffer.putLong(hash).putLong(address).hasRemaining()) {
              out.write(buffer.clear().array());
            }
          });
      out.write(buffer.array(), 0, buffer.position());
    }
    return new SortedRun(path, Files.size(path) / POSTING_BYTES);
  }

  /** Merges runs, of which each has later addresses than the one before. */
  static SortedRun merge(Path path, List<SortedRun> runs, BooleanSupplier isCancelled)
      throws IOException {
    long[] next = new long[runs.size()];
    long[] hashes = runs.stream().mapToLong(run -> run.hashAt(0)).toArray();
    return write(
        path,
        sink -> {
          for (long left = runs.stream().mapToLong(SortedRun::size).sum(); left > 0; left--) {
            int least = 0;
            for (int run = 1; run < hashes.length; run++) {
              least = hashes[run] < hashes[least] ? run : least;
            }
            sink.add(hashes[least], runs.get(least).word(next[least]++, 1));
            hashes[least] = runs.get(least).hashAt(next[least]);
            if (left % 65_536 == 0 && isCancelled.getAsBoolean()) {
              throw new InterruptedIOException();
            }
          }
        });
  }

  Path path() {
    return path;
  }

  long size() {
    return size;
  }

  /** The greatest address below a bound that has this hash, or {@link #NONE}. */
  long before(long hash, long bound) {
    // Hashes are spread evenly, so two corrections bring a guess close.
    long guess = clamped(distance(hash));
    for (int i = 0; i < 2; i++) {
      guess = clamped(guess + distance(hash - hashAt(guess)));
    }
    long low = guess;
    long high = guess;
    for (long step = 2; low >= 0 && !isBelow(low, hash, bound); step *= 2) {
      high = low;
      low = Math.max(-1, low - step);
    }
    for (long step = 2; high < size && isBelow(high, hash, bound); step *= 2) {
      low = high;
      high = Math.min(size, high + step);
    }
    while (high - low > 1) {
      long middle = (low + high) >>> 1;
      if (isBelow(middle, hash, bound)) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low >= 0 && hashAt(low) == hash ? word(low, 1) : NONE;
  }

  private long distance(long hashes) {
    return (long) Math.scalb((double) hashes * size, -HASH_BITS);
  }

  private long clamped(long index) {
    return Math.max(0, Math.min(size - 1, index));
  }

  private boolean isBelow(long index, long hash, long address) {
    long found = hashAt(index);
    return found < hash || (found == hash && word(index, 1) < address);
  }

  private long hashAt(long index) {
    return index < size ? word(index, 0) : Long.MAX_VALUE;
  }

  private long word(long index, int word) {
    return pages[(int) (index >>> PAGE_BITS)].get(
        2 * (int) (index & ((1 << PAGE_BITS) - 1)) + word);
  }
}
