package io.lakehop.iceberg.index;

import java.util.Arrays;

/**
 * Keys of {@code width} words each, in the order of those words.
 *
 * @param indexes where each key was in the list that was sorted
 */
record SortedKeys(long[] words, int width, int[] indexes) {
  int size() {
    return indexes.length;
  }

  boolean equalsNext(int at) {
    return Arrays.equals(
        words, at * width, (at + 1) * width, words, (at + 1) * width, (at + 2) * width);
  }
}
