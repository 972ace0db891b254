package io.lakehop.lake.sql;

import io.lakehop.contract.error.TableProblem;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Optional;
import java.util.stream.IntStream;
import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.DoubleType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.utils.LogicalTypeMerging;
import org.apache.flink.table.types.utils.TypeConversions;
import org.apache.flink.types.Row;
import org.jspecify.annotations.Nullable;

/**
 * SUM and AVG that add up without rounding or overflow, and round once at the end.
 *
 * <p>Flink's own SUM of INTs wraps around at 2^31. And its sum of floats keeps the rounding errors
 * of every row that was ever added and retracted, so a table that once held 1e20 would be wrong for
 * good.
 */
public final class ExactSum extends AggregateFunction<Object, Row> implements SpecializedFunction {
  private static final long serialVersionUID = 1L;

  private static final int UNSCALED = 0;
  private static final int SCALE = 1;
  private static final int COUNT = 2;

  /** How many values were positive infinity, and how many negative. NaN counts as both. */
  private static final int ABOVE = 3;

  private static final int BELOW = 4;
  private static final DataType TOTAL =
      DataTypes.ROW(
          DataTypes.BYTES(),
          DataTypes.INT(),
          DataTypes.BIGINT(),
          DataTypes.BIGINT(),
          DataTypes.BIGINT());

  private final boolean isAverage;
  private final LogicalType result;

  ExactSum(boolean isAverage, LogicalType values) {
    this.isAverage = isAverage;
    this.result = resultFor(values);
  }

  /** Has them take the place of Flink's. */
  public static void register(TableEnvironment sql) {
    sql.createTemporarySystemFunction("SUM", new ExactSum(false, new BigIntType()));
    sql.createTemporarySystemFunction("AVG", new ExactSum(true, new BigIntType()));
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(
            InputTypeStrategies.sequence(InputTypeStrategies.logical(LogicalTypeFamily.NUMERIC)))
        .accumulatorTypeStrategy(TypeStrategies.explicit(TOTAL))
        .outputTypeStrategy(
            call ->
                Optional.of(
                    TypeConversions.fromLogicalToDataType(
                        resultFor(call.getArgumentDataTypes().get(0).getLogicalType()).copy(true))))
        .build();
  }

  /** Flink's types, but that a sum of integers is a BIGINT and one of floats a DOUBLE. */
  private LogicalType resultFor(LogicalType values) {
    if (values.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      return new DoubleType();
    }
    if (isAverage) {
      return LogicalTypeMerging.findAvgAggType(values);
    }
    return values.is(LogicalTypeRoot.DECIMAL)
        ? LogicalTypeMerging.findSumAggType(values)
        : new BigIntType();
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new ExactSum(
        isAverage, context.getCallContext().getArgumentDataTypes().get(0).getLogicalType());
  }

  @Override
  public Row createAccumulator() {
    return Row.of(BigInteger.ZERO.toByteArray(), 0, 0L, 0L, 0L);
  }

  public void accumulate(Row total, @Nullable Object value) {
    add(total, value, 1);
  }

  public void retract(Row total, @Nullable Object value) {
    add(total, value, -1);
  }

  public void merge(Row total, Iterable<Row> others) {
    for (Row other : others) {
      add(total, sumOf(other));
      IntStream.of(COUNT, ABOVE, BELOW)
          .forEach(field -> count(total, field, other.getFieldAs(field)));
    }
  }

  private static void add(Row total, @Nullable Object value, int sign) {
    if (!(value instanceof Number number)) {
      return;
    }
    count(total, COUNT, sign);
    boolean isFloating = value instanceof Double || value instanceof Float;
    if (isFloating && !Double.isFinite(number.doubleValue())) {
      count(total, ABOVE, number.doubleValue() < 0 ? 0 : sign);
      count(total, BELOW, number.doubleValue() > 0 ? 0 : sign);
    } else {
      BigDecimal exact =
          value instanceof BigDecimal decimal
              ? decimal
              : isFloating
                  ? new BigDecimal(number.doubleValue())
                  : BigDecimal.valueOf(number.longValue());
      add(total, sign > 0 ? exact : exact.negate());
    }
  }

  private static void add(Row total, BigDecimal value) {
    BigDecimal sum = sumOf(total).add(value);
    total.setField(UNSCALED, sum.unscaledValue().toByteArray());
    total.setField(SCALE, sum.scale());
  }

  private static void count(Row total, int field, long more) {
    total.setField(field, total.<Long>getFieldAs(field) + more);
  }

  private static BigDecimal sumOf(Row total) {
    return new BigDecimal(
        new BigInteger(total.<byte[]>getFieldAs(UNSCALED)), total.<Integer>getFieldAs(SCALE));
  }

  @Override
  public @Nullable Object getValue(Row total) {
    long count = total.getFieldAs(COUNT);
    if (count <= 0) {
      return null;
    }
    BigDecimal sum = sumOf(total);
    BigDecimal divisor = BigDecimal.valueOf(isAverage ? count : 1);
    if (result instanceof DoubleType) {
      double beyond =
          (total.<Long>getFieldAs(ABOVE) > 0 ? Double.POSITIVE_INFINITY : 0)
              + (total.<Long>getFieldAs(BELOW) > 0 ? Double.NEGATIVE_INFINITY : 0);
      return beyond + sum.divide(divisor, MathContext.DECIMAL128).doubleValue();
    }
    if (result instanceof DecimalType decimal) {
      BigDecimal value = sum.divide(divisor, decimal.getScale(), RoundingMode.HALF_UP);
      checkFits(value.precision() <= decimal.getPrecision());
      return value;
    }
    BigInteger whole = sum.toBigInteger().divide(divisor.toBigInteger());
    checkFits(whole.bitLength() < Long.SIZE);
    return switch (result.getTypeRoot()) {
      case TINYINT -> (Object) whole.byteValue();
      case SMALLINT -> (Object) whole.shortValue();
      case INTEGER -> (Object) whole.intValue();
      default -> (Object) whole.longValue();
    };
  }

  private void checkFits(boolean fits) {
    if (!fits) {
      throw new TableProblem(
          "%s is too large for %s. CAST its argument to DOUBLE, or to a DECIMAL with room for it."
              .formatted(isAverage ? "An AVG" : "A SUM", result.copy(true)));
    }
  }
}
