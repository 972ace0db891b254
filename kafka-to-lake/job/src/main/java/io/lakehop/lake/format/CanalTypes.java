package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.schema.ValueType.Kind;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * MySQL's types as Canal names them, and its spellings of their values. Each gets the type that hop
 * 1 would give it.
 */
final class CanalTypes {
  private static final Pattern TYPE = Pattern.compile("(?s)\\s*(\\w*)\\s*(?:\\((.*)\\))?(.*)");
  private static final Pattern SIZE = Pattern.compile("\\s*(\\d{1,3})\\s*(?:,\\s*(\\d{1,3})\\s*)?");
  private static final Pattern LABEL = Pattern.compile("'((?:[^']++|'')*+)'");
  private static final Pattern NUMBER = Pattern.compile("-?\\d{1,20}");

  private CanalTypes() {}

  static FieldType of(String mysqlType) {
    Matcher type = TYPE.matcher(mysqlType);
    if (!type.matches()) {
      return FieldType.of(Kind.STRING);
    }
    String arguments = requireNonNullElse(type.group(2), "");
    Matcher size = SIZE.matcher(arguments);
    int length = size.matches() ? Integer.parseInt(size.group(1)) : 0;
    int scale = length > 0 && size.group(2) != null ? Integer.parseInt(size.group(2)) : 0;
    boolean isUnsigned = type.group(3).toLowerCase(Locale.ROOT).contains("unsigned");
    String name = type.group(1).toLowerCase(Locale.ROOT);
    return switch (name) {
      case "tinyint", "smallint", "mediumint", "year", "bool", "boolean" -> FieldType.of(Kind.INT);
      case "int", "integer" -> FieldType.of(isUnsigned ? Kind.LONG : Kind.INT);
      case "bigint" -> isUnsigned ? FieldType.decimal(20, 0, raw -> raw) : FieldType.of(Kind.LONG);
      // TiCDC leaves the size out, so only text is sure to hold every value.
      case "decimal", "numeric" -> FieldType.decimal(length, scale, raw -> raw);
      case "float" -> FieldType.ofFloat();
      case "double", "real" -> FieldType.of(Kind.DOUBLE);
      case "bit" -> FieldType.bits(length == 0 ? Long.SIZE : length, raw -> raw);
      case "date" -> FieldType.of(Kind.DATE);
      // A TIMESTAMP is in the zone of Canal's JVM, which the record does not name.
      case "datetime", "timestamp" -> FieldType.of(Kind.TIMESTAMP);
      case "enum", "set" ->
          labelled(
              LABEL
                  .matcher(arguments)
                  .results()
                  .map(label -> label.group(1).replace("''", "'"))
                  .toList(),
              name.equals("set"));
      default ->
          name.matches(".*(binary|blob|geom.*|point|linestring|polygon)")
              ? FieldType.of(Kind.BINARY, CanalTypes::bytes)
              : FieldType.of(Kind.STRING);
    };
  }

  /** Each character stands for a byte. */
  private static byte[] bytes(Object raw) {
    String text = FieldType.as(String.class, raw);
    if (text.chars().anyMatch(c -> c > 0xFF)) {
      throw new IllegalArgumentException();
    }
    return text.getBytes(ISO_8859_1);
  }

  /** Canal sends an ENUM's index, from 1, and a SET's bits. */
  private static FieldType labelled(List<String> labels, boolean isSet) {
    return FieldType.of(
        Kind.STRING,
        raw -> {
          String text = Json.scalar(raw);
          if (labels.isEmpty() || !NUMBER.matcher(text).matches()) {
            return text;
          }
          long number = new BigInteger(text).longValue();
          if (isSet
              ? labels.size() < Long.SIZE && number >>> labels.size() != 0
              : number < 0 || number > labels.size()) {
            throw new IllegalArgumentException();
          }
          return IntStream.range(0, labels.size())
              .filter(i -> isSet ? (number >>> i & 1) == 1 : number == i + 1)
              .mapToObj(labels::get)
              .collect(Collectors.joining(","));
        });
  }
}
