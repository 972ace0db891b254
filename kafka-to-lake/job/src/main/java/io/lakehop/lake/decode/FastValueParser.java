package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberInput;
import io.lakehop.iceberg.parquet.Utf8Text;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.schema.ValueType;
import java.math.BigDecimal;
import java.time.Month;
import java.time.Year;
import org.jspecify.annotations.Nullable;

/**
 * The fast path of {@link ValueParser}, which reads the usual spellings straight from bytes. It
 * returns exactly what that class would, or null to leave a value to it.
 */
final class FastValueParser {
  private static final long NONE = Long.MIN_VALUE;
  private static final int LONG_DIGITS = 18;
  private static final int LONGEST_FLOAT = 40;
  private static final int DATE_LENGTH = 10;
  private static final int TIME_LENGTH = 19;
  private static final long MICROS = 1_000_000;
  private static final long END_SECOND = 253_402_300_800L;
  private static final int DAYS_TO_1970 = 719_468;
  private static final int DAYS_PER_ERA = 146_097;

  private FastValueParser() {}

  /** The bytes must be valid UTF-8. A text value refers to them without a copy. */
  static @Nullable Object read(StreamColumn column, byte[] bytes, int from, int to) {
    return switch (column.type().kind()) {
      case STRING -> new Utf8Text(bytes, from, to);
      case LONG -> boxed(whole(bytes, from, to));
      case INT -> asInt(whole(bytes, from, to));
      case DECIMAL -> decimal(column.type(), bytes, from, to);
      case DATE -> to - from == DATE_LENGTH ? asInt(day(bytes, from)) : null;
      case TIMESTAMP, TIMESTAMPTZ -> boxed(time(column, bytes, from, to));
      case FLOAT, DOUBLE -> floating(column.type().kind(), bytes, from, to);
      case BOOLEAN, BINARY, ARRAY, MAP, ROW -> null;
    };
  }

  private static @Nullable Long boxed(long value) {
    return value == NONE ? null : value;
  }

  private static @Nullable Integer asInt(long value) {
    return value == (int) value ? (Integer) (int) value : null;
  }

  private static long whole(byte[] bytes, int from, int to) {
    boolean negative = from < to && bytes[from] == '-';
    long digits = digits(bytes, negative ? from + 1 : from, to);
    return digits < 0 ? NONE : negative ? -digits : digits;
  }

  /** Returns -1 unless the bytes are 1 to 18 digits. */
  private static long digits(byte[] bytes, int from, int to) {
    long value = 0;
    int wrong = from < to && to - from <= LONG_DIGITS ? 0 : -1;
    for (int at = from; at < to; at++) {
      int digit = bytes[at] - '0';
      wrong |= digit | (9 - digit);
      value = value * 10 + digit;
    }
    return wrong < 0 ? -1 : value;
  }

  private static @Nullable BigDecimal decimal(ValueType type, byte[] bytes, int from, int to) {
    int first = from < to && bytes[from] == '-' ? from + 1 : from;
    int point = first;
    while (point < to && bytes[point] != '.') {
      point++;
    }
    int decimals = Math.max(0, to - point - 1);
    long unscaled = digits(bytes, first, point);
    long fraction = point == to ? 0 : digits(bytes, point + 1, to);
    int before = unscaled == 0 ? 0 : point - first;
    if (unscaled < 0
        || fraction < 0
        || decimals > type.scale()
        || before + type.scale() > Math.min(type.precision(), LONG_DIGITS)) {
      return null;
    }
    for (int digit = 0; digit < type.scale(); digit++) {
      unscaled *= 10;
      fraction *= digit < decimals ? 1 : 10;
    }
    return BigDecimal.valueOf(
        first > from ? -unscaled - fraction : unscaled + fraction, type.scale());
  }

  private static @Nullable Object floating(ValueType.Kind kind, byte[] bytes, int from, int to) {
    if (to - from > LONGEST_FLOAT || endOfNumber(bytes, from, to) != to) {
      return null;
    }
    String text = new String(bytes, from, to - from, ISO_8859_1);
    Number value =
        kind == ValueType.Kind.FLOAT
            ? (Number) NumberInput.parseFloat(text, true)
            : (Number) NumberInput.parseDouble(text, true);
    return Double.isInfinite(value.doubleValue()) ? null : value;
  }

  /** The index after the JSON number at {@code start}, or -1 if there is none. */
  private static int endOfNumber(byte[] json, int start, int stop) {
    int first = start < stop && json[start] == '-' ? start + 1 : start;
    int next = first < stop && json[first] == '0' ? first + 1 : endOfDigits(json, first, stop);
    if (next >= 0 && next < stop && json[next] == '.') {
      next = endOfDigits(json, next + 1, stop);
    }
    if (next >= 0 && next + 1 < stop && (json[next] | ' ') == 'e') {
      next =
          endOfDigits(
              json, json[next + 1] == '+' || json[next + 1] == '-' ? next + 2 : next + 1, stop);
    }
    return next;
  }

  private static int endOfDigits(byte[] json, int start, int stop) {
    int next = start;
    while (next < stop && (char) (json[next] - '0') <= 9) {
      next++;
    }
    return next == start ? -1 : next;
  }

  private static long time(StreamColumn column, byte[] bytes, int from, int to) {
    return switch (column.form()) {
      case EPOCH_SECONDS -> epoch(digits(bytes, from, to), MICROS);
      case EPOCH_MILLIS -> epoch(digits(bytes, from, to), 1000);
      case EPOCH_MICROS -> epoch(digits(bytes, from, to), 1);
      default ->
          column.type().kind() == ValueType.Kind.TIMESTAMP
              ? clock(bytes, from, to)
              : from < to && bytes[to - 1] == 'Z' ? clock(bytes, from, to - 1) : NONE;
    };
  }

  private static long epoch(long count, long micros) {
    return count < 0 || count >= END_SECOND * MICROS / micros ? NONE : count * micros;
  }

  /** The epoch microseconds of {@code 2024-01-05 10:00:00}. A T and six decimals are allowed. */
  private static long clock(byte[] bytes, int from, int to) {
    int decimals = to - from - TIME_LENGTH - 1;
    if (decimals < -1
        || decimals > 6
        || (bytes[from + DATE_LENGTH] != ' ' && bytes[from + DATE_LENGTH] != 'T')
        || bytes[from + 13] != ':'
        || bytes[from + 16] != ':'
        || (decimals >= 0 && bytes[from + TIME_LENGTH] != '.')) {
      return NONE;
    }
    long day = day(bytes, from);
    int hour = pair(bytes, from + 11);
    int minute = pair(bytes, from + 14);
    int second = pair(bytes, from + 17);
    long fraction = decimals < 0 ? 0 : digits(bytes, to - decimals, to);
    if (day == NONE
        || (hour | minute | second | fraction) < 0
        || hour > 23
        || minute > 59
        || second > 59) {
      return NONE;
    }
    for (int digit = decimals; digit < 6; digit++) {
      fraction *= 10;
    }
    return (day * 86_400 + hour * 3600L + minute * 60L + second) * MICROS + fraction;
  }

  /** The epoch day of {@code 2024-01-05}. It counts years from March, to put leap days last. */
  private static long day(byte[] bytes, int from) {
    int century = pair(bytes, from);
    int rest = pair(bytes, from + 2);
    int year = century * 100 + rest;
    int month = pair(bytes, from + 5);
    int day = pair(bytes, from + 8);
    if ((century | rest) < 0
        || bytes[from + 4] != '-'
        || bytes[from + 7] != '-'
        || month < 1
        || month > 12
        || day < 1
        || (day > 28 && day > Month.of(month).length(Year.isLeap(year)))) {
      return NONE;
    }
    int years = year + 400 - (month > 2 ? 0 : 1);
    return years * 365L
        + years / 4
        - years / 100
        + years / 400
        + (153 * ((month + 9) % 12) + 2) / 5
        + day
        - 1
        - DAYS_TO_1970
        - DAYS_PER_ERA;
  }

  /** The value of two digits, or -1 if they are not both digits. */
  private static int pair(byte[] bytes, int at) {
    int tens = bytes[at] - '0';
    int ones = bytes[at + 1] - '0';
    return (tens | ones | (9 - tens) | (9 - ones)) < 0 ? -1 : tens * 10 + ones;
  }
}
