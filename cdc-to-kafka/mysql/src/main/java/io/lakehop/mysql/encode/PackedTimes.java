package io.lakehop.mysql.encode;

import io.lakehop.mysql.binlog.ByteReader;
import java.time.LocalDate;

/**
 * Prints MySQL's stored dates and times as SELECT does, with no time zone conversion. The methods
 * that take a column's bytes write a quoted string, and the {@code packed} ones bare text.
 */
final class PackedTimes {
  private static final int[] TENS = {1, 10, 100, 1_000, 10_000, 100_000, 1_000_000};

  private PackedTimes() {}

  static void date(byte[] bytes, int from, JsonBuffer out) {
    long date = ByteReader.little(bytes, from, 3);
    date(date >> 9, (date >> 5) & 15, date & 31, out.put('"')).put('"');
  }

  static void dateTime(byte[] bytes, int from, int digits, JsonBuffer out) {
    long fields = ByteReader.big(bytes, from, 5) - (1L << 39);
    packedDateTime((fields << 24) + micros(bytes, from + 5, digits), digits, out.put('"')).put('"');
  }

  /** Seconds since 1970, in UTC. Zero is the zero date. */
  static void timestamp(byte[] bytes, int from, int digits, JsonBuffer out) {
    long seconds = ByteReader.big(bytes, from, 4);
    long micros = micros(bytes, from + 4, digits);
    if (seconds == 0 && micros == 0) {
      date(0, 0, 0, out.put('"'));
    } else {
      LocalDate day = LocalDate.ofEpochDay(seconds / 86_400);
      date(day.getYear(), day.getMonthValue(), day.getDayOfMonth(), out.put('"'));
    }
    clock(seconds / 3600 % 24, seconds / 60 % 60, seconds % 60, out.put(' '));
    fraction(micros, digits, out).put('"');
  }

  /** The fields and the fraction are stored as one number, offset to make it positive. */
  static void time(byte[] bytes, int from, int digits, JsonBuffer out) {
    int fractionBytes = (digits + 1) / 2;
    int fractionBits = 8 * fractionBytes;
    long signed = ByteReader.big(bytes, from, 3 + fractionBytes) - (1L << (23 + fractionBits));
    long magnitude = Math.abs(signed);
    long micros = (magnitude & ((1L << fractionBits) - 1)) * TENS[6 - 2 * fractionBytes];
    long packed = Long.signum(signed) * ((magnitude >> fractionBits << 24) + micros);
    packedTime(packed, digits, out.put('"')).put('"');
  }

  /** The 64-bit form, which JSON documents hold: fields above, microseconds in the low 24 bits. */
  static JsonBuffer packedTime(long packed, int digits, JsonBuffer out) {
    long fields = Math.abs(packed) >> 24;
    clock(fields >> 12, (fields >> 6) & 63, fields & 63, packed < 0 ? out.put('-') : out);
    return fraction(Math.abs(packed) & 0xFF_FFFF, digits, out);
  }

  static JsonBuffer packedDate(long packed, JsonBuffer out) {
    long yearMonth = packed >> 46;
    return date(yearMonth / 13, yearMonth % 13, (packed >> 41) & 31, out);
  }

  static JsonBuffer packedDateTime(long packed, int digits, JsonBuffer out) {
    return packedTime(packed & ((1L << 41) - 1), digits, packedDate(packed, out).put(' '));
  }

  private static long micros(byte[] bytes, int from, int digits) {
    int width = (digits + 1) / 2;
    return ByteReader.big(bytes, from, width) * TENS[6 - 2 * width];
  }

  private static JsonBuffer date(long year, long month, long day, JsonBuffer out) {
    return out.digits(year, 4).put('-').digits(month, 2).put('-').digits(day, 2);
  }

  private static void clock(long hours, long minutes, long seconds, JsonBuffer out) {
    out.digits(hours, hours > 99 ? 3 : 2).put(':').digits(minutes, 2).put(':').digits(seconds, 2);
  }

  private static JsonBuffer fraction(long micros, int digits, JsonBuffer out) {
    return digits > 0 ? out.put('.').digits(micros / TENS[6 - digits], digits) : out;
  }
}
