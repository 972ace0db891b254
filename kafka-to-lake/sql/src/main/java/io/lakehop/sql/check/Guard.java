package io.lakehop.sql.check;

import static io.lakehop.sql.check.SqlErrors.badQuery;

import java.util.Optional;
import org.apache.flink.table.catalog.DataTypeFactory;
import org.apache.flink.table.functions.ScalarFunction;
import org.apache.flink.table.types.inference.InputTypeStrategies;
import org.apache.flink.table.types.inference.TypeInference;
import org.apache.flink.table.types.inference.TypeStrategies;
import org.jspecify.annotations.Nullable;

/**
 * Gives its first argument back, or fails for one that Flink would turn into a wrong answer. {@link
 * StatementCheck} puts it around three kinds of value.
 *
 * <ul>
 *   <li>Text is a date's pattern, and must not be one of MySQL's.
 *   <li>A number with a second argument counts intervals, and must not pass that limit.
 *   <li>A number alone is about to be cast. The planner can't take the result for a literal, so the
 *       cast is checked as that of a column is.
 * </ul>
 */
public final class Guard extends ScalarFunction {
  static final String NAME = "GUARDED";

  private static final long serialVersionUID = 1L;

  /** What stands before and after a guarded value. */
  record Call(String opening, String closing) {}

  static Call call() {
    return new Call(" (" + NAME + "(", ")) ");
  }

  static Call call(long most) {
    return new Call(" (" + NAME + "(", ", " + most + ")) ");
  }

  @Override
  public TypeInference getTypeInference(DataTypeFactory types) {
    return TypeInference.newBuilder()
        .inputTypeStrategy(
            InputTypeStrategies.or(
                InputTypeStrategies.sequence(InputTypeStrategies.ANY),
                InputTypeStrategies.sequence(InputTypeStrategies.ANY, InputTypeStrategies.ANY)))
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
