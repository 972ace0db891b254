package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.Items;
import io.lakehop.lake.format.Json;
import io.lakehop.lake.format.Struct;
import io.lakehop.lake.format.Utf8;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamColumn.Form;
import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.YearMonth;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.apache.iceberg.StructLike;
import org.jspecify.annotations.Nullable;

/**
 * Converts the values of one format's records to Iceberg's internal values, exactly or not at all.
 * Not thread-safe.
 */
final class ValueConverter {
  private static final Pattern DECIMAL_TEXT = Pattern.compile("-?\\d+(\\.\\d+)?");
  private static final Pattern MYSQL_DATE = Pattern.compile("(\\d{4})-(\\d\\d)-(\\d\\d)( .*)?");
  private static final int LONGEST_USUAL_TEXT = 40;
  private static final StreamColumn.Clock UTC = new StreamColumn.Clock(null, ZoneOffset.UTC);

  private final StreamFormat format;
  private final Json json = new Json();

  ValueConverter(StreamFormat format) {
    this.format = format;
  }

  /** {@code isTyped} says whether the record has a schema that gave the value its type. */
  @Nullable Object convert(StreamColumn column, @Nullable Object value, boolean isTyped)
      throws BadRecord {
    if (value == null) {
      return null;
    }
    try {
      return switch (column.type().kind()) {
        case STRING -> text(column, value, isTyped);
        case BOOLEAN -> value instanceof Boolean ? value : parsed(column, value);
        case INT ->
            value instanceof Long number ? (Object) Math.toIntExact(number) : number(column, value);
        case LONG -> value instanceof Long ? value : number(column, value);
        case FLOAT -> value instanceof Float ? value : number(column, value);
        case DOUBLE ->
            value instanceof Float || value instanceof Double
                ? (Object) ((Number) value).doubleValue()
                : number(column, value);
        case DECIMAL -> decimal(column, value, isTyped);
        case BINARY ->
            value instanceof byte[] bytes ? ByteBuffer.wrap(bytes) : parsed(column, value);
        case DATE, TIMESTAMP, TIMESTAMPTZ -> time(column, value, isTyped);
        case ARRAY, MAP, ROW ->
            nested(column, value instanceof String text ? fromJson(column, text) : value, isTyped);
      };
    } catch (ArithmeticException e) {
      throw new BadRecord(
          "column %s holds a value that does not fit %s"
              .formatted(column.name(), column.typeName()));
    }
  }

  private String text(StreamColumn column, Object value, boolean isTyped) throws BadRecord {
    // Only these formats nest a JSON value. The others have its text in a string.
    if (column.form() == Form.JSON
        && (!(value instanceof String)
            || (!isTyped
                && (format == StreamFormat.JSON || format == StreamFormat.MAXWELL_JSON)))) {
      return Json.of(value);
    }
    String text = value instanceof String string ? string : Json.text(value);
    if (column.form() == Form.SET && value instanceof Items labels) {
      text = labels.values().stream().map(String::valueOf).collect(Collectors.joining(","));
    } else if (column.form() == Form.TIME_MICROS) {
      text = (String) ValueParser.parse(column, text);
    }
    if (Utf8.hasLoneSurrogate(text)) {
      throw new BadRecord(
          "column " + column.name() + " holds half of a surrogate pair, which is no character");
    }
    return text;
  }

  /**
   * Debezium sends a MySQL BOOLEAN as a number or as a flag, depending on when it met the table.
   */
  private Object number(StreamColumn column, Object value) throws BadRecord {
    return parsed(
        column, value instanceof Boolean flag && format.isCdc() ? (flag ? "1" : "0") : value);
  }

  private static Object parsed(StreamColumn column, Object value) throws BadRecord {
    String text = Json.text(value);
    Object usual = null;
    if (text.length() <= LONGEST_USUAL_TEXT
        && column.form() != Form.DECIMAL_BASE64
        && (column.clock() == null || column.clock().pattern() == null)) {
      byte[] bytes = text.getBytes(ISO_8859_1);
      usual = FastValueParser.read(column, bytes, 0, bytes.length);
    }
    return usual == null ? ValueParser.parse(column, text) : usual;
  }

  private Object decimal(StreamColumn column, Object value, boolean isTyped) throws BadRecord {
    ValueType type = column.type();
    if (value instanceof BigDecimal exact
        && exact.scale() == type.scale()
        && exact.precision() <= type.precision()) {
      return exact;
    }
    if (!(value instanceof String text)) {
      return number(
          column.form() == Form.DECIMAL_BASE64 ? spelled(column, Form.USUAL) : column, value);
    }
    if (isTyped
        || !format.isDebezium()
        || column.form() != Form.USUAL
        || text.length() % 4 != 0
        || text.indexOf('.') >= 0
        || text.startsWith("-")) {
      return parsed(column, text);
    }
    if (DECIMAL_TEXT.matcher(text).matches()) {
      throw new BadRecord(
          "column %s holds digits that are also base64, so its type should be decimal-base64(%d,%d) with Debezium's default settings, and else decimal-text(%2$d,%3$d)"
              .formatted(column.name(), type.precision(), type.scale()));
    }
    return parsed(spelled(column, Form.DECIMAL_BASE64), text);
  }

  private static StreamColumn spelled(StreamColumn column, Form form) {
    return new StreamColumn(
        column.name(), column.type(), form, List.of(), column.origin(), column.clock());
  }

  private @Nullable Object time(StreamColumn column, Object value, boolean isTyped)
      throws BadRecord {
    Kind kind = column.type().kind();
    if (value instanceof LocalDate || value instanceof LocalDateTime || value instanceof Instant) {
      return typedTime(column, value);
    }
    if (value instanceof Long number
        && format.isDebezium()
        && !isTyped
        && column.form() == Form.USUAL
        && kind != Kind.TIMESTAMPTZ) {
      return kind == Kind.DATE
          ? parsed(spelled(column, Form.EPOCH_DAYS), number)
          : clockMillis(column, number);
    }
    if (!(value instanceof String text) || !format.isCdc()) {
      return parsed(column, value);
    }
    try {
      // Debezium's ISO strings all end in Z, and Maxwell's TIMESTAMPs are in UTC.
      return parsed(
          format == StreamFormat.MAXWELL_JSON && kind == Kind.TIMESTAMPTZ && column.clock() == null
              ? new StreamColumn(
                  column.name(), column.type(), column.form(), List.of(), column.origin(), UTC)
              : column,
          format.isDebezium() && kind != Kind.TIMESTAMPTZ && text.endsWith("Z")
              ? text.substring(0, text.length() - 1)
              : text);
    } catch (BadRecord unfit) {
      if (isInvalidInMySql(text)) {
        return null;
      }
      throw unfit;
    }
  }

  /** MySQL can hold 0000-00-00 and 2023-02-30, which are NULL in the lake. */
  private static boolean isInvalidInMySql(String text) {
    Matcher date = MYSQL_DATE.matcher(text);
    int month = date.matches() ? Integer.parseInt(date.group(2)) : -1;
    int day = month < 0 ? -1 : Integer.parseInt(date.group(3));
    return month >= 0
        && month <= 12
        && day <= 31
        && (month == 0 || !YearMonth.of(Integer.parseInt(date.group(1)), month).isValidDay(day));
  }

  private static Object clockMillis(StreamColumn column, long millis) throws BadRecord {
    try {
      return ValueParser.checked(Math.multiplyExact(millis, 1000));
    } catch (ArithmeticException e) {
      throw new BadRecord(
          "column "
              + column.name()
              + " holds too large a number for milliseconds, so its type should be timestamp(6)");
    }
  }

  private static Object typedTime(StreamColumn column, Object value) throws BadRecord {
    if (column.type().kind() == Kind.DATE) {
      return value instanceof LocalDate date
          ? (Object) Math.toIntExact(date.toEpochDay())
          : ValueParser.parse(column, value.toString());
    }
    ZoneId zone =
        requireNonNullElse(requireNonNullElse(column.clock(), UTC).zone(), ZoneOffset.UTC);
    Instant instant =
        value instanceof Instant own
            ? own
            : (value instanceof LocalDate date ? date.atStartOfDay() : (LocalDateTime) value)
                .atZone(zone)
                .toInstant();
    return ValueParser.checked(ValueParser.micros(instant));
  }

  /** A field of CSV, or a string, may hold a nested value as JSON. */
  private @Nullable Object fromJson(StreamColumn column, String text) throws BadRecord {
    try {
      return json.read(text.getBytes(UTF_8));
    } catch (BadRecord e) {
      throw holdsNo(column);
    }
  }

  private @Nullable Object nested(StreamColumn column, @Nullable Object value, boolean isTyped)
      throws BadRecord {
    if (value == null) {
      return null;
    }
    List<StreamColumn> parts = column.parts();
    if (column.type().kind() == Kind.ARRAY && value instanceof Items items) {
      List<@Nullable Object> all = new ArrayList<>(items.values().size());
      for (Object item : items.values()) {
        all.add(part(column, parts.get(0), item, isTyped));
      }
      return all;
    }
    if (column.type().kind() == Kind.ARRAY || !(value instanceof Struct fields)) {
      throw holdsNo(column);
    }
    if (column.type().kind() == Kind.MAP) {
      Map<Object, @Nullable Object> entries = new LinkedHashMap<>();
      for (int field = 0; field < fields.size(); field++) {
        Object key = part(column, parts.get(0), fields.name(field), true);
        if (key == null || entries.containsKey(key)) {
          throw new BadRecord("column " + column.name() + " holds a map with a key twice");
        }
        entries.put(key, part(column, parts.get(1), fields.value(field), isTyped));
      }
      return entries;
    }
    int[] found = fields.find(parts.stream().map(StreamColumn::name).toList());
    @Nullable Object[] row = new Object[found.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = found[i] < 0 ? null : part(column, parts.get(i), fields.value(found[i]), isTyped);
    }
    return new NestedRow(row);
  }

  private @Nullable Object part(
      StreamColumn whole, StreamColumn part, @Nullable Object value, boolean isTyped)
      throws BadRecord {
    try {
      return convert(part, value, isTyped);
    } catch (BadRecord e) {
      throw new BadRecord(
          e.reason()
              .replaceFirst("^column ", Matcher.quoteReplacement("column " + whole.name() + ".")));
    }
  }

  private static BadRecord holdsNo(StreamColumn column) {
    return new BadRecord("column " + column.name() + " holds no " + column.typeName());
  }

  /** The value of a {@code row} column. */
  private static final class NestedRow implements StructLike {
    private final @Nullable Object[] values;

    NestedRow(@Nullable Object[] values) {
      this.values = values;
    }

    @Override
    public int size() {
      return values.length;
    }

    @Override
    public <T> @Nullable T get(int position, Class<T> type) {
      return type.cast(values[position]);
    }

    @Override
    public <T> void set(int position, T value) {
      values[position] = value;
    }
  }
}
