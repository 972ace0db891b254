package io.lakehop.lake.write;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * A mirror's records that wait for a flush, numbered in order of arrival. They are packed into
 * large arrays, since a million small objects would cost more in garbage collection than in
 * writing.
 */
final class ChangeBuffer {
  private static final int FIRST_PAGE = 4 << 10;
  private static final int LARGEST_PAGE = 1 << 20;
  private static final int PAGE = 0;
  private static final int START = 1;
  private static final int KEY_END = 2;
  private static final int END = 3;
  private static final int VERSION = 4;
  private static final int FIELDS = 5;
  private static final int NO_VALUE = -1;
  private static final int CACHE_LINE = 64;
  private static final int MOST_FETCHED = 8 * CACHE_LINE;

  private final List<byte[]> pages = new ArrayList<>();
  private int[] records = new int[FIELDS * 16];
  private int size;
  private byte[] open = {};
  private int openNumber;
  private int used;

  @SuppressWarnings("UnusedVariable") // Keeps the JIT from dropping the prefetching reads.
  private int fetched;

  void add(int version, byte[] key, byte @Nullable [] value) {
    int length = key.length + (value == null ? 0 : value.length);
    if (length > open.length - used || pages.isEmpty()) {
      // A large record gets its own page, so little of the open page is ever wasted.
      boolean large = length > LARGEST_PAGE / 16;
      pages.add(
          new byte
              [large
                  ? length
                  : Math.max(
                      length, Math.min(LARGEST_PAGE, Math.max(FIRST_PAGE, open.length * 2)))]);
      if (large) {
        put(pages.size() - 1, 0, version, key, value);
        return;
      }
      openNumber = pages.size() - 1;
      open = pages.get(openNumber);
      used = 0;
    }
    put(openNumber, used, version, key, value);
    used += length;
  }

  private void put(int page, int start, int version, byte[] key, byte @Nullable [] value) {
    byte[] bytes = pages.get(page);
    System.arraycopy(key, 0, bytes, start, key.length);
    if (value != null) {
      System.arraycopy(value, 0, bytes, start + key.length, value.length);
    }
    int at = size++ * FIELDS;
    if (at == records.length) {
      records = Arrays.copyOf(records, at * 2);
    }
    records[at + PAGE] = page;
    records[at + START] = start;
    records[at + KEY_END] = start + key.length;
    records[at + END] = value == null ? NO_VALUE : start + key.length + value.length;
    records[at + VERSION] = version;
  }

  /** Prefetches several records, so that their cache misses overlap. */
  void fetchAhead(int[] order, int from, int to) {
    for (int i = from; i < to; i++) {
      int at = order[i] * FIELDS;
      byte[] page = pages.get(records[at + PAGE]);
      int end = Math.min(records[at + END], records[at + KEY_END] + MOST_FETCHED);
      for (int line = records[at + KEY_END]; line < end; line += CACHE_LINE) {
        fetched += page[line];
      }
    }
  }

  boolean isDelete(int record) {
    return records[record * FIELDS + END] == NO_VALUE;
  }

  void readKey(int record, RowCodec codec, StructLike row) throws IOException {
    int at = record * FIELDS;
    codec.readKey(
        records[at + VERSION],
        pages.get(records[at + PAGE]),
        records[at + START],
        records[at + KEY_END],
        row);
  }

  void readValue(int record, RowCodec codec, StructLike row) throws IOException {
    int at = record * FIELDS;
    codec.readRow(
        records[at + VERSION],
        pages.get(records[at + PAGE]),
        records[at + KEY_END],
        records[at + END],
        row);
  }
}
