package io.lakehop.lake.decode;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.ConnectTypes;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.TimeText;
import io.lakehop.model.schema.ValueType;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToDoubleFunction;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Parses a value's text into Iceberg's internal value. Only a float is ever rounded. */
final class ValueParser {
  private static final int LONGEST_NUMBER = 1000;
  private static final Pattern FLOATING =
      Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d++)?+");
  private static final Pattern WHOLE = Pattern.compile("-?\\d+");
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final Map<String, DateTimeFormatter> PATTERNS = new ConcurrentHashMap<>();
  private static final long FIRST_MICRO =
      micros(LocalDate.of(0, 1, 1).atStartOfDay().toInstant(ZoneOffset.UTC));
  private static final long END_MICRO =
      micros(LocalDate.of(10_000, 1, 1).atStartOfDay().toInstant(ZoneOffset.UTC));

  private ValueParser() {}

  static Object parse(StreamColumn column, String cell) throws BadRecord {
    ValueType type = column.type();
    String text = cell.strip();
    try {
      return switch (type.kind()) {
        case STRING ->
            column.form() == StreamColumn.Form.TIME_MICROS && WHOLE.matcher(text).matches()
                ? ConnectTypes.timeOfMicros(Long.parseLong(text))
                : cell;
        case BOOLEAN -> flag(text);
        case INT -> Math.toIntExact(integer(text));
        case LONG -> integer(text);
        case FLOAT -> (float) floating(text, Float::parseFloat);
        case DOUBLE -> floating(text, Double::parseDouble);
        case DECIMAL ->
            decimal(
                column.form() == StreamColumn.Form.DECIMAL_BASE64
                    ? ConnectTypes.unscaled(text, type.scale()).toString()
                    : text,
                type.precision(),
                type.scale());
        case BINARY ->
            ByteBuffer.wrap(Base64.getDecoder().decode(text.replace('-', '+').replace('_', '/')));
        case DATE ->
            column.form() == StreamColumn.Form.EPOCH_DAYS && WHOLE.matcher(text).matches()
                ? (int)
                    (checked(Math.multiplyExact(Long.parseLong(text), MICROS_PER_DAY))
                        / MICROS_PER_DAY)
                : date(timeText(column, text));
        case ARRAY, MAP, ROW -> throw new IllegalArgumentException();
        case TIMESTAMP, TIMESTAMPTZ -> time(column, text);
      };
    } catch (ArithmeticException e) {
      throw new BadRecord(
          "column %s holds a value that does not fit %s"
              .formatted(column.name(), column.typeName()));
    } catch (IllegalArgumentException | DateTimeException e) {
      throw new BadRecord(
          "column %s holds no %s%s"
              .formatted(column.name(), column.typeName(), expectation(column)));
    }
  }

  private static String expectation(StreamColumn column) {
    if (column.clock() != null && column.clock().pattern() != null) {
      return " of its pattern";
    }
    return switch (column.type().kind()) {
      case DATE -> " such as 2024-01-05";
      case TIMESTAMP, TIMESTAMPTZ ->
          column.form() == StreamColumn.Form.USUAL
              ? " such as 2024-01-05 10:00:00"
                  + (column.type().kind() == ValueType.Kind.TIMESTAMP ? "" : "Z")
              : "";

      case BINARY -> " in base64";
      case BOOLEAN, STRING, DECIMAL, INT, LONG, FLOAT, DOUBLE, ARRAY, MAP, ROW -> "";
    };
  }

  private static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "t", "yes", "1" -> true;
      case "false", "f", "no", "0" -> false;
      default -> throw new IllegalArgumentException();
    };
  }

  private static long integer(String text) {
    return isWhole(text) ? Long.parseLong(text) : decimal(text, 19, 0).longValueExact();
  }

  private static boolean isWhole(String text) {
    return text.indexOf('.') < 0 && text.indexOf('e') < 0 && text.indexOf('E') < 0;
  }

  /** An exponent can stand for a billion digits, so the size is checked before the scale is set. */
  private static BigDecimal decimal(String text, int precision, int scale) {
    if (text.length() > LONGEST_NUMBER) {
      throw new ArithmeticException();
    }
    BigDecimal value = new BigDecimal(text).stripTrailingZeros();
    if (value.scale() > scale
        || (value.signum() != 0 && (long) value.precision() - value.scale() > precision - scale)) {
      throw new ArithmeticException();
    }
    return value.setScale(scale);
  }

  private static double floating(String text, ToDoubleFunction<String> parser) {
    if (text.length() <= LONGEST_NUMBER && FLOATING.matcher(text).matches()) {
      double value = parser.applyAsDouble(text);
      if (Double.isInfinite(value)) {
        throw new ArithmeticException();
      }
      return value;
    }
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "nan" -> Double.NaN;
      case "inf", "+inf", "infinity", "+infinity" -> Double.POSITIVE_INFINITY;
      case "-inf", "-infinity" -> Double.NEGATIVE_INFINITY;
      default -> throw new NumberFormatException();
    };
  }

  private static int date(TimeText time) {
    if (!time.local().toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw new DateTimeException("it has a time of day");
    }
    return (int) time.local().toLocalDate().toEpochDay();
  }

  private static long time(StreamColumn column, String text) throws BadRecord {
    return checked(
        switch (column.form()) {
          case EPOCH_SECONDS -> epoch(text, 6);
          case EPOCH_MILLIS -> epoch(text, 3);
          case EPOCH_MICROS -> epoch(text, 0);
          case CLOCK_MILLIS, CLOCK_MICROS ->
              WHOLE.matcher(text).matches()
                  ? epoch(text, column.form() == StreamColumn.Form.CLOCK_MILLIS ? 3 : 0)
                  : written(column, TimeText.parse(text));
          default -> written(column, timeText(column, text));
        });
  }

  /** Throws an ArithmeticException for a time outside the years 0 to 9999. */
  static long checked(long micros) {
    if (micros < FIRST_MICRO || micros >= END_MICRO) {
      throw new ArithmeticException();
    }
    return micros;
  }

  private static TimeText timeText(StreamColumn column, String text) {
    String pattern = column.clock() == null ? null : column.clock().pattern();
    if (pattern == null) {
      return TimeText.parse(text);
    }
    TemporalAccessor parsed = PATTERNS.computeIfAbsent(pattern, ValueParser::formatter).parse(text);
    // A time that is only partly known, as with hh and no a, must not become midnight.
    boolean hasTime =
        Stream.of(ChronoField.values())
            .anyMatch(field -> field.isTimeBased() && parsed.isSupported(field));
    LocalDateTime local =
        LocalDate.from(parsed).atTime(hasTime ? LocalTime.from(parsed) : LocalTime.MIDNIGHT);
    ZoneId zone = parsed.query(TemporalQueries.zone());
    ZoneOffset offset = parsed.query(TemporalQueries.offset());
    return new TimeText(
        local, offset != null || zone == null ? offset : local.atZone(zone).getOffset());
  }

  /** Only strict resolving refuses 30 February, and that needs an era for {@code yyyy}. */
  private static DateTimeFormatter formatter(String pattern) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(pattern)
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT);
  }

  /** Digits past the microsecond are cut off. */
  private static long epoch(String text, int digitsToMicros) {
    return isWhole(text)
        ? Math.multiplyExact(Long.parseLong(text), (long) Math.pow(10, digitsToMicros))
        : decimal(text, 38, 19)
            .movePointRight(digitsToMicros)
            .setScale(0, RoundingMode.FLOOR)
            .longValueExact();
  }

  private static long written(StreamColumn column, TimeText time) throws BadRecord {
    boolean isInstant = column.type().kind() == ValueType.Kind.TIMESTAMPTZ;
    ZoneId zone = column.clock() == null ? null : column.clock().zone();
    if (time.offset() == null && zone != null) {
      return micros(time.local().atZone(zone).toInstant());
    }
    if (isInstant != (time.offset() != null)) {
      throw new BadRecord(
          "column %s holds a time %s an offset from UTC, so its type should be %s"
              .formatted(
                  column.name(),
                  isInstant ? "without" : "with",
                  isInstant ? "timestamp, unless the column is given a `zone`" : "timestamptz"));
    }
    return micros(time.instantOr(ZoneOffset.UTC));
  }

  static long micros(Instant instant) {
    return Math.multiplyExact(instant.getEpochSecond(), 1_000_000) + instant.getNano() / 1000;
  }
}
