package io.lakehop.sql.check;

import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

/** The ranges of Flink's numeric types, and conversions to and from {@link BigDecimal}. */
final class Numbers {
  private Numbers() {}

  static BigDecimal asPrinted(Number finite) {
    return finite instanceof BigDecimal decimal ? decimal : new BigDecimal(finite.toString());
  }

  /** Whether a value fits once a CAST has rounded it to a decimal or truncated it to an integer. */
  static boolean fits(BigDecimal value, LogicalType type) {
    if (type instanceof DecimalType decimal) {
      return DecimalData.fromBigDecimal(value, decimal.getPrecision(), decimal.getScale()) != null;
    }
    return bits(type) == 0 || fits(value, bits(type));
  }

  /** Whether a signed integer of so many bits holds the value's whole part. */
  static boolean fits(BigDecimal value, int bits) {
    return value.toBigInteger().bitLength() < bits;
  }

  static boolean fits(long value, int bits) {
    int spare = Long.SIZE - bits;
    return (value << spare) >> spare == value;
  }

  /** The width of an integer type, or 0 for any other type. */
  private static int bits(LogicalType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT -> Byte.SIZE;
      case SMALLINT -> Short.SIZE;
      case INTEGER -> Integer.SIZE;
      case BIGINT -> Long.SIZE;
      default -> 0;
    };
  }

  /** The digits after the point of an exact type. */
  static int scale(LogicalType type) {
    return type instanceof DecimalType decimal ? decimal.getScale() : 0;
  }

  /** Whether an exact type can hold every value of another type just as it is. */
  static boolean holds(LogicalType exact, LogicalType other) {
    return holdsWholePart(exact, other) && scale(other) <= scale(exact);
  }

  /** Like {@link #holds}, for only the digits before the point. */
  static boolean holdsWholePart(LogicalType exact, LogicalType other) {
    if (other instanceof DecimalType decimal) {
      int digits = decimal.getPrecision() - decimal.getScale();
      return fits(BigDecimal.TEN.pow(digits).subtract(BigDecimal.ONE), exact);
    }
    return bits(other) > 0 && fits(BigDecimal.valueOf(2).pow(bits(other) - 1).negate(), exact);
  }

  /** Converts to the Java class that Flink uses for the type. An integer must be in range. */
  static Object boxed(BigDecimal value, LogicalType type) {
    return switch (type.getTypeRoot()) {
      case TINYINT -> (Object) value.byteValue();
      case SMALLINT -> (Object) value.shortValue();
      case INTEGER -> (Object) value.intValue();
      case BIGINT -> (Object) value.longValue();
      case FLOAT -> (Object) value.floatValue();
      case DOUBLE -> (Object) value.doubleValue();
      default -> value;
    };
  }
}
