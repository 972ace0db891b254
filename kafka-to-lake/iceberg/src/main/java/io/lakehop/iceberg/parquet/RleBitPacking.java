package io.lakehop.iceberg.parquet;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** Parquet's RLE and bit-packing hybrid encoding, for definition levels and dictionary ids. */
final class RleBitPacking {
  private static final int GROUP = 8;
  private static final int SHORTEST_RUN = 16;
  private static final int MOST_PACKED = 63 * GROUP;

  private RleBitPacking() {}

  static void encode(int[] values, int count, int width, PageBuffer out) {
    int unwritten = 0;
    for (int at = 0; at < count; ) {
      int end = at + 1;
      while (end < count && values[end] == values[at]) {
        end++;
      }
      if (end - at >= SHORTEST_RUN) {
        pack(values, unwritten, at, width, out);
        header((end - at) << 1, out);
        for (int shift = 0; shift < width; shift += Byte.SIZE) {
          out.putByte(values[at] >>> shift);
        }
        unwritten = end;
        at = end;
      } else {
        // Only a page's last group may be padded, so a run can begin only where a group ends.
        at += GROUP;
      }
    }
    pack(values, unwritten, count, width, out);
  }

  private static void pack(int[] values, int from, int to, int width, PageBuffer out) {
    for (int first = from; first < to; first += MOST_PACKED) {
      int count = Math.min(MOST_PACKED, to - first);
      int groups = (count + GROUP - 1) / GROUP;
      header(groups << 1 | 1, out);
      int at = out.extend(groups * width);
      long bits = 0;
      int filled = 0;
      for (int i = 0; i < groups * GROUP; i++) {
        bits |= (i < count ? (long) values[first + i] : 0) << filled;
        for (filled += width; filled >= Byte.SIZE; filled -= Byte.SIZE) {
          out.bytes[at++] = (byte) bits;
          bits >>>= Byte.SIZE;
        }
      }
    }
  }

  private static void header(int value, PageBuffer out) {
    int rest = value;
    for (; rest > 0x7F; rest >>>= 7) {
      out.putByte(rest | 0x80);
    }
    out.putByte(rest);
  }

  /** Reads {@code count} values from the buffer's position on. */
  static void decode(ByteBuffer in, int width, int[] values, int count) {
    for (int at = 0; at < count; ) {
      int header = 0;
      for (int shift = 0, part = 0x80; part > 0x7F; shift += 7) {
        part = in.get() & 0xFF;
        header |= (part & 0x7F) << shift;
      }
      boolean isRun = (header & 1) == 0;
      int end = (int) Math.min(count, at + (long) (header >>> 1) * (isRun ? 1 : GROUP));
      if (isRun) {
        int repeated = 0;
        for (int shift = 0; shift < width; shift += Byte.SIZE) {
          repeated |= (in.get() & 0xFF) << shift;
        }
        Arrays.fill(values, at, end, repeated);
      } else {
        long bits = 0;
        for (int i = at, filled = 0; i < end; i++, filled -= width) {
          for (; filled < width; filled += Byte.SIZE) {
            bits |= (in.get() & 0xFFL) << filled;
          }
          values[i] = (int) (bits & ((1L << width) - 1));
          bits >>>= width;
        }
      }
      at = end;
    }
  }
}
