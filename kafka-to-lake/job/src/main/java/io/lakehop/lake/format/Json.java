package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Reads JSON into the values of a {@link Struct}, and writes those as JSON. An instance is not
 * thread-safe.
 */
public final class Json {
  static final int DEEPEST = 1000;
  private static final int MOST_LAYOUTS = 100;
  private static final int MISSES_PER_CHANGE = 16;
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNestingDepth(DEEPEST)
                  .build())
          .build();

  /** A schema registry's serializer puts a zero and the schema's id first. */
  private static final int REGISTRY_PREFIX = 5;

  private static final byte[] BYTE_ORDER_MARK = "\uFEFF".getBytes(UTF_8);

  // The fields of all objects that are open, as a stack.
  private String[] names = new String[64];
  private @Nullable Object[] values = new Object[64];
  private int top;

  /** By the field that an object is the value of. */
  private final Map<String, Layout> layouts = new HashMap<>();

  /**
   * The names that an object had. The next one probably has them too, and Jackson compares a name
   * faster than it looks one up.
   */
  private static final class Layout {
    String[] names = {};
    SerializedString[] encoded = {};
    int misses;

    /** Objects that keep differing must not be encoded each time. */
    void missed(String[] found) {
      if (misses++ % MISSES_PER_CHANGE == 0 && Stream.of(found).noneMatch(Utf8::hasLoneSurrogate)) {
        names = found;
        encoded = Stream.of(found).map(SerializedString::new).toArray(SerializedString[]::new);
      }
    }
  }

  /** Where the JSON of a record begins. */
  static int startOf(byte[] record) {
    return record.length > REGISTRY_PREFIX && record[0] == 0
        ? REGISTRY_PREFIX
        : startsWith(record, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length : 0;
  }

  static boolean startsWith(byte[] bytes, byte[] prefix) {
    return bytes.length >= prefix.length
        && Arrays.equals(bytes, 0, prefix.length, prefix, 0, prefix.length);
  }

  /** Every value of a record, of which there is at least one. */
  public List<@Nullable Object> readAll(byte[] record) throws BadRecord {
    return readAll(record, startOf(record), record.length);
  }

  /** The only value of a record. */
  public @Nullable Object read(byte[] record) throws BadRecord {
    return only(readAll(record));
  }

  static @Nullable Object only(List<@Nullable Object> all) throws BadRecord {
    if (all.size() > 1) {
      throw new BadRecord("more follows its JSON value");
    }
    return all.get(0);
  }

  List<@Nullable Object> readAll(byte[] bytes, int from, int to) throws BadRecord {
    if (!Utf8.isValid(bytes, from, to)) {
      throw new BadRecord("it is not UTF-8 text");
    }
    List<@Nullable Object> all = new ArrayList<>(1);
    top = 0;
    try (JsonParser parser = FACTORY.createParser(bytes, from, to - from)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        all.add(value(parser, token, "", bytes, from));
      }
    } catch (StreamConstraintsException e) {
      throw new BadRecord(
          "its JSON is nested more than "
              + DEEPEST
              + " deep, or has a number or a name of absurd length");
    } catch (IOException e) {
      throw new BadRecord(
          from == REGISTRY_PREFIX && bytes[0] == 0
              ? "it is not JSON, and begins as a schema registry's Avro does (avro or debezium-avro)"
              : "it is not valid JSON");
    }
    if (all.isEmpty()) {
      throw new BadRecord("it is empty");
    }
    return all;
  }

  /** The parser counts its offsets from {@code start}. */
  private @Nullable Object value(
      JsonParser parser, JsonToken token, String field, byte[] bytes, int start)
      throws IOException {
    return switch (token) {
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT ->
          parser.getNumberType() == JsonParser.NumberType.BIG_INTEGER
              ? new Numeral(parser.getText())
              : (Object) parser.getLongValue();
      case VALUE_NUMBER_FLOAT -> new Numeral(parser.getText());
      case VALUE_TRUE, VALUE_FALSE -> token == JsonToken.VALUE_TRUE;
      case START_OBJECT -> object(parser, field, bytes, start);
      case START_ARRAY -> array(parser, field, bytes, start);
      default -> null;
    };
  }

  private Items array(JsonParser parser, String field, byte[] bytes, int start) throws IOException {
    int from = offsetOf(parser, start) - 1;
    List<@Nullable Object> items = new ArrayList<>();
    for (JsonToken token = parser.nextToken();
        token != JsonToken.END_ARRAY;
        token = parser.nextToken()) {
      items.add(value(parser, token, field, bytes, start));
    }
    return new Items(items, new JsonSlice(bytes, from, offsetOf(parser, start)));
  }

  private static int offsetOf(JsonParser parser, int start) {
    return start + (int) parser.currentLocation().getByteOffset();
  }

  private Struct object(JsonParser parser, String field, byte[] bytes, int start)
      throws IOException {
    int from = offsetOf(parser, start) - 1;
    int first = top;
    if (layouts.size() > MOST_LAYOUTS) {
      layouts.clear();
    }
    Layout layout = layouts.computeIfAbsent(field, none -> new Layout());
    String[] expected = layout.names;
    SerializedString[] encoded = layout.encoded;
    boolean fits = true;
    for (int at = 0; ; at++) {
      String name;
      if (fits && at < encoded.length) {
        fits = parser.nextFieldName(encoded[at]);
        name =
            fits
                ? expected[at]
                : parser.hasToken(JsonToken.FIELD_NAME) ? parser.currentName() : null;
      } else {
        name = parser.nextFieldName();
      }
      if (name == null) {
        break;
      }
      Object value = value(parser, parser.nextToken(), name, bytes, start);
      if (top == names.length) {
        names = Arrays.copyOf(names, 2 * top);
        values = Arrays.copyOf(values, 2 * top);
      }
      names[top] = name;
      values[top++] = value;
    }
    String[] own = expected;
    if (!fits || top - first != expected.length) {
      own = Arrays.copyOfRange(names, first, top);
      layout.missed(own);
    }
    Struct result =
        new Struct(
            own,
            Arrays.copyOfRange(values, first, top),
            Map.of(),
            new JsonSlice(bytes, from, offsetOf(parser, start)));
    Arrays.fill(values, first, top, null);
    top = first;
    return result;
  }

  /** A value as text. An object or an array is JSON, as it was written if it was. */
  public static String text(Object value) throws BadRecord {
    return value instanceof Struct || value instanceof Items ? of(value) : scalar(value);
  }

  /** Throws an IllegalArgumentException for an object or an array. */
  static String scalar(Object value) {
    if (value instanceof Struct || value instanceof Items) {
      throw new IllegalArgumentException();
    }
    if (value instanceof LocalDateTime time) {
      return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(time).replace('T', ' ');
    }
    return value instanceof Numeral number
        ? number.text()
        : value instanceof BigDecimal decimal
            ? decimal.toPlainString()
            : value instanceof byte[] bytes
                ? Base64.getEncoder().encodeToString(bytes)
                : value.toString();
  }

  /** Any value as JSON. */
  public static String of(Object value) throws BadRecord {
    JsonSlice written =
        value instanceof Struct struct
            ? struct.written
            : value instanceof Items items ? items.written : null;
    if (written != null) {
      return written.text();
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator json = FACTORY.createGenerator(text)) {
      // Only an escape can hold half of a surrogate pair.
      json.setHighestNonEscapedChar(
          value instanceof String string && Utf8.hasLoneSurrogate(string) ? 127 : 0);
      write(value, json);
    } catch (IOException e) {
      throw new BadRecord("it is nested more than " + DEEPEST + " deep");
    }
    return text.toString();
  }

  private static void write(@Nullable Object value, JsonGenerator json)
      throws IOException, BadRecord {
    if (value instanceof Struct struct) {
      json.writeStartObject();
      for (int field = 0; field < struct.size(); field++) {
        if (struct.raw(field) != Struct.UNSENT) {
          json.writeFieldName(struct.name(field));
          write(struct.value(field), json);
        }
      }
      json.writeEndObject();
    } else if (value instanceof Items items) {
      json.writeStartArray();
      for (Object item : items.values()) {
        write(item, json);
      }
      json.writeEndArray();
    } else if (value == null
        || value instanceof Boolean
        || value instanceof Numeral
        || (value instanceof Number number && Double.isFinite(number.doubleValue()))) {
      json.writeRawValue(value == null ? "null" : scalar(value));
    } else {
      json.writeString(scalar(value));
    }
  }
}
