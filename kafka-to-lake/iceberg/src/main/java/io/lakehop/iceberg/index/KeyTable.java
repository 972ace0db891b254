package io.lakehop.iceberg.index;

import io.lakehop.model.process.Spool;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Random;
import org.jspecify.annotations.Nullable;

/**
 * A hash table from key to a nonzero location, with linear probing. A small one is on the heap. A
 * large one is a mapped file, which the operating system pages to local disk as it needs.
 */
final class KeyTable implements Closeable {
  static final long ABSENT = 0;

  private static final int WORDS = 3;
  private static final long MOST_SLOTS_ON_HEAP = 1 << 14;
  private static final int PAGE_BITS = 24;

  private final Path scratch;
  private final long seed = new Random().nextLong();
  private Slots slots = new Slots(1 << 8, new LongBuffer[] {LongBuffer.allocate(WORDS << 8)}, null);
  private long size;

  @SuppressWarnings("UnusedVariable") // Keeps the JIT from dropping fetchAhead's reads.
  private long fetched;

  private static final class Slots {
    final long count;
    final LongBuffer[] pages;
    final @Nullable FileChannel file;

    Slots(long count, LongBuffer[] pages, @Nullable FileChannel file) {
      this.count = count;
      this.pages = pages;
      this.file = file;
    }

    long get(long slot, int word) {
      return pages[(int) (slot >>> PAGE_BITS)].get(offset(slot) + word);
    }

    void set(long slot, long high, long low, long location) {
      int at = offset(slot);
      pages[(int) (slot >>> PAGE_BITS)].put(at, high).put(at + 1, low).put(at + 2, location);
    }

    long after(long slot) {
      return (slot + 1) & (count - 1);
    }

    private static int offset(long slot) {
      return (int) (slot & ((1 << PAGE_BITS) - 1)) * WORDS;
    }

    /** Java can't unmap a file, but emptying it frees its memory and disk at once. */
    void release() throws IOException {
      if (file != null && file.isOpen()) {
        try (file) {
          file.truncate(0);
        }
      }
    }
  }

  KeyTable(Path scratch) {
    this.scratch = scratch;
  }

  long size() {
    return size;
  }

  /** Prefetches the keys' slots: the CPU overlaps cache misses of reads, but not of updates. */
  void fetchAhead(KeyList keys, int from, int to) {
    for (int i = from; i < to; i++) {
      Key key = keys.get(i);
      fetched += slots.get(home(key.high(), key.low()), 2);
    }
  }

  /** The key's location, or {@link #ABSENT}. */
  long get(Key key) {
    return slots.get(find(key.high(), key.low()), 2);
  }

  /** Returns the key's previous location, or {@link #ABSENT}. */
  long put(Key key, long location) throws IOException {
    reserve(1);
    long slot = find(key.high(), key.low());
    long previous = slots.get(slot, 2);
    slots.set(slot, key.high(), key.low(), location);
    size += previous == ABSENT ? 1 : 0;
    return previous;
  }

  /** Returns the key's previous location. Later keys shift back, so no tombstone is left. */
  long remove(Key key) {
    long hole = find(key.high(), key.low());
    long previous = slots.get(hole, 2);
    if (previous == ABSENT) {
      return ABSENT;
    }
    long mask = slots.count - 1;
    for (long slot = slots.after(hole); slots.get(slot, 2) != ABSENT; slot = slots.after(slot)) {
      long home = home(slots.get(slot, 0), slots.get(slot, 1));
      if (((slot - home) & mask) >= ((slot - hole) & mask)) {
        slots.set(hole, slots.get(slot, 0), slots.get(slot, 1), slots.get(slot, 2));
        hole = slot;
      }
    }
    slots.set(hole, 0, 0, ABSENT);
    size--;
    return previous;
  }

  /** Makes room for so many more keys in one step. */
  void reserve(long more) throws IOException {
    long count = slots.count;
    while ((size + more) * 4 > count * 3) {
      count *= 2;
    }
    if (count == slots.count) {
      return;
    }
    Slots old = slots;
    slots = allocate(count);
    for (long slot = 0; slot < old.count; slot++) {
      if (old.get(slot, 2) != ABSENT) {
        long high = old.get(slot, 0);
        long low = old.get(slot, 1);
        slots.set(find(high, low), high, low, old.get(slot, 2));
      }
    }
    old.release();
  }

  private long find(long high, long low) {
    long slot = home(high, low);
    while (slots.get(slot, 2) != ABSENT
        && (slots.get(slot, 0) != high || slots.get(slot, 1) != low)) {
      slot = slots.after(slot);
    }
    return slot;
  }

  /** Takes the hash's top bits, so that growing the table reads and writes it in order. */
  private long home(long high, long low) {
    return mix(mix(high ^ seed) + low) >>> (Long.numberOfLeadingZeros(slots.count) + 1);
  }

  private static long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * 0x9E3779B97F4A7C15L;
    return (mixed ^ (mixed >>> 29)) * 0xBF58476D1CE4E5B9L;
  }

  private Slots allocate(long count) throws IOException {
    if (count <= MOST_SLOTS_ON_HEAP) {
      return new Slots(count, new LongBuffer[] {LongBuffer.allocate((int) count * WORDS)}, null);
    }
    FileChannel file = Spool.scratchFile(scratch);
    try {
      return map(file, count);
    } catch (IOException e) {
      file.close();
      throw e;
    }
  }

  /** Fills the file first, because a full disk under a mapping would crash the process. */
  private static Slots map(FileChannel file, long count) throws IOException {
    ByteBuffer zeros = ByteBuffer.allocate(1 << 18);
    while (file.position() < count * WORDS * Long.BYTES) {
      file.write(zeros.clear());
    }
    long pageSlots = Math.min(count, 1 << PAGE_BITS);
    long pageBytes = pageSlots * WORDS * Long.BYTES;
    LongBuffer[] pages = new LongBuffer[(int) (count / pageSlots)];
    for (int page = 0; page < pages.length; page++) {
      pages[page] =
          file.map(FileChannel.MapMode.READ_WRITE, page * pageBytes, pageBytes)
              .order(ByteOrder.nativeOrder())
              .asLongBuffer();
    }
    return new Slots(count, pages, file);
  }

  @Override
  public void close() throws IOException {
    slots.release();
  }
}
