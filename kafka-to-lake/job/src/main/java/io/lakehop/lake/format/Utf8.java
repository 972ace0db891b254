package io.lakehop.lake.format;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Validates UTF-8 without decoding it. */
public final class Utf8 {
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

  private Utf8() {}

  /** Jackson accepts overlong forms and surrogates, so its input is checked with this. */
  public static boolean isValid(byte[] bytes, int from, int to) {
    int next = from;
    while (next >= 0 && next < to) {
      boolean isAscii = next + Long.BYTES <= to && ((long) WORDS.get(bytes, next) & HIGH_BITS) == 0;
      next = isAscii ? next + Long.BYTES : bytes[next] >= 0 ? next + 1 : skip(bytes, next, to);
    }
    return next >= 0;
  }

  /** Whether a text has half of a surrogate pair, which UTF-8 can't hold. */
  public static boolean hasLoneSurrogate(String text) {
    for (int at = 0; at < text.length(); at++) {
      if (Character.isSurrogate(text.charAt(at))
          && !Character.isSupplementaryCodePoint(text.codePointAt(at++))) {
        return true;
      }
    }
    return false;
  }

  /** The index after the non-ASCII character at {@code at}, or -1 if its bytes are not valid. */
  public static int skip(byte[] bytes, int at, int end) {
    int first = bytes[at] & 0xFF;
    int next = at + (first >= 0xF0 ? 4 : first >= 0xE0 ? 3 : 2);
    if (first < 0xC2 || first > 0xF4 || next > end) {
      return -1;
    }
    // These bounds exclude overlong forms, surrogates, and code points beyond Unicode.
    int second = bytes[at + 1] & 0xFF;
    if (second < (first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80)
        || second > (first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF)) {
      return -1;
    }
    for (int i = at + 2; i < next; i++) {
      if ((bytes[i] & 0xC0) != 0x80) {
        return -1;
      }
    }
    return next;
  }
}
