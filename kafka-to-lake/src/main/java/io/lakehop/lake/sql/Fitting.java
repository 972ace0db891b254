package io.lakehop.lake.sql;

import java.math.BigDecimal;
import java.util.Optional;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.functions.SpecializedFunction;
import org.apache.flink.table.functions.UserDefinedFunction;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.IntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.jspecify.annotations.Nullable;

/**
 * Gives its first argument, or NULL for a number that the type of its second can't hold. Flink's
 * TRY_CAST of a number is a plain CAST, so {@link CheckedSql} puts this inside.
 */
public final class Fitting extends ScalarFunction implements SpecializedFunction {
  static final String NAME = "IF_IT_FITS";

  private static final long serialVersionUID = 1L;

  private final LogicalType type;

  private Fitting(LogicalType type) {
    this.type = type;
  }

  static void register(TableEnvironment sql) {
    sql.createTemporarySystemFunction(NAME, new Fitting(new IntType()));
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(
            InputTypeStrategies.sequence(InputTypeStrategies.ANY, InputTypeStrategies.ANY))
        .outputTypeStrategy(call -> Optional.of(call.getArgumentDataTypes().get(0).nullable()))
        .build();
  }

  @Override
  public UserDefinedFunction specialize(SpecializedContext context) {
    return new Fitting(context.getCallContext().getArgumentDataTypes().get(1).getLogicalType());
  }

  public @Nullable Object eval(@Nullable Object value, @Nullable Object ofTheType) {
    return value instanceof Number number
            && !(Double.isFinite(number.doubleValue()) && fits(exactly(number), type))
        ? null
        : value;
  }

  /** A float is taken as it is printed. */
  static BigDecimal exactly(Number finite) {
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
}
