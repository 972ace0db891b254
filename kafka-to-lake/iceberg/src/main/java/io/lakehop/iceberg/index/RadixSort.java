package io.lakehop.iceberg.index;

import java.util.Arrays;

/** Sorts entries of a few signed words each, stably. Entries that are in order cost one pass. */
final class RadixSort {
  private static final int DIGIT_BITS = 11;
  private static final int FEW = 64;

  private final long[] words;
  private final int stride;
  private final int[] compared;
  private final int[] order;
  private final long[] values;
  private int[] otherOrder = {};
  private long[] otherValues = {};

  private RadixSort(long[] words, int size, int stride, int[] compared) {
    this.words = words;
    this.stride = stride;
    this.compared = compared;
    this.order = new int[size];
    this.values = new long[size];
    Arrays.setAll(order, index -> index);
  }

  /** The entries' indexes, in the order of the {@code compared} words of each. */
  static int[] orderOf(long[] words, int size, int stride, int... compared) {
    RadixSort sort = new RadixSort(words, size, stride, compared);
    sort.sort(0, size, 0);
    return sort.order;
  }

  private void sort(int from, int to, int level) {
    long least = Long.MAX_VALUE;
    long most = Long.MIN_VALUE;
    boolean isSorted = true;
    for (int i = from; i < to; i++) {
      long value = words[order[i] * stride + compared[level]];
      values[i] = value;
      isSorted &= value >= most;
      least = Math.min(least, value);
      most = Math.max(most, value);
    }
    if (!isSorted && to - from < FEW) {
      insert(from, to);
    } else if (!isSorted) {
      for (int shift = 0;
          shift < Long.SIZE - Long.numberOfLeadingZeros(most - least);
          shift += DIGIT_BITS) {
        sortByDigit(from, to, least, shift);
      }
    }
    for (int start = from, end = from; start < to && level + 1 < compared.length; start = end) {
      while (end < to && values[end] == values[start]) {
        end++;
      }
      if (end - start > 1) {
        sort(start, end, level + 1);
      }
    }
  }

  private void insert(int from, int to) {
    for (int i = from + 1; i < to; i++) {
      long value = values[i];
      int index = order[i];
      int at = i;
      for (; at > from && values[at - 1] > value; at--) {
        values[at] = values[at - 1];
        order[at] = order[at - 1];
      }
      values[at] = value;
      order[at] = index;
    }
  }

  private void sortByDigit(int from, int to, long least, int shift) {
    int mask = (1 << DIGIT_BITS) - 1;
    int[] starts = new int[mask + 2];
    if (otherOrder.length < to - from) {
      otherOrder = new int[to - from];
      otherValues = new long[to - from];
    }
    for (int i = from; i < to; i++) {
      starts[((int) ((values[i] - least) >>> shift) & mask) + 1]++;
    }
    for (int digit = 0; digit < mask; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (int i = from; i < to; i++) {
      int at = starts[(int) ((values[i] - least) >>> shift) & mask]++;
      otherValues[at] = values[i];
      otherOrder[at] = order[i];
    }
    System.arraycopy(otherValues, 0, values, from, to - from);
    System.arraycopy(otherOrder, 0, order, from, to - from);
  }
}
