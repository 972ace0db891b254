package io.lakehop.model.schema;

import static java.util.Objects.requireNonNullElse;

import java.io.Serializable;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Collectors;

/**
 * A column's type in Kafka and in the lake. Precision and scale are 0 except for decimals.
 *
 * @param parts an array's element, a map's key and value, or a row's fields
 */
public record ValueType(Kind kind, int precision, int scale, List<Part> parts)
    implements Serializable {
  private static final int MOST_DIGITS = 38;

  /** A type within a nested type. */
  public record Part(String name, ValueType type) implements Serializable {}

  public ValueType {
    parts = requireNonNullElse(parts, List.of());
  }

  /**
   * The types that every target can hold. Times are in microseconds. Only streams have nested ones.
   */
  public enum Kind {
    BOOLEAN,
    INT,
    LONG,
    FLOAT,
    DOUBLE,
    DECIMAL,
    DATE,
    TIMESTAMP,
    TIMESTAMPTZ,
    STRING,
    BINARY,
    ARRAY,
    MAP,
    ROW
  }

  public static ValueType of(Kind kind) {
    return new ValueType(kind, 0, 0, List.of());
  }

  public static ValueType decimal(int precision, int scale) {
    return new ValueType(Kind.DECIMAL, precision, scale, List.of());
  }

  public boolean isNested() {
    return !parts.isEmpty();
  }

  /** Whether a lake column can be widened to the other type without rewriting its files. */
  public boolean widensTo(ValueType other) {
    return switch (kind) {
      case INT -> other.kind == Kind.INT || other.kind == Kind.LONG;
      case FLOAT -> other.kind == Kind.FLOAT || other.kind == Kind.DOUBLE;
      default ->
          kind == other.kind
              && scale == other.scale
              && precision <= other.precision
              && parts.equals(other.parts);
    };
  }

  /** The narrowest type that holds every value of both types exactly, if there is one. */
  public Optional<ValueType> join(ValueType other) {
    if (widensTo(other) || other.widensTo(this)) {
      return Optional.of(widensTo(other) ? other : this);
    }
    if (wholeDigits() < 0 || other.wholeDigits() < 0) {
      return Optional.empty();
    }
    int fraction = Math.max(scale, other.scale);
    return Optional.of(decimal(Math.max(wholeDigits(), other.wholeDigits()) + fraction, fraction))
        .filter(both -> both.precision <= MOST_DIGITS);
  }

  public boolean holds(ValueType other) {
    return join(other).equals(Optional.of(this));
  }

  /** Negative for a type that is no exact number. */
  private int wholeDigits() {
    return switch (kind) {
      case INT -> 10;
      case LONG -> 19;
      case DECIMAL -> precision - scale;
      default -> -1;
    };
  }

  @Override
  public String toString() {
    String name = kind.name().toLowerCase(Locale.ROOT);
    if (isNested()) {
      return parts.stream()
          .map(part -> (kind == Kind.ROW ? part.name + " " : "") + part.type)
          .collect(Collectors.joining(", ", name + "<", ">"));
    }
    return kind == Kind.DECIMAL ? name + "(" + precision + "," + scale + ")" : name;
  }
}
