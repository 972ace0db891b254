package io.lakehop.lake.locate;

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

  Key get(int index) {
    return new Key(words[index * WORDS], words[index * WORDS + 1], words[index * WORDS + 2]);
  }

  LongStream ranks() {
    return IntStream.range(0, size).mapToLong(index -> words[index * WORDS + 2]);
  }

  private void writeObject(ObjectOutputStream out) throws IOException {
    words = Arrays.copyOf(words, size * WORDS);
    out.defaultWriteObject();
  }
}
