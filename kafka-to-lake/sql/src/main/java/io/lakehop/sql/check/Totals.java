package io.lakehop.sql.check;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.types.DataType;
import org.apache.flink.types.Row;

/**
 * The accumulator of {@link ExactSum}: an exact count, sum and sum of squares. It is a view of a
 * row in Flink's state, so {@link #TYPE} is a stored format.
 */
record Totals(Row row) {
  static final DataType TYPE =
      DataTypes.ROW(
          DataTypes.BYTES(),
          DataTypes.INT(),
          DataTypes.BYTES(),
          DataTypes.INT(),
          DataTypes.BIGINT(),
          DataTypes.BIGINT(),
          DataTypes.BIGINT());

  /** Each sum takes two fields: its unscaled value, and then its scale. */
  private static final int SUM = 0;

  private static final int SQUARES = 2;
  private static final int COUNT = 4;

  /** How many values were positive infinity, and how many negative. NaN counts as both. */
  private static final int ABOVE = 5;

  private static final int BELOW = 6;

  static Row none() {
    return Row.of(BigInteger.ZERO.toByteArray(), 0, BigInteger.ZERO.toByteArray(), 0, 0L, 0L, 0L);
  }

  /** Adds a number, or retracts it if {@code sign} is -1. */
  void add(Number number, int sign, boolean withSquare) {
    addTo(COUNT, sign);
    boolean isFloating = number instanceof Double || number instanceof Float;
    if (isFloating && !Double.isFinite(number.doubleValue())) {
      addTo(ABOVE, number.doubleValue() < 0 ? 0 : sign);
      addTo(BELOW, number.doubleValue() > 0 ? 0 : sign);
      return;
    }
    BigDecimal exact =
        number instanceof BigDecimal decimal
            ? decimal
            : isFloating
                ? new BigDecimal(number.doubleValue())
                : BigDecimal.valueOf(number.longValue());
    BigDecimal signed = sign > 0 ? exact : exact.negate();
    addTo(SUM, signed);
    if (withSquare) {
      addTo(SQUARES, signed.multiply(exact));
    }
  }

  void add(Totals other) {
    addTo(SUM, other.sum());
    addTo(SQUARES, other.squares());
    IntStream.of(COUNT, ABOVE, BELOW).forEach(field -> addTo(field, other.whole(field)));
  }

  long count() {
    return whole(COUNT);
  }

  /** The sum of the finite numbers only, which {@link #squares} is limited to as well. */
  BigDecimal sum() {
    return decimal(SUM);
  }

  BigDecimal squares() {
    return decimal(SQUARES);
  }

  /** The sum of the infinities and NaNs, or 0 if there are none. */
  double nonFiniteSum() {
    return (whole(ABOVE) > 0 ? Double.POSITIVE_INFINITY : 0)
        + (whole(BELOW) > 0 ? Double.NEGATIVE_INFINITY : 0);
  }

  private long whole(int field) {
    return row.getFieldAs(field);
  }

  private BigDecimal decimal(int field) {
    return new BigDecimal(
        new BigInteger(row.<byte[]>getFieldAs(field)), row.<Integer>getFieldAs(field + 1));
  }

  private void addTo(int field, long more) {
    row.setField(field, whole(field) + more);
  }

  private void addTo(int field, BigDecimal more) {
    BigDecimal sum = decimal(field).add(more);
    row.setField(field, sum.unscaledValue().toByteArray());
    row.setField(field + 1, sum.scale());
  }
}
