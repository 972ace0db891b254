package io.lakehop.sql.derive;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.flink.api.dag.Transformation;

/**
 * Refuses the plans that Flink 1.20 accepts, and then gives wrong rows for. It goes by the
 * descriptions of their steps, since the planner's own classes are out of reach.
 */
final class PlanCheck {
  private static final Pattern SKIPS_ROWS =
      Pattern.compile(
          "\\[\\d+]:((Sort)?Limit\\(.*\\boffset=\\[[1-9]|Rank\\(.*\\brankStart=(?!1\\b)(?!.*\\bselect=\\[.*\\bw\\d+\\$o\\d+))",
          Pattern.DOTALL);

  private PlanCheck() {}

  static void check(List<Transformation<?>> steps) {
    for (Transformation<?> step : steps) {
      if (SKIPS_ROWS.matcher(requireNonNullElse(step.getDescription(), "")).lookingAt()) {
        throw new TableProblem(
            ProblemCode.BAD_QUERY,
            "Its query skips the first rows of an order, which Flink gets wrong once rows change. Select ROW_NUMBER() as a column, keep the rows up to the last that you want, and skip the first when you read.");
      }
    }
  }
}
