package io.lakehop.lake.sql;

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
