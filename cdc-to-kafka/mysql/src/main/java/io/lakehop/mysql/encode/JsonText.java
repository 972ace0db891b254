package io.lakehop.mysql.encode;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Finds the bytes of a text that may need an escape in JSON. */
final class JsonText {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101_0101_0101_0101L;

  private JsonText() {}

  /**
   * Skips eight bytes at a time, up to a quote, a backslash, a control character or a non-ASCII
   * byte, and returns that index. The caller must check the last few bytes before the end.
   */
  static int skipOrdinary(byte[] utf8, int from, int end) {
    int next = from;
    for (; next + Long.BYTES <= end; next += Long.BYTES) {
      long word = (long) WORDS.get(utf8, next);
      long special =
          (word
                  | (word - ' ' * ONES)
                  | ((word ^ ('"' * ONES)) - ONES)
                  | ((word ^ ('\\' * ONES)) - ONES))
              & (ONES << 7);
      if (special != 0) {
        return next + Long.numberOfTrailingZeros(special) / Byte.SIZE;
      }
    }
    return next;
  }
}
