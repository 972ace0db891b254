package io.lakehop.sql.check;

import static io.lakehop.sql.check.SqlErrors.badQuery;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.AggregateFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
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
 * SUM, and the aggregates that are made of sums, with no rounding or overflow until the end.
 *
 * <p>Flink's own SUM of INTs wraps around at 2^31. Its sum of floats keeps the rounding errors of
 * retracted rows, so a table that once held 1e20 would be wrong for good.
 */
public final class ExactSum extends AggregateFunction<Object, Row> implements SpecializedFunction {
  /** Gives each aggregate a second name, which no built-in function has, for use in HAVING. */
  static final String SUFFIX = "_EXACTLY";

  private static final long serialVersionUID = 1L;

  private final Kind kind;
  private final LogicalType result;

  /** The functions' names in SQL. As in Flink, VARIANCE and STDDEV are those of a sample. */
  enum Kind {
    SUM,
    AVG,
    VAR_POP,
    VAR_SAMP,
    VARIANCE,
    STDDEV_POP,
    STDDEV_SAMP,
    STDDEV;

    boolean isSpread() {
      return this != SUM && this != AVG;
    }
  }

  ExactSum(Kind kind, LogicalType values) {
    this.kind = kind;
    this.result = resultFor(values);
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(
            InputTypeStrategies.sequence(InputTypeStrategies.logical(LogicalTypeFamily.NUMERIC)))
        .accumulatorTypeStrategy(TypeStrategies.explicit(Totals.TYPE))
        .outputTypeStrategy(
            call ->
                Optional.of(
                    TypeConversions.fromLogicalToDataType(
                        resultFor(call.getArgumentDataTypes().get(0).getLogicalType()).copy(true))))
        .build();
  }

  /** As in Flink, except that integers sum to a BIGINT, and floats and variances are DOUBLEs. */
  private LogicalType resultFor(LogicalType values) {
    if (kind.isSpread() || values.is(LogicalTypeFamily.APPROXIMATE_NUMERIC)) {
      return new DoubleType();
    }
    if (kind == Kind.AVG) {
      return LogicalTypeMerging.findAvgAggType(values);
    }
    return values.is(LogicalTypeRoot.DECIMAL)
        ? LogicalTypeMerging.findSumAggType(values)
        : new BigIntType();
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new ExactSum(
        kind, context.getCallContext().getArgumentDataTypes().get(0).getLogicalType());
  }

  @Override
  public Row createAccumulator() {
    return Totals.none();
  }

  public void accumulate(Row totals, @Nullable Object value) {
    if (value instanceof Number number) {
      new Totals(totals).add(number, 1, kind.isSpread());
    }
  }

  public void retract(Row totals, @Nullable Object value) {
    if (value instanceof Number number) {
      new Totals(totals).add(number, -1, kind.isSpread());
    }
  }

  public void merge(Row totals, Iterable<Row> others) {
    others.forEach(other -> new Totals(totals).add(new Totals(other)));
  }

  @Override
  public @Nullable Object getValue(Row row) {
    Totals totals = new Totals(row);
    return totals.count() <= 0
        ? null
        : kind.isSpread()
            ? spread(totals)
            : quotient(totals, BigDecimal.valueOf(kind == Kind.AVG ? totals.count() : 1));
  }

  private @Nullable Double spread(Totals totals) {
    BigDecimal count = BigDecimal.valueOf(totals.count());
    BigDecimal freedom =
        kind == Kind.VAR_POP || kind == Kind.STDDEV_POP ? count : count.subtract(BigDecimal.ONE);
    if (freedom.signum() == 0) {
      return null;
    }
    if (totals.nonFiniteSum() != 0) {
      return Double.NaN;
    }
    BigDecimal scatter = totals.squares().multiply(count).subtract(totals.sum().pow(2));
    double variance = scatter.divide(count.multiply(freedom), MathContext.DECIMAL128).doubleValue();
    return kind.name().startsWith("STDDEV") ? Math.sqrt(variance) : variance;
  }

  private Object quotient(Totals totals, BigDecimal divisor) {
    if (result instanceof DoubleType) {
      return totals.nonFiniteSum()
          + totals.sum().divide(divisor, MathContext.DECIMAL128).doubleValue();
    }
    if (result instanceof DecimalType decimal) {
      BigDecimal value = totals.sum().divide(divisor, decimal.getScale(), RoundingMode.HALF_UP);
      checkFits(value.precision() <= decimal.getPrecision());
      return value;
    }
    BigDecimal whole = totals.sum().divide(divisor, 0, RoundingMode.DOWN);
    checkFits(Numbers.fits(whole, Long.SIZE));
    return Numbers.boxed(whole, result);
  }

  private void checkFits(boolean fits) {
    if (!fits) {
      throw badQuery(
          "The result of %s is too large for %s. CAST its argument to DOUBLE, or to a DECIMAL with room for it."
              .formatted(kind, result.copy(true)));
    }
  }
}
