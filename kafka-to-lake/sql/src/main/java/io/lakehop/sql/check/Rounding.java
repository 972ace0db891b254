package io.lakehop.sql.check;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static java.util.Objects.requireNonNull;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.inference.ArgumentTypeStrategy;
import org.apache.flink.table.types.inference.CallContext;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.utils.LogicalTypeMerging;
import org.apache.flink.table.types.utils.TypeConversions;
import org.jspecify.annotations.Nullable;

/**
 * ROUND and TRUNCATE. Flink's own overflow on integers, and shift a decimal's point unless the
 * number of digits is a literal.
 */
public final class Rounding extends ScalarFunction implements SpecializedFunction {
  private static final long serialVersionUID = 1L;

  /** More digits than any number has, on either side of the point. */
  private static final int MOST_DIGITS = 400;

  private final RoundingMode mode;

  /** The result's type. Null until the planner has specialized the function for a call. */
  private final @Nullable DataType planned;

  Rounding(RoundingMode mode, @Nullable DataType planned) {
    this.mode = mode;
    this.planned = planned;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    ArgumentTypeStrategy number = InputTypeStrategies.logical(LogicalTypeFamily.NUMERIC);
    ArgumentTypeStrategy digits = InputTypeStrategies.logical(LogicalTypeFamily.INTEGER_NUMERIC);
    return TypeInference.newBuilder()
        .inputTypeStrategy(
            InputTypeStrategies.or(
                InputTypeStrategies.sequence(number), InputTypeStrategies.sequence(number, digits)))
        // Keep the planned type, even after the planner has folded the digits to a literal.
        .outputTypeStrategy(call -> Optional.of(planned == null ? resultFor(call) : planned))
        .build();
  }

  private static DataType resultFor(CallContext call) {
    List<DataType> arguments = call.getArgumentDataTypes();
    LogicalType type = arguments.get(0).getLogicalType();
    if (type instanceof DecimalType decimal) {
      int precision = decimal.getPrecision();
      Integer digits =
          arguments.size() == 1
              ? (Integer) 0
              : call.isArgumentLiteral(1)
                  ? call.getArgumentValue(1, Integer.class).orElse(null)
                  : null;
      type =
          digits != null
              ? LogicalTypeMerging.findRoundDecimalType(precision, decimal.getScale(), digits)
              : new DecimalType(
                  Math.min(precision + 1, DecimalType.MAX_PRECISION), decimal.getScale());
    }
    return TypeConversions.fromLogicalToDataType(
        type.copy(arguments.stream().anyMatch(each -> each.getLogicalType().isNullable())));
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new Rounding(mode, context.getCallContext().getOutputDataType().orElseThrow());
  }

  public @Nullable Object eval(@Nullable Object value) {
    return eval(value, 0);
  }

  public @Nullable Object eval(@Nullable Object value, @Nullable Object digits) {
    if (!(value instanceof Number number && digits instanceof Number wanted)) {
      return null;
    }
    if (!Double.isFinite(number.doubleValue())) {
      return value;
    }
    LogicalType result = requireNonNull(planned).getLogicalType();
    int scale = (int) Math.max(-MOST_DIGITS, Math.min(MOST_DIGITS, wanted.longValue()));
    BigDecimal rounded = Numbers.asPrinted(number).setScale(scale, mode);
    if (!Numbers.fits(rounded, result)) {
      throw badQuery(
          "%s, when rounded, is too large for %s. CAST it to a wider type first."
              .formatted(value, result.copy(true)));
    }
    return Numbers.boxed(rounded, result);
  }
}
