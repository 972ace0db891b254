package io.lakehop.lake.decode;

/** Validates UTF-8 without decoding it. */
final class Utf8 {
  private Utf8() {}

  /** The index after the non-ASCII character at {@code at}, or -1 if its bytes are not valid. */
  static int skip(byte[] bytes, int at, int end) {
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
