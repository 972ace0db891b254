package io.lakehop.lake.format;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import java.util.Base64;
import org.jspecify.annotations.Nullable;

/**
 * The lake type that a record gives a field, and how to read its producer's spelling of a value.
 */
record FieldType(ValueType type, Reader reader) {
  private static final int MOST_DIGITS = 38;

  /** Throws an IllegalArgumentException for a value that the type does not have. */
  interface Reader {
    @Nullable Object read(Object raw) throws BadRecord;
  }

  static FieldType of(Kind kind) {
    return of(kind, raw -> raw);
  }

  static FieldType of(Kind kind, Reader reader) {
    return new FieldType(ValueType.of(kind), reader);
  }

  /** A decimal that no lake type holds is text. */
  static FieldType decimal(int precision, int scale, Reader reader) {
    int digits = Math.max(precision - Math.min(scale, 0), scale);
    return new FieldType(
        digits > MOST_DIGITS || digits < 1
            ? ValueType.of(Kind.STRING)
            : ValueType.decimal(digits, Math.max(scale, 0)),
        reader);
  }

  /** A BIT column has the narrowest type that holds it, as in hop 1. */
  static FieldType bits(int count, Reader reader) {
    return count >= Long.SIZE
        ? decimal(20, 0, reader)
        : of(count == 1 ? Kind.BOOLEAN : count < Integer.SIZE ? Kind.INT : Kind.LONG, reader);
  }

  /**
   * Parses as a float first, so that a value reads the same after its column has become a double.
   */
  static FieldType ofFloat() {
    return of(
        Kind.FLOAT, raw -> raw instanceof Float ? raw : (Object) Float.valueOf(Json.scalar(raw)));
  }

  static long whole(Object raw) {
    return raw instanceof Long number ? number : Long.parseLong(Json.scalar(raw));
  }

  static byte[] bytes(@Nullable Object raw) {
    if (raw instanceof String base64) {
      return Base64.getDecoder().decode(base64);
    }
    return as(byte[].class, raw);
  }

  static <T> T as(Class<T> type, @Nullable Object raw) {
    if (!type.isInstance(raw)) {
      throw new IllegalArgumentException();
    }
    return type.cast(requireNonNull(raw));
  }
}
