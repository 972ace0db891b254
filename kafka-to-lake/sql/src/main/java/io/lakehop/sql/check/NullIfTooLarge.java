package io.lakehop.sql.check;

import static org.apache.flink.table.types.inference.InputTypeStrategies.ANY;
import static org.apache.flink.table.types.inference.InputTypeStrategies.sequence;

import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Returns its first argument, or NULL for a number that the second argument's type can't hold.
 * Flink's TRY_CAST of a number is a plain CAST, so {@link SqlRewriter} puts this call inside it.
 */
public final class NullIfTooLarge extends ScalarFunction implements SpecializedFunction {
  static final String NAME = "IF_IT_FITS";

  private static final long serialVersionUID = 1L;

  private final LogicalType type;

  NullIfTooLarge(LogicalType type) {
    this.type = type;
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(sequence(ANY, ANY))
        .outputTypeStrategy(call -> Optional.of(call.getArgumentDataTypes().get(0).nullable()))
        .build();
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new NullIfTooLarge(
        context.getCallContext().getArgumentDataTypes().get(1).getLogicalType());
  }

  public @Nullable Object eval(@Nullable Object value, @Nullable Object ofTheType) {
    return value instanceof Number number
            && !(Double.isFinite(number.doubleValue())
                && Numbers.fits(Numbers.asPrinted(number), type))
        ? null
        : value;
  }
}
