package io.lakehop.cdc.index;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.ByteBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * A file of postings, each a hash and an address, in ascending order of both. It never changes. A
 * Bloom filter follows them, since most searches are for a hash that the run lacks.
 */
final class SortedRun {
  static final int HASH_BITS = 43;
  static final long NONE = -1;
  private static final int PAGE_BITS = 27;
  private static final int POSTINGS_PER_FILTER_WORD = 6;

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
    long words = bytes() / Long.BYTES;
    this.pages = new LongBuffer[(int) (words >>> PAGE_BITS) + 1];
    try (FileChannel file = FileChannel.open(path)) {
      if (file.size() != bytes()) {
        throw new DamagedIndex(path + " has another length");
      }
      for (int page = 0; page < pages.length; page++) {
        long first = (long) page << PAGE_BITS;
        pages[page] =
            file.map(
                    FileChannel.MapMode.READ_ONLY,
                    first * Long.BYTES,
                    Math.min(words - first, 1 << PAGE_BITS) * Long.BYTES)
                .asLongBuffer();
      }
    }
  }

  static SortedRun write(Path path, long size, Source source) throws IOException {
    try (FileChannel file =
        FileChannel.open(path, StandardOpenOption.CREATE_NEW, StandardOpenOption.WRITE)) {
      Words postings = new Words(file, 0);
      Words filter = new Words(file, 2 * size);
      long[] bits = {0};
      source.writeTo(
          (hash, address) -> {
            postings.add(hash);
            postings.add(address);
            for (long place = filterPlace(hash, size); filter.next < place; bits[0] = 0) {
              filter.add(bits[0]);
            }
            bits[0] |= filterBits(hash);
          });
      for (; filter.next < words(size); bits[0] = 0) {
        filter.add(bits[0]);
      }
      postings.flush();
      filter.flush();
    }
    return new SortedRun(path, size);
  }

  /** Writes a part of a file, word by word. */
  private static final class Words {
    private final FileChannel file;
    private final ByteBuffer buffer = ByteBuffer.allocate(1 << 16);
    private long next;

    Words(FileChannel file, long first) {
      this.file = file;
      this.next = first;
    }

    void add(long word) throws IOException {
      next++;
      if (!buffer.putLong(word).hasRemaining()) {
        flush();
      }
    }

    void flush() throws IOException {
      for (buffer.flip(); buffer.hasRemaining(); ) {
        file.write(buffer, next * Long.BYTES - buffer.remaining());
      }
      buffer.clear();
    }
  }

  private static long words(long size) {
    return 2 * size + size / POSTINGS_PER_FILTER_WORD + 1;
  }

  /** The filter's word for a hash. It grows with the hash, so the filter is written in order. */
  private static long filterPlace(long hash, long size) {
    return 2 * size
        + Math.multiplyHigh(
            hash << (Long.SIZE - 1 - HASH_BITS), 2 * (size / POSTINGS_PER_FILTER_WORD + 1));
  }

  private static long filterBits(long hash) {
    return 1L << hash | 1L << (hash >>> 6) | 1L << (hash >>> 12);
  }

  /** Merges runs, of which each has later addresses than the one before. */
  static SortedRun merge(Path path, List<SortedRun> runs, BooleanSupplier isCancelled)
      throws IOException {
    long[] next = new long[runs.size()];
    long[] hashes = runs.stream().mapToLong(run -> run.hashAt(0)).toArray();
    long size = runs.stream().mapToLong(SortedRun::size).sum();
    return write(
        path,
        size,
        sink -> {
          for (long left = size; left > 0; left--) {
            int least = 0;
            for (int run = 1; run < hashes.length; run++) {
              least = hashes[run] < hashes[least] ? run : least;
            }
            sink.add(hashes[least], runs.get(least).addressAt(next[least]++));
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

  long bytes() {
    return words(size) * Long.BYTES;
  }

  /** The greatest address below a bound that has this hash, or {@link #NONE}. */
  long before(long hash, long bound) {
    if ((filterBits(hash) & ~word(filterPlace(hash, size))) != 0) {
      return NONE;
    }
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
    return low >= 0 && hashAt(low) == hash ? addressAt(low) : NONE;
  }

  private long distance(long hashes) {
    return (long) Math.scalb((double) hashes * size, -HASH_BITS);
  }

  private long clamped(long index) {
    return Math.max(0, Math.min(size - 1, index));
  }

  private boolean isBelow(long index, long hash, long address) {
    long found = hashAt(index);
    return found < hash || (found == hash && addressAt(index) < address);
  }

  private long hashAt(long index) {
    return index < size ? word(2 * index) : Long.MAX_VALUE;
  }

  private long addressAt(long index) {
    return word(2 * index + 1);
  }

  private long word(long index) {
    return pages[(int) (index >>> PAGE_BITS)].get((int) (index & ((1 << PAGE_BITS) - 1)));
  }
}
