package io.lakehop.cdc.index;

import java.io.IOException;
import java.util.Arrays;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/**
 * The postings that are in no {@link SortedRun} yet, in a hash table on the heap. It holds at most
 * a million.
 */
final class RecentPostings {
  private static final int INDEX_BITS = Long.SIZE - 1 - SortedRun.HASH_BITS;

  private long[] hashes = new long[16];
  private long[] addresses = new long[16];

  // Each bucket is a chain from its latest posting back. An index counts from 1 here, and 0 is
  // none.
  private int[] latest = new int[16];
  private int[] earlier = new int[16];
  private int size;

  int size() {
    return size;
  }

  void add(long hash, long address) {
    if (size == hashes.length) {
      hashes = Arrays.copyOf(hashes, 4 * size);
      addresses = Arrays.copyOf(addresses, 4 * size);
      latest = new int[4 * size];
      earlier = new int[4 * size];
      IntStream.range(0, size).forEach(this::link);
    }
    hashes[size] = hash;
    addresses[size] = address;
    link(size++);
  }

  private void link(int index) {
    int bucket = (int) hashes[index] & (latest.length - 1);
    earlier[index] = latest[bucket];
    latest[bucket] = index + 1;
  }

  /**
   * Gives the addresses that have a hash now, the latest first, and then {@link SortedRun#NONE}.
   */
  LongSupplier find(long hash) {
    int[] chain = earlier;
    int[] next = {latest[(int) hash & (latest.length - 1)]};
    return () -> {
      while (next[0] > 0) {
        int index = next[0] - 1;
        next[0] = chain[index];
        if (hashes[index] == hash) {
          return addresses[index];
        }
      }
      return SortedRun.NONE;
    };
  }

  void writeTo(SortedRun.Sink sink) throws IOException {
    long[] order = new long[size];
    Arrays.setAll(order, index -> hashes[index] << INDEX_BITS | index);
    Arrays.sort(order);
    for (long each : order) {
      sink.add(each >>> INDEX_BITS, addresses[(int) each & ((1 << INDEX_BITS) - 1)]);
    }
  }
}
