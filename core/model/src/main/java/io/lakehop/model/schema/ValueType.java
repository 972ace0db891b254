package io.lakehop.model.schema;

import java.io.Serializable;
import java.util.Locale;

/** A column's type in Kafka and in the lake. Precision and scale are 0 except for decimals. */
public record ValueType(Kind kind, int precision, int scale) implements Serializable {
  /** The types that every target can hold. Times are in microseconds. */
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
    BINARY
  }

  public static ValueType of(Kind kind) {
    return new ValueType(kind, 0, 0);
  }

  public static ValueType decimal(int precision, int scale) {
    return new ValueType(Kind.DECIMAL, precision, scale);
  }

  /** Whether a lake column can be widened to the other type without rewriting its files. */
  public boolean widensTo(ValueType other) {
    return switch (kind) {
      case INT -> other.kind == Kind.INT || other.kind == Kind.LONG;
      case FLOAT -> other.kind == Kind.FLOAT || other.kind == Kind.DOUBLE;
      default -> kind == other.kind && scale == other.scale && precision <= other.precision;
    };
  }

  @Override
  public String toString() {
    String name = kind.name().toLowerCase(Locale.ROOT);
    return kind == Kind.DECIMAL ? name + "(" + precision + "," + scale + ")" : name;
  }
}
