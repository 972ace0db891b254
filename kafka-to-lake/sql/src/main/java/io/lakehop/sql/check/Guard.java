package io.lakehop.sql.check;

import static io.lakehop.sql.check.SqlErrors.badQuery;
import static org.apache.flink.table.types.inference.InputTypeStrategies.ANY;
import static org.apache.flink.table.types.inference.InputTypeStrategies.sequence;

import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.jspecify.annotations.Nullable;

/**
 * Returns its first argument, or fails for a value that Flink would turn into a wrong answer.
 * {@link StatementCheck} puts it around three kinds of value.
 *
 * <ul>
 *   <li>Text is a date pattern, and must not be one of MySQL's.
 *   <li>A number with a second argument counts intervals, and must not pass that limit.
 *   <li>A number alone is about to be cast. The call hides a constant from the planner, so the cast
 *       is checked like that of a column.
 * </ul>
 */
public final class Guard extends ScalarFunction {
  static final String NAME = "GUARDED";

  private static final long serialVersionUID = 1L;

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(InputTypeStrategies.or(sequence(ANY), sequence(ANY, ANY)))
        .outputTypeStrategy(TypeStrategies.argument(0))
        .build();
  }

  public @Nullable Object eval(@Nullable Object value) {
    Optional<String> fault =
        value instanceof String pattern ? DatePatterns.faultOf(pattern) : Optional.empty();
    if (fault.isPresent()) {
      throw badQuery(fault.get());
    }
    return value;
  }

  public @Nullable Object eval(@Nullable Object value, Object most) {
    if (value instanceof Number count
        && Math.abs(count.doubleValue()) > ((Number) most).doubleValue()) {
      throw badQuery(value + " is too large a count. " + Intervals.TOO_LONG);
    }
    return value;
  }
}
