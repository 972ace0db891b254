package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.NumberOutput;
import java.util.Arrays;
import java.util.Base64;

/** JSON as UTF-8 bytes, written without making strings. It is reused from row to row. */
final class JsonBuffer {
  private static final byte[] HEX = "0123456789abcdef".getBytes(US_ASCII);
  private static final int USUAL_BYTES = 1 << 12;

  private byte[] bytes = new byte[256];
  private int size;
  private boolean lossy;

  int size() {
    return size;
  }

  byte[] array() {
    return bytes;
  }

  /** Notes that the text just written is lossy: other stored values give the same text. */
  void markLossy() {
    lossy = true;
  }

  /** Whether lossy text was written since the last call. */
  boolean takeLossy() {
    boolean was = lossy;
    lossy = false;
    return was;
  }

  JsonBuffer truncate(int newSize) {
    size = newSize;
    return this;
  }

  /** Returns the contents and empties the buffer, which shrinks again after a large row. */
  byte[] take() {
    byte[] taken = Arrays.copyOf(bytes, size);
    size = 0;
    if (bytes.length > 16 * USUAL_BYTES) {
      bytes = new byte[USUAL_BYTES];
    }
    return taken;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(bytes.length * 2, Math.addExact(size, more) + 256));
    }
  }

  JsonBuffer put(char ascii) {
    reserve(1);
    bytes[size++] = (byte) ascii;
    return this;
  }

  JsonBuffer put(byte[] source) {
    return put(source, 0, source.length);
  }

  JsonBuffer put(byte[] source, int from, int length) {
    reserve(length);
    System.arraycopy(source, from, bytes, size, length);
    size += length;
    return this;
  }

  JsonBuffer ascii(String text) {
    return put(text.getBytes(ISO_8859_1));
  }

  JsonBuffer number(long value) {
    reserve(20);
    size = NumberOutput.outputLong(value, bytes, size);
    return this;
  }

  JsonBuffer unsigned(long value) {
    return value >= 0 ? number(value) : ascii(Long.toUnsignedString(value));
  }

  /** The shortest digits that read back as the same bits, on any JDK. */
  JsonBuffer floating(float value) {
    return ascii(NumberOutput.toString(value, true));
  }

  JsonBuffer floating(double value) {
    return ascii(NumberOutput.toString(value, true));
  }

  /** Writes exactly {@code count} digits, padded with leading zeros. */
  JsonBuffer digits(long value, int count) {
    reserve(count);
    long rest = value;
    for (int at = size + count - 1; at >= size; at--) {
      bytes[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
    size += count;
    return this;
  }

  JsonBuffer base64(byte[] binary) {
    return put('"').put(Base64.getEncoder().encode(binary)).put('"');
  }

  JsonBuffer string(String text) {
    return string(text.getBytes(UTF_8));
  }

  JsonBuffer string(byte[] utf8) {
    return string(utf8, 0, utf8.length);
  }

  /** A quoted string, with the escapes that MySQL itself uses in JSON. */
  JsonBuffer string(byte[] utf8, int from, int length) {
    int start = size;
    put('"');
    int copied = from;
    int end = from + length;
    for (int at = JsonText.skipOrdinary(utf8, from, end);
        at < end;
        at = JsonText.skipOrdinary(utf8, at + 1, end)) {
      int c = utf8[at] & 0xFF;
      if (c < ' ' || c == '"' || c == '\\') {
        put(utf8, copied, at - copied).escape(c);
        copied = at + 1;
      } else if (c == 0xED && at + 1 < end && (utf8[at + 1] & 0xFF) >= 0xA0) {
        // MySQL can store a lone surrogate, which is not UTF-8. Clients show U+FFFD for it.
        markLossy();
        size = start;
        return string(new String(utf8, from, length, UTF_8));
      }
    }
    return put(utf8, copied, end - copied).put('"');
  }

  private void escape(int c) {
    int named = "\"\\\b\f\n\r\t".indexOf(c);
    if (named >= 0) {
      put('\\').put("\"\\bfnrt".charAt(named));
    } else {
      ascii("\\u00").put((char) HEX[c >> 4]).put((char) HEX[c & 15]);
    }
  }
}
