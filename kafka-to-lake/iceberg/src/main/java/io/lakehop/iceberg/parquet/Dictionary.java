package io.lakehop.iceberg.parquet;

import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;

/** The distinct values of a column in a row group, in the layout of a dictionary page. */
final class Dictionary {
  final PageBuffer page = new PageBuffer();

  /** Random, because users choose the values and must not be able to craft collisions. */
  private final long seed = ThreadLocalRandom.current().nextLong() | 1;

  private int[] slots = new int[64];
  private int[] ends = new int[32];
  private long[] hashes = new long[32];
  private int size;

  int size() {
    return size;
  }

  /** The bytes that the first {@code entries} values take. */
  int bytesOf(int entries) {
    return entries == 0 ? 0 : ends[entries - 1];
  }

  /** The id of the plain-encoded value in a range of the buffer. A new value is added. */
  int idOf(PageBuffer source, int from, int to) {
    long hash = hash(source, from, to);
    int slot = slotOf(hash);
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      int id = slots[slot] - 1;
      if (hashes[id] == hash
          && Arrays.equals(page.bytes, bytesOf(id), ends[id], source.bytes, from, to)) {
        return id;
      }
    }
    page.put(source.bytes, from, to - from);
    return add(slot, hash);
  }

  /** The id of a number of four or eight bytes. Equal hashes imply equal numbers. */
  int idOf(long number, int width) {
    long hash = mix(number);
    int slot = slotOf(hash);
    for (; slots[slot] != 0; slot = (slot + 1) & (slots.length - 1)) {
      if (hashes[slots[slot] - 1] == hash) {
        return slots[slot] - 1;
      }
    }
    page.putInt((int) number);
    if (width == Long.BYTES) {
      page.putInt((int) (number >>> Integer.SIZE));
    }
    return add(slot, hash);
  }

  private int add(int slot, long hash) {
    ends[size] = page.size;
    hashes[size] = hash;
    slots[slot] = ++size;
    if (size == ends.length) {
      grow();
    }
    return size - 1;
  }

  private void grow() {
    ends = Arrays.copyOf(ends, size * 2);
    hashes = Arrays.copyOf(hashes, size * 2);
    slots = new int[size * 4];
    for (int id = 0; id < size; id++) {
      int slot = slotOf(hashes[id]);
      while (slots[slot] != 0) {
        slot = (slot + 1) & (slots.length - 1);
      }
      slots[slot] = id + 1;
    }
  }

  private int slotOf(long hash) {
    return (int) (hash >>> (Long.numberOfLeadingZeros(slots.length) + 1));
  }

  private long hash(PageBuffer source, int from, int to) {
    long hash = 0;
    int at = from;
    for (; at + Long.BYTES <= to; at += Long.BYTES) {
      hash = mix(hash ^ source.getLong(at));
    }
    long rest = 0;
    for (; at < to; at++) {
      rest = rest << Byte.SIZE | (source.bytes[at] & 0xFF);
    }
    return mix(hash ^ rest);
  }

  /** Each step is invertible, so different numbers give different results. */
  private long mix(long value) {
    long mixed = (value ^ (value >>> 32)) * seed;
    return (mixed ^ (mixed >>> 29)) * 0x9E3779B97F4A7C15L;
  }
}
