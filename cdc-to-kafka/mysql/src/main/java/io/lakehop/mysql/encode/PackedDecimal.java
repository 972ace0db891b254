package io.lakehop.mysql.encode;

import io.lakehop.mysql.binlog.ByteReader;
import io.lakehop.mysql.binlog.ColumnLayout;

/**
 * MySQL's stored form of a DECIMAL: groups of up to nine digits, big-endian, with the first bit set
 * for a positive number and every bit inverted for a negative one.
 */
record PackedDecimal(int precision, int scale) {
  private static final int GROUP = 9;

  JsonBuffer write(byte[] bytes, int from, JsonBuffer out) {
    boolean negative = bytes[from] >= 0;
    if (negative) {
      out.put('-');
    }
    boolean started = false;
    int at = from;
    for (int left = precision - scale; left > 0; ) {
      int digits = (left - 1) % GROUP + 1;
      long group = group(bytes, from, at, digits, negative);
      if (started) {
        out.digits(group, digits);
      } else if (group != 0) {
        out.number(group);
        started = true;
      }
      at += ColumnLayout.bytesForDigits(digits);
      left -= digits;
    }
    if (!started) {
      out.put('0');
    }
    if (scale > 0) {
      out.put('.');
    }
    for (int left = scale; left > 0; left -= GROUP) {
      int digits = Math.min(left, GROUP);
      out.digits(group(bytes, from, at, digits, negative), digits);
      at += ColumnLayout.bytesForDigits(digits);
    }
    return out;
  }

  private static long group(byte[] bytes, int first, int at, int digits, boolean negative) {
    int width = ColumnLayout.bytesForDigits(digits);
    long group = ByteReader.big(bytes, at, width);
    if (at == first) {
      group ^= 1L << (8 * width - 1);
    }
    return negative ? group ^ ((1L << (8 * width)) - 1) : group;
  }
}
