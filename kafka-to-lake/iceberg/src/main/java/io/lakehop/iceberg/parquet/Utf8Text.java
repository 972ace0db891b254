package io.lakehop.iceberg.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Text that points into its record's valid UTF-8 bytes, so it reaches a file with no decoding. */
public final class Utf8Text implements CharSequence {
  final byte[] bytes;
  final int from;
  final int length;
  private @Nullable String text;

  /** The bytes must not change while it is in use. */
  public Utf8Text(byte[] bytes, int from, int to) {
    this.bytes = bytes;
    this.from = from;
    this.length = to - from;
  }

  /** Turns a Utf8Text into a String, which outlives its record. Other values pass unchanged. */
  public static Object decoded(Object value) {
    return value instanceof Utf8Text text ? text.toString() : value;
  }

  public ByteBuffer utf8() {
    return ByteBuffer.wrap(bytes, from, length);
  }

  @Override
  public int length() {
    return toString().length();
  }

  @Override
  public char charAt(int index) {
    return toString().charAt(index);
  }

  @Override
  public CharSequence subSequence(int start, int end) {
    return toString().subSequence(start, end);
  }

  @Override
  public String toString() {
    if (text == null) {
      text = new String(bytes, from, length, UTF_8);
    }
    return text;
  }
}
