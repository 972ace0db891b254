package io.lakehop.lake.derive;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.contract.error.TableProblem;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.api.dag.Transformation;

/**
 * Refuses the plans that Flink 1.20 accepts, and then gives wrong rows for. It goes by the
 * descriptions of their steps, since the planner's own classes are out of reach.
 */
final class PlanFaults {
  private static final Pattern UNGROUPED =
      Pattern.compile("\\[\\d+]:(Global)?GroupAggregate\\(select=.*", Pattern.DOTALL);
  private static final Pattern COUNTS = Pattern.compile("\\bCOUNT(_RETRACT)?\\(");
  private static final Pattern JOIN =
      Pattern.compile(
          "\\[\\d+]:\\w*Join\\(joinType=\\[(\\w+)], where=\\[(.*?)], select=", Pattern.DOTALL);
  private static final Pattern MAY_TAKE_NULL =
      Pattern.compile("\\b(true|OR|IS|CASE|COALESCE|IF|IFNULL)\\b");
  private static final Pattern SKIPS_ROWS =
      Pattern.compile(
          "\\[\\d+]:((Sort)?Limit\\(.*\\boffset=\\[[1-9]|Rank\\(.*\\brankStart=(?!1\\b)(?!.*\\bselect=\\[.*\\bw\\d+\\$o\\d+))",
          Pattern.DOTALL);

  private PlanFaults() {}

  static void check(List<Transformation<?>> steps) {
    for (Transformation<?> step : steps) {
      if (SKIPS_ROWS.matcher(describe(step)).lookingAt()) {
        throw new TableProblem(
            "Its query skips the first rows of an order, which Flink gets wrong once rows change. Select ROW_NUMBER() as a column, keep the rows up to the last that you want, and skip the first when you read.");
      }
      Matcher join = JOIN.matcher(describe(step));
      if (join.lookingAt()) {
        checkJoin(join.group(1), join.group(2), step.getInputs());
      }
    }
  }

  /**
   * An aggregate with no groups has no row while it has no input. That is as good as its row of
   * NULLs only on the optional side of a join or in a comparison, and as good as its count of 0
   * only to EXISTS.
   */
  private static void checkJoin(String type, String condition, List<Transformation<?>> sides) {
    boolean compares = type.equals("InnerJoin") && !MAY_TAKE_NULL.matcher(condition).find();
    Predicate<String> isNull = aggregate -> !COUNTS.matcher(aggregate).find();
    boolean isSafe =
        ungrouped(sides.get(0)).allMatch(aggregate -> compares && isNull.test(aggregate))
            && ungrouped(sides.get(1))
                .allMatch(
                    aggregate ->
                        type.matches("Left(Semi|Anti)Join")
                            || ((compares || type.equals("LeftOuterJoin"))
                                && isNull.test(aggregate)));
    if (!isSafe) {
      throw new TableProblem(
          "Its query joins an aggregate that has no GROUP BY, perhaps by way of IN or ALL, and Flink would lose rows while that has no input. Use EXISTS or a LEFT JOIN for IN, a subquery such as (SELECT MAX(x) FROM t) as a value, and COALESCE((SELECT SUM(1) FROM t), 0) for a count.");
    }
  }

  /** The aggregate with no groups that a step's rows come from, one for one. */
  private static Stream<String> ungrouped(Transformation<?> step) {
    String text = describe(step);
    if (UNGROUPED.matcher(text).matches()) {
      return Stream.concat(Stream.of(text), ungrouped(step.getInputs().get(0)));
    }
    return step.getInputs().size() == 1 && !text.matches("(?s)\\[\\d+]:\\w*Aggregate\\(.*")
        ? ungrouped(step.getInputs().get(0))
        : Stream.empty();
  }

  private static String describe(Transformation<?> step) {
    return requireNonNullElse(step.getDescription(), "");
  }
}
