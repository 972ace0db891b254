package io.lakehop.mysql.binlog;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.UUID;

/** A cursor over an event's bytes. */
public final class ByteReader {
  private final byte[] bytes;
  private final int end;
  private int at;

  public ByteReader(byte[] bytes, int from, int end) {
    this.bytes = bytes;
    this.at = from;
    this.end = end;
  }

  /** An unsigned little-endian number of up to eight bytes. */
  public static long little(byte[] bytes, int from, int width) {
    long value = 0;
    for (int i = width - 1; i >= 0; i--) {
      value = value << 8 | (bytes[from + i] & 0xFF);
    }
    return value;
  }

  /** An unsigned big-endian number of up to eight bytes. */
  public static long big(byte[] bytes, int from, int width) {
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = value << 8 | (bytes[from + i] & 0xFF);
    }
    return value;
  }

  public static String uuid(byte[] bytes) {
    return new UUID(big(bytes, 0, 8), big(bytes, 8, 8)).toString();
  }

  byte[] array() {
    return bytes;
  }

  public int position() {
    return at;
  }

  public int remaining() {
    return end - at;
  }

  public ByteReader skip(int count) {
    at += count;
    return this;
  }

  long number(int width) {
    at += width;
    return little(bytes, at - width, width);
  }

  public int smallNumber(int width) {
    return (int) number(width);
  }

  /** The client protocol's length-encoded integer. */
  public int packedNumber() {
    int first = smallNumber(1);
    return first < 252 ? first : smallNumber(first == 252 ? 2 : first == 253 ? 3 : 8);
  }

  byte[] take(int count) {
    at += count;
    return Arrays.copyOfRange(bytes, at - count, at);
  }

  /** Text up to a zero byte. */
  String terminatedText() {
    int length = 0;
    while (bytes[at + length] != 0) {
      length++;
    }
    String text = text(length);
    at++;
    return text;
  }

  public String text(int count) {
    at += count;
    return new String(bytes, at - count, count, UTF_8);
  }
}
