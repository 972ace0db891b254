package io.lakehop.lake.format;

import static io.lakehop.lake.format.FieldType.whole;

import io.lakehop.model.schema.ValueType.Kind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.jspecify.annotations.Nullable;

/**
 * The types of Kafka Connect, Debezium and Avro, as those that hop 1 would give the same MySQL
 * columns.
 */
public final class ConnectTypes {
  private static final long MILLI = 1_000_000;
  private static final long MICRO = 1_000;
  private static final long SECOND = 1_000_000_000;
  private static final int MOST_DIGITS = 38;
  private static final int LARGEST_SCALE = 20_000;

  private ConnectTypes() {}

  /** Anything nested is JSON text. */
  static FieldType plain(String base) {
    return switch (base) {
      case "boolean" -> FieldType.of(Kind.BOOLEAN);
      case "int8", "int16", "int32", "int" -> FieldType.of(Kind.INT);
      case "int64", "long" -> FieldType.of(Kind.LONG);
      case "float", "float32" -> FieldType.ofFloat();
      case "double", "float64" -> FieldType.of(Kind.DOUBLE);
      case "bytes", "fixed" -> FieldType.of(Kind.BINARY, FieldType::bytes);
      default -> FieldType.of(Kind.STRING);
    };
  }

  static FieldType arrayOf(FieldType item) {
    return FieldType.of(
        Kind.STRING,
        raw -> {
          List<@Nullable Object> items = new ArrayList<>();
          for (Object each : FieldType.as(Items.class, raw).values()) {
            items.add(each == null ? null : item.reader().read(each));
          }
          return new Items(items, null);
        });
  }

  /** Takes the name of a Connect schema, or Avro's logical type. Null if that changes nothing. */
  static @Nullable FieldType logical(String name, Map<String, String> parameters) throws BadRecord {
    return switch (name.replace("io.debezium.", "")
        .replace("org.apache.kafka.connect.data.", "connect.")) {
      case "time.Date", "connect.Date", "date" ->
          FieldType.of(Kind.DATE, raw -> LocalDate.ofEpochDay(whole(raw)));
      case "time.IsoDate" -> FieldType.of(Kind.DATE, ConnectTypes::withoutZone);
      case "time.Time", "connect.Time", "time-millis" ->
          FieldType.of(Kind.STRING, raw -> timeOfDay(Math.multiplyExact(whole(raw), MILLI)));
      case "time.MicroTime", "time-micros" ->
          FieldType.of(Kind.STRING, raw -> timeOfMicros(whole(raw)));
      case "time.NanoTime" -> FieldType.of(Kind.STRING, raw -> timeOfDay(whole(raw)));
      case "time.IsoTime" -> FieldType.of(Kind.STRING, ConnectTypes::withoutZone);
      case "time.Timestamp", "connect.Timestamp", "local-timestamp-millis" -> clock(MILLI);
      case "time.MicroTimestamp", "local-timestamp-micros" -> clock(MICRO);
      case "time.NanoTimestamp", "local-timestamp-nanos" -> clock(1);
      case "time.IsoTimestamp" -> FieldType.of(Kind.TIMESTAMP, ConnectTypes::withoutZone);
      case "time.ZonedTimestamp" -> FieldType.of(Kind.TIMESTAMPTZ);
      case "timestamp-millis" -> FieldType.of(Kind.TIMESTAMPTZ, raw -> instant(raw, MILLI));
      case "timestamp-micros" -> FieldType.of(Kind.TIMESTAMPTZ, raw -> instant(raw, MICRO));
      case "timestamp-nanos" -> FieldType.of(Kind.TIMESTAMPTZ, raw -> instant(raw, 1));
      case "connect.Decimal", "decimal" ->
          decimal(
              number(parameters, "connect.decimal.precision", MOST_DIGITS),
              number(parameters, "scale", 0));
      case "data.VariableScaleDecimal" ->
          FieldType.of(Kind.STRING, raw -> variableDecimal(FieldType.as(Struct.class, raw)));
      case "data.Bits" -> bits(number(parameters, "length", Long.SIZE));
      case "data.geometry.Geometry", "data.geometry.Geography", "data.geometry.Point" ->
          FieldType.of(Kind.BINARY, raw -> geometry(FieldType.as(Struct.class, raw)));
      default -> null;
    };
  }

  private static int number(Map<String, String> parameters, String name, int otherwise)
      throws BadRecord {
    String text = parameters.getOrDefault(name, Integer.toString(otherwise));
    if (!text.matches("-?\\d{1,10}")
        || (name.equals("scale") && Math.abs(Long.parseLong(text)) > LARGEST_SCALE)) {
      throw new BadRecord("its schema has an impossible " + name);
    }
    return (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE / 2);
  }

  private static String withoutZone(Object raw) {
    String text = FieldType.as(String.class, raw);
    return text.endsWith("Z") ? text.substring(0, text.length() - 1) : text;
  }

  private static FieldType clock(long nanosPerUnit) {
    return FieldType.of(
        Kind.TIMESTAMP, raw -> LocalDateTime.ofInstant(instant(raw, nanosPerUnit), ZoneOffset.UTC));
  }

  private static Instant instant(Object raw, long nanosPerUnit) {
    long units = whole(raw);
    long perSecond = SECOND / nanosPerUnit;
    return Instant.ofEpochSecond(
        Math.floorDiv(units, perSecond), Math.floorMod(units, perSecond) * nanosPerUnit);
  }

  /** A time as MySQL prints it, such as {@code -838:59:59.5}, with no zeros at the end. */
  public static String timeOfMicros(long micros) {
    return timeOfDay(Math.multiplyExact(micros, MICRO));
  }

  private static String timeOfDay(long nanos) {
    Duration time = Duration.ofNanos(nanos).abs();
    String fraction =
        StringUtils.stripEnd(
            StringUtils.leftPad(Integer.toString(time.toNanosPart()), 9, '0'), "0");
    return (nanos < 0 ? "-" : "")
        + two(time.toHours())
        + ":"
        + two(time.toMinutesPart())
        + ":"
        + two(time.toSecondsPart())
        + (fraction.isEmpty() ? "" : "." + fraction);
  }

  private static String two(long number) {
    return (number < 10 ? "0" : "") + number;
  }

  /**
   * Connect writes a decimal as its unscaled bytes, or with {@code decimal.format=NUMERIC} as a
   * number.
   */
  private static FieldType decimal(int precision, int scale) {
    return FieldType.decimal(
        precision,
        scale,
        raw -> raw instanceof Long || raw instanceof Numeral ? raw : unscaled(raw, scale));
  }

  /** Takes bytes or their base64, and throws an IllegalArgumentException for anything else. */
  public static BigDecimal unscaled(@Nullable Object raw, int scale) {
    return new BigDecimal(new BigInteger(FieldType.bytes(raw)), scale);
  }

  private static BigDecimal variableDecimal(Struct parts) throws BadRecord {
    long scale = parts.number("scale");
    if (Math.abs(scale) > LARGEST_SCALE) {
      throw new ArithmeticException();
    }
    return unscaled(parts.get("value"), (int) scale);
  }

  private static FieldType bits(int length) {
    return length > Long.SIZE
        ? FieldType.of(Kind.BINARY, FieldType::bytes)
        : FieldType.bits(
            length,
            raw -> {
              byte[] lowFirst = FieldType.bytes(raw).clone();
              ArrayUtils.reverse(lowFirst);
              return new BigDecimal(new BigInteger(1, lowFirst));
            });
  }

  /** As MySQL stores it: the SRID, and then the well-known binary. */
  private static byte[] geometry(Struct parts) throws BadRecord {
    byte[] shape = FieldType.bytes(parts.get("wkb"));
    return ByteBuffer.allocate(Integer.BYTES + shape.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putInt((int) parts.number("srid"))
        .put(shape)
        .array();
  }
}
