package io.lakehop.model.config;

import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import io.lakehop.model.text.Spelling;
import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A column of a stream: its type in the lake, and how records spell it. */
public record StreamColumn(String name, ValueType type, Form form) implements Serializable {
  private static final Pattern DECIMAL =
      Pattern.compile("(?:decimal|numeric)\\((\\d{1,2})(?:,(\\d{1,2}))?\\)");
  private static final List<String> TYPES =
      List.of(
          "boolean",
          "int",
          "bigint",
          "float",
          "double",
          "decimal(10,2)",
          "string",
          "json",
          "binary",
          "date",
          "timestamp",
          "timestamptz",
          "timestamp-seconds",
          "timestamp-millis",
          "timestamp-micros");

  /** How a record encodes a value, where the lake type alone does not say. */
  public enum Form {
    USUAL,
    JSON,
    EPOCH_SECONDS,
    EPOCH_MILLIS,
    EPOCH_MICROS
  }

  /**
   * Reads a type's name.
   *
   * @throws IllegalArgumentException with a message for users
   */
  public static StreamColumn parse(String name, String typed) {
    String type = typed.toLowerCase(Locale.ROOT).replace('_', '-').replace(" ", "");
    return switch (type) {
      case "boolean", "bool" -> of(name, Kind.BOOLEAN, Form.USUAL);
      case "int", "integer" -> of(name, Kind.INT, Form.USUAL);
      case "bigint", "long" -> of(name, Kind.LONG, Form.USUAL);
      case "float" -> of(name, Kind.FLOAT, Form.USUAL);
      case "double" -> of(name, Kind.DOUBLE, Form.USUAL);
      case "string", "varchar", "text" -> of(name, Kind.STRING, Form.USUAL);
      case "json" -> of(name, Kind.STRING, Form.JSON);
      case "binary", "bytes" -> of(name, Kind.BINARY, Form.USUAL);
      case "date" -> of(name, Kind.DATE, Form.USUAL);
      case "timestamp", "datetime" -> of(name, Kind.TIMESTAMP, Form.USUAL);
      case "timestamptz", "timestamp-tz", "timestamp-ltz" -> of(name, Kind.TIMESTAMPTZ, Form.USUAL);
      case "timestamp-seconds" -> of(name, Kind.TIMESTAMPTZ, Form.EPOCH_SECONDS);
      case "timestamp-millis" -> of(name, Kind.TIMESTAMPTZ, Form.EPOCH_MILLIS);
      case "timestamp-micros" -> of(name, Kind.TIMESTAMPTZ, Form.EPOCH_MICROS);
      default -> new StreamColumn(name, decimal(typed, type), Form.USUAL);
    };
  }

  private static StreamColumn of(String name, Kind kind, Form form) {
    return new StreamColumn(name, ValueType.of(kind), form);
  }

  private static ValueType decimal(String typed, String type) {
    Matcher decimal = DECIMAL.matcher(type);
    if (!decimal.matches()) {
      throw new IllegalArgumentException(
          "'" + typed + "' is not a type. " + Spelling.advice(type, TYPES));
    }
    int precision = Integer.parseInt(decimal.group(1));
    int scale = Integer.parseInt(Objects.requireNonNullElse(decimal.group(2), "0"));
    if (precision < 1 || precision > 38 || scale > precision) {
      throw new IllegalArgumentException(
          "a decimal has 1 to 38 digits, and no more than that after the point.");
    }
    return ValueType.decimal(precision, scale);
  }

  /** The type's name in the config. */
  public String typeName() {
    return switch (form) {
      case JSON -> "json";
      case EPOCH_SECONDS -> "timestamp-seconds";
      case EPOCH_MILLIS -> "timestamp-millis";
      case EPOCH_MICROS -> "timestamp-micros";
      case USUAL -> type.kind() == Kind.LONG ? "bigint" : type.toString();
    };
  }
}
