package io.lakehop.iceberg.index;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.Arrays;
import java.util.List;

/** Keys in order, packed into one array. */
public final class KeyList implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int WORDS = 3;
  public static final int BYTES_PER_KEY = WORDS * Long.BYTES;

  private static final int RANK = 2;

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

  static KeyList of(List<KeyList> parts) {
    KeyList all = new KeyList();
    all.words = new long[parts.stream().mapToInt(KeyList::size).sum() * WORDS];
    for (KeyList part : parts) {
      System.arraycopy(part.words, 0, all.words, all.size * WORDS, part.size * WORDS);
      all.size += part.size;
    }
    return all;
  }

  void clear() {
    size = 0;
  }

  long[] sortedRanks() {
    int[] order = orderOfRanks();
    long[] ranks = new long[size];
    Arrays.setAll(ranks, i -> words[order[i] * WORDS + RANK]);
    return ranks;
  }

  /** The keys in the order of the key index. Equal keys keep their order. */
  SortedKeys sorted(KeyMaker maker) {
    int[] compared =
        maker.ranksAreKeys()
            ? new int[] {0}
            : maker.hashes() ? new int[] {RANK, 0, 1} : new int[] {0, 1};
    int[] order = RadixSort.orderOf(words, size, WORDS, compared);
    long[] sorted = new long[size * compared.length];
    for (int i = 0; i < size; i++) {
      for (int word = 0; word < compared.length; word++) {
        sorted[i * compared.length + word] = words[order[i] * WORDS + compared[word]];
      }
    }
    return new SortedKeys(sorted, compared.length, order);
  }

  /** The keys' indexes, stably sorted by rank. */
  public int[] orderOfRanks() {
    return RadixSort.orderOf(words, size, WORDS, RANK);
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

  private void writeObject(ObjectOutputStream out) throws IOException {
    words = Arrays.copyOf(words, size * WORDS);
    out.defaultWriteObject();
  }
}
