package io.lakehop.sql.check;

import java.math.BigDecimal;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;

/** Takes the numbers that SQL functions get and give to and from {@link BigDecimal}. */
final class Numbers {
  private Numbers() {}

  static BigDecimal asPrinted(Number finite) {
    return finite instanceof BigDecimal decimal ? decimal : new BigDecimal(finite.toString());
  }

  /** As a CAST would make it: rounded for a decimal, and cut off for an integer. */
  static boolean fits(BigDecimal value, LogicalType type) {
    if (type instanceof DecimalType decimal) {
      return DecimalData.fromBigDecimal(value, decimal.getPrecision(), decimal.getScale()) != null;
    }
    return switch (type.getTypeRoot()) {
      case TINYINT -> value.toBigInteger().bitLength() < Byte.SIZE;
      case SMALLINT -> value.toBigInteger().bitLength() < Short.SIZE;
      case INTEGER -> value.toBigInteger().bitLength() < Integer.SIZE;
      case BIGINT -> value.toBigInteger().bitLength() < Long.SIZE;
      default -> true;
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

  /** The same, for the digits before the point. */
  static boolean holdsWholePart(LogicalType exact, LogicalType other) {
    if (other instanceof DecimalType decimal) {
      int digits = decimal.getPrecision() - decimal.getScale();
      return fits(BigDecimal.TEN.pow(digits).subtract(BigDecimal.ONE), exact);
    }
    return switch (other.getTypeRoot()) {
      case TINYINT -> fits(BigDecimal.valueOf(Byte.MIN_VALUE), exact);
      case SMALLINT -> fits(BigDecimal.valueOf(Short.MIN_VALUE), exact);
      case INTEGER -> fits(BigDecimal.valueOf(Integer.MIN_VALUE), exact);
      case BIGINT -> fits(BigDecimal.valueOf(Long.MIN_VALUE), exact);
      default -> false;
    };
  }

  /** In the class that Flink wants for the type. An integer must fit it. */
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
