package io.lakehop.lake.decode;

import io.lakehop.lake.format.Numeral;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** The types that a stream's columns take, so that they hold all of their records' values. */
final class ColumnTypes {
  private static final int MOST_DIGITS = 38;
  private static final ValueType STRING = ValueType.of(Kind.STRING);
  private static final ValueType DOUBLE = ValueType.of(Kind.DOUBLE);

  /**
   * A column of values with no type takes the first of these that holds them all, and never goes
   * back.
   */
  static final List<ValueType> INFERRED =
      List.of(
          ValueType.of(Kind.BOOLEAN),
          ValueType.of(Kind.LONG),
          ValueType.decimal(MOST_DIGITS, 0),
          DOUBLE,
          ValueType.decimal(MOST_DIGITS, 18),
          STRING);

  private ColumnTypes() {}

  /**
   * Whether one of {@link #INFERRED} holds a value with no type exactly. Any other type is left to
   * its conversion.
   */
  static boolean holds(ValueType type, Object value) {
    boolean isNumber = value instanceof Long || value instanceof Numeral;
    return switch (type.kind()) {
      case BOOLEAN -> value instanceof Boolean;
      case LONG -> value instanceof Long;
      case DOUBLE ->
          isNumber
              && isExactAsDouble(
                  value instanceof Numeral number ? number.text() : value.toString());
      case DECIMAL ->
          !INFERRED.contains(type)
              || value instanceof Long
              || (value instanceof Numeral number
                  && fits(number.text(), type.precision(), type.scale()));
      default -> true;
    };
  }

  /** A number with a point, even 2.0, is taken for one of a column with fractions. */
  private static boolean fits(String text, int precision, int scale) {
    try {
      BigDecimal number = new BigDecimal(text).stripTrailingZeros();
      return (scale > 0 || text.indexOf('.') < 0)
          && number.scale() <= scale
          && (long) number.precision() - number.scale() <= precision - scale;
    } catch (NumberFormatException | ArithmeticException e) {
      return false;
    }
  }

  /** Whether the nearest double still has all of the number's digits. */
  private static boolean isExactAsDouble(String text) {
    if (text.length() <= 15 && text.indexOf('e') < 0 && text.indexOf('E') < 0) {
      return true;
    }
    try {
      BigDecimal number = new BigDecimal(text).stripTrailingZeros();
      double nearest = number.doubleValue();
      return Double.isFinite(nearest)
          && (new BigDecimal(nearest).round(new MathContext(number.precision())).compareTo(number)
                  == 0
              || BigDecimal.valueOf(nearest).compareTo(number) == 0);
    } catch (NumberFormatException | ArithmeticException e) {
      return false;
    }
  }

  /**
   * The type for a column whose records now give it another. A column of the config only ever
   * widens in place.
   */
  static ValueType after(ValueType column, boolean isDeclared, ValueType given) {
    if (column.widensTo(given)) {
      return given;
    }
    if (isDeclared || given.widensTo(column)) {
      return column;
    }
    Set<Kind> both = EnumSet.of(column.kind(), given.kind());
    if (EnumSet.of(Kind.BOOLEAN, Kind.INT, Kind.LONG).containsAll(both)) {
      return column.kind() == Kind.BOOLEAN ? given : column;
    }
    if (EnumSet.of(Kind.INT, Kind.LONG, Kind.DECIMAL).containsAll(both)) {
      int scale = Math.max(column.scale(), given.scale());
      int digits = Math.max(wholeDigits(column), wholeDigits(given)) + scale;
      return digits > MOST_DIGITS ? STRING : ValueType.decimal(digits, scale);
    }
    if (EnumSet.of(Kind.INT, Kind.FLOAT, Kind.DOUBLE).containsAll(both)) {
      return DOUBLE;
    }
    return both.equals(EnumSet.of(Kind.DATE, Kind.TIMESTAMP))
        ? ValueType.of(Kind.TIMESTAMP)
        : STRING;
  }

  private static int wholeDigits(ValueType type) {
    return type.kind() == Kind.INT
        ? 10
        : type.kind() == Kind.LONG ? 19 : type.precision() - type.scale();
  }
}
