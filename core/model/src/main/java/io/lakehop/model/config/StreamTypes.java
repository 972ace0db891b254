package io.lakehop.model.config;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.StreamColumn.Form;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import io.lakehop.model.text.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The names of streams' column types. */
final class StreamTypes {
  private static final int DEEPEST = 10;
  private static final Pattern DECIMAL =
      Pattern.compile("(?:decimal|numeric)(-base64|-text)?\\((\\d{1,2})(?:,(\\d{1,2}))?\\)");
  private static final Pattern NESTED = Pattern.compile("(?is)(array|map|row|struct)\\s*<(.*)>");
  private static final Pattern FIELD = Pattern.compile("(?s)(?:`([^`]+)`|([^\\s:`]+))[\\s:]+(.+)");
  private static final List<Flat> FLAT =
      List.of(
          new Flat("boolean bool", Kind.BOOLEAN, Form.USUAL),
          new Flat("int integer", Kind.INT, Form.USUAL),
          new Flat("bigint long", Kind.LONG, Form.USUAL),
          new Flat("float", Kind.FLOAT, Form.USUAL),
          new Flat("double", Kind.DOUBLE, Form.USUAL),
          new Flat("string varchar text", Kind.STRING, Form.USUAL),
          new Flat("json", Kind.STRING, Form.JSON),
          new Flat("set", Kind.STRING, Form.SET),
          new Flat("time time-micros", Kind.STRING, Form.TIME_MICROS),
          new Flat("binary bytes", Kind.BINARY, Form.USUAL),
          new Flat("date", Kind.DATE, Form.USUAL),
          new Flat("date-days", Kind.DATE, Form.EPOCH_DAYS),
          new Flat("timestamp datetime", Kind.TIMESTAMP, Form.USUAL),
          new Flat(
              "timestamp(3) timestamp(0) timestamp(1) timestamp(2)",
              Kind.TIMESTAMP,
              Form.CLOCK_MILLIS),
          new Flat("timestamp(6) timestamp(4) timestamp(5)", Kind.TIMESTAMP, Form.CLOCK_MICROS),
          new Flat("timestamptz timestamp-tz timestamp-ltz", Kind.TIMESTAMPTZ, Form.USUAL),
          new Flat("timestamp-seconds", Kind.TIMESTAMPTZ, Form.EPOCH_SECONDS),
          new Flat("timestamp-millis", Kind.TIMESTAMPTZ, Form.EPOCH_MILLIS),
          new Flat("timestamp-micros", Kind.TIMESTAMPTZ, Form.EPOCH_MICROS));

  /** A type with no parameters. Its first name is the usual one. */
  private record Flat(List<String> names, Kind kind, Form form) {
    Flat(String names, Kind kind, Form form) {
      this(List.of(names.split(" ")), kind, form);
    }
  }

  private StreamTypes() {}

  static StreamColumn parse(String name, String typed, int depth) {
    Matcher nested = NESTED.matcher(typed.strip());
    if (nested.matches()) {
      return nested(
          name, nested.group(1).toLowerCase(Locale.ROOT), split(nested.group(2)), depth + 1);
    }
    String type =
        typed
            .toLowerCase(Locale.ROOT)
            .replace('_', '-')
            .replace(" ", "")
            .replace("datetime(", "timestamp(");
    return FLAT.stream()
        .filter(flat -> flat.names.contains(type))
        .findFirst()
        .map(flat -> new StreamColumn(name, ValueType.of(flat.kind), flat.form))
        .orElseGet(() -> decimal(name, typed, type));
  }

  private static StreamColumn decimal(String name, String typed, String type) {
    Matcher decimal = DECIMAL.matcher(type);
    if (!decimal.matches()) {
      List<String> known =
          Stream.concat(Stream.of("decimal(10,2)"), FLAT.stream().map(flat -> flat.names.get(0)))
              .toList();
      throw new IllegalArgumentException(
          "'" + typed + "' is not a type. " + Spelling.advice(type, known));
    }
    int precision = Integer.parseInt(decimal.group(2));
    int scale = Integer.parseInt(requireNonNullElse(decimal.group(3), "0"));
    if (precision < 1 || precision > 38 || scale > precision) {
      throw new IllegalArgumentException(
          "a decimal has 1 to 38 digits, and no more than that after the point.");
    }
    Form form =
        decimal.group(1) == null
            ? Form.USUAL
            : decimal.group(1).equals("-text") ? Form.DECIMAL_TEXT : Form.DECIMAL_BASE64;
    return new StreamColumn(name, ValueType.decimal(precision, scale), form);
  }

  private static StreamColumn nested(String name, String word, List<String> items, int depth) {
    if (depth > DEEPEST) {
      throw new IllegalArgumentException(
          "this type is nested over " + DEEPEST + " deep. Make its inner part json.");
    }
    Kind kind = word.equals("array") ? Kind.ARRAY : word.equals("map") ? Kind.MAP : Kind.ROW;
    List<String> names = kind == Kind.ARRAY ? List.of("element") : List.of("key", "value");
    List<StreamColumn> parts = new ArrayList<>();
    for (String item : items) {
      Matcher field = FIELD.matcher(item);
      if (kind == Kind.ROW ? !field.matches() : items.size() != names.size()) {
        throw new IllegalArgumentException(
            "write a nested type as array<string>, map<string, int> or row<city string, zip int>.");
      }
      parts.add(
          kind == Kind.ROW
              ? parse(requireNonNullElse(field.group(1), field.group(2)), field.group(3), depth)
              : parse(names.get(parts.size()), item, depth));
    }
    if (kind == Kind.MAP && parts.get(0).type().isNested()) {
      throw new IllegalArgumentException("a map's key can't be nested. Use another type for it.");
    }
    if (parts.stream().map(part -> part.name().toLowerCase(Locale.ROOT)).distinct().count()
        < parts.size()) {
      throw new IllegalArgumentException(
          "two fields of a row have one name, but for letter case. Remove one.");
    }
    ValueType type =
        new ValueType(
            kind,
            0,
            0,
            parts.stream().map(part -> new ValueType.Part(part.name(), part.type())).toList());
    return new StreamColumn(
        name, type, Form.USUAL, List.copyOf(parts), StreamColumn.Origin.ofField(name), null);
  }

  /** Splits at the commas that are outside brackets. */
  private static List<String> split(String text) {
    List<String> items = new ArrayList<>();
    int depth = 0;
    int from = 0;
    for (int at = 0; at <= text.length(); at++) {
      char next = at < text.length() ? text.charAt(at) : ',';
      depth += next == '<' || next == '(' ? 1 : next == '>' || next == ')' ? -1 : 0;
      if (next == ',' && (depth == 0 || at == text.length())) {
        items.add(text.substring(from, at).strip());
        from = at + 1;
      }
    }
    return items;
  }

  static String nameOf(StreamColumn column) {
    return FLAT.stream()
        .filter(flat -> flat.kind == column.type().kind() && flat.form == column.form())
        .map(flat -> flat.names.get(0))
        .findFirst()
        .orElse(column.type().toString());
  }
}
