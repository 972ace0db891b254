package io.lakehop.iceberg.index;

import io.lakehop.model.process.Spool;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.roaringbitmap.RoaringBitmap;

/**
 * Pages of 64-bit words for a key index. The first few are on the heap. The others are in a file,
 * which the operating system pages to local disk as it needs.
 *
 * <p>Pages are read through a mapping, but written through the channel, because a full disk under a
 * mapping would crash the process.
 */
final class WordPages implements Closeable {
  private static final int WORD_BITS = 9;
  private static final int PAGE_WORDS = 1 << WORD_BITS;
  private static final int PAGES_ON_HEAP = 64;
  private static final int EXTENT_BITS = 14;
  private static final int PAGES_AT_ONCE = 64;

  private final Path scratch;
  private final RoaringBitmap used = new RoaringBitmap();
  private long[] heap = {};
  private LongBuffer[] extents = {};
  private @Nullable FileChannel file;

  WordPages(Path scratch) {
    this.scratch = scratch;
  }

  /** Stores words, and gives their pages. */
  int[] store(long[] words) throws IOException {
    int[] pages = new int[(words.length + PAGE_WORDS - 1) / PAGE_WORDS];
    for (int done = 0; done < pages.length; ) {
      int first = (int) used.nextAbsentValue(0);
      int count = 0;
      do {
        pages[done + count] = first + count;
        count++;
      } while (done + count < pages.length
          && (first + count) % PAGES_AT_ONCE != 0
          && !used.contains(first + count));
      used.add((long) first, (long) first + count);
      write(
          first,
          words,
          done * PAGE_WORDS,
          Math.min(count * PAGE_WORDS, words.length - done * PAGE_WORDS));
      done += count;
    }
    return pages;
  }

  private void write(int page, long[] words, int from, int count) throws IOException {
    if (page < PAGES_ON_HEAP) {
      if (page * PAGE_WORDS + count > heap.length) {
        heap = Arrays.copyOf(heap, page * PAGE_WORDS + count);
      }
      System.arraycopy(words, from, heap, page * PAGE_WORDS, count);
      return;
    }
    file = file == null ? Spool.scratchFile(scratch) : file;
    long pageBytes = (long) PAGE_WORDS * Long.BYTES;
    while (extents.length <= page >>> EXTENT_BITS) {
      LongBuffer extent =
          file.map(
                  FileChannel.MapMode.READ_WRITE,
                  (pageBytes << EXTENT_BITS) * extents.length,
                  pageBytes << EXTENT_BITS)
              .order(ByteOrder.nativeOrder())
              .asLongBuffer();
      extents = Arrays.copyOf(extents, extents.length + 1);
      extents[extents.length - 1] = extent;
    }
    ByteBuffer bytes = ByteBuffer.allocate(count * Long.BYTES).order(ByteOrder.nativeOrder());
    bytes.asLongBuffer().put(words, from, count);
    while (bytes.hasRemaining()) {
      file.write(bytes, page * pageBytes + bytes.position());
    }
  }

  /** One of the words that were stored in these pages. */
  long get(int[] pages, int index) {
    int page = pages[index >>> WORD_BITS];
    int at = (page & ((1 << EXTENT_BITS) - 1)) << WORD_BITS | (index & (PAGE_WORDS - 1));
    return page < PAGES_ON_HEAP ? heap[at] : extents[page >>> EXTENT_BITS].get(at);
  }

  void free(int[] pages) {
    for (int page : pages) {
      used.remove(page);
    }
  }

  /** Java can't unmap a file, but emptying it frees its memory and disk at once. */
  @Override
  public void close() throws IOException {
    if (file != null && file.isOpen()) {
      try (FileChannel open = file) {
        open.truncate(0);
      }
    }
  }
}
