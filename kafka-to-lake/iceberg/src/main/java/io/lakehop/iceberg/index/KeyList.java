package io.lakehop.iceberg.index;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Keys in order, packed into one array. */
public final class KeyList implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int WORDS = 3;
  public static final int BYTES_PER_KEY = WORDS * Long.BYTES;

  private static final int DIGIT_BITS = 11;

  private long[] words = new long[WORDS];
  private int size;

  public void add(Key key) {
    if ((size + 1) * WORDS > words.length) {
      words = Arrays.copyOf(words, (size + 1) * WORDS * 2);
    }
    words[size * WORDS] = key.high();
    words[size * WORDS + 1] = key.low();
    words[size * WORDS + 2] = key.rank();
    size++;
  }

  public int size() {
    return size;
  }

  public Key get(int index) {
    return new Key(words[index * WORDS], words[index * WORDS + 1], words[index * WORDS + 2]);
  }

  LongStream ranks() {
    return IntStream.range(0, size).mapToLong(index -> words[index * WORDS + 2]);
  }

  /** The keys' indexes, stably sorted by rank: a radix sort of the bits in which ranks differ. */
  public int[] orderOfRanks() {
    long least = ranks().min().orElse(0);
    long[] ranks = ranks().map(rank -> rank - least).toArray();
    int[] order = IntStream.range(0, size).toArray();
    int[] next = new int[size];
    int bits =
        Long.SIZE
            - Long.numberOfLeadingZeros(
                LongStream.of(ranks).reduce(0, (one, other) -> one | other));
    for (int shift = 0; shift < bits; shift += DIGIT_BITS) {
      sortByDigit(ranks, shift, order, next);
      int[] sorted = next;
      next = order;
      order = sorted;
    }
    return order;
  }

  /** The keys with these indexes. */
  public KeyList in(int[] order) {
    KeyList picked = new KeyList();
    picked.words = new long[order.length * WORDS];
    picked.size = order.length;
    for (int i = 0; i < order.length; i++) {
      for (int word = 0; word < WORDS; word++) {
        picked.words[i * WORDS + word] = words[order[i] * WORDS + word];
      }
    }
    return picked;
  }

  private static void sortByDigit(long[] ranks, int shift, int[] order, int[] sorted) {
    int mask = (1 << DIGIT_BITS) - 1;
    int[] starts = new int[mask + 2];
    for (long rank : ranks) {
      starts[((int) (rank >>> shift) & mask) + 1]++;
    }
    for (int digit = 0; digit < mask; digit++) {
      starts[digit + 1] += starts[digit];
    }
    for (int index : order) {
      sorted[starts[(int) (ranks[index] >>> shift) & mask]++] = index;
    }
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    words = Arrays.copyOf(words, size * WORDS);
    out.defaultWriteObject();
  }
}
