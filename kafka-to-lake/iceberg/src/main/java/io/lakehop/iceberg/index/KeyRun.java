package io.lakehop.iceberg.index;

import java.io.IOException;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * The keys of consecutive rows of a data file, sorted. Each is followed by its row's number, unless
 * the rows are in that order anyway.
 */
final class KeyRun {
  /** A run with fewer words would waste most of a page. */
  private static final int LEAST_IN_PAGES = 128;

  private final WordPages store;
  private final int firstRow;
  private final int size;
  private final int width;
  private final int stride;
  private final long @Nullable [] few;
  private final int[] pages;

  KeyRun(WordPages store, SortedKeys keys, int firstRow) throws IOException {
    this.store = store;
    this.firstRow = firstRow;
    this.size = keys.size();
    this.width = keys.width();
    long[] words = wordsOf(keys);
    this.stride = words.length / size;
    this.few = words.length < LEAST_IN_PAGES ? words : null;
    this.pages = few == null ? store.store(words) : new int[0];
  }

  private static long[] wordsOf(SortedKeys keys) {
    int inPlace = 0;
    while (inPlace < keys.size() && keys.indexes()[inPlace] == inPlace) {
      inPlace++;
    }
    if (inPlace == keys.size()) {
      return keys.words();
    }
    int width = keys.width();
    long[] words = new long[keys.size() * (width + 1)];
    for (int i = 0; i < keys.size(); i++) {
      System.arraycopy(keys.words(), i * width, words, i * (width + 1), width);
      words[i * (width + 1) + width] = keys.indexes()[i];
    }
    return words;
  }

  /**
   * Passes on the position of each row that has one of the keys. Both sides skip ahead, so the time
   * follows the smaller.
   */
  void match(SortedKeys wanted, IntConsumer positions) {
    long[] keys = wanted.words();
    for (int own = 0, other = 0; own < size && other < wanted.size(); ) {
      int order = compare(own, keys, other);
      if (order == 0) {
        positions.accept(firstRow + (stride == width ? own : (int) word(own * stride + width)));
        own++;
      } else if (order < 0) {
        own = skip(own, size, true, keys, other);
      } else {
        other = skip(other, wanted.size(), false, keys, own);
      }
    }
  }

  /**
   * The first index after {@code from}, on one side, whose key is not below the other side's {@code
   * goal}.
   */
  private int skip(int from, int end, boolean isOwn, long[] keys, int goal) {
    int low = from;
    int high = from + 1;
    while (high < end && isBelow(high, isOwn, keys, goal)) {
      low = high;
      high += high - from;
    }
    for (high = Math.min(high, end); high - low > 1; ) {
      int middle = (low + high) >>> 1;
      if (isBelow(middle, isOwn, keys, goal)) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return high;
  }

  private boolean isBelow(int index, boolean isOwn, long[] keys, int goal) {
    return isOwn ? compare(index, keys, goal) < 0 : compare(goal, keys, index) > 0;
  }

  private int compare(int own, long[] keys, int other) {
    int order = 0;
    for (int word = 0; word < width && order == 0; word++) {
      order = Long.compare(word(own * stride + word), keys[other * width + word]);
    }
    return order;
  }

  private long word(int index) {
    return few != null ? few[index] : store.get(pages, index);
  }

  void free() {
    store.free(pages);
  }
}
