package io.lakehop.sql.check;

import io.lakehop.model.error.TableProblem;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Validates a statement before Flink plans it, and refuses the expressions that Flink would answer
 * wrongly. Where that depends on a row's value, it puts a {@link Guard} around the value in the
 * statement's text.
 */
public final class StatementCheck {
  private static final String QUERY_KINDS =
      "SELECT|UNION|INTERSECT|EXCEPT|VALUES|WITH|ORDER_BY|EXPLICIT_TABLE|INSERT";

  private final GuardedText text;

  private StatementCheck(String statement) {
    this.text = new GuardedText(statement);
  }

  /**
   * Returns the text that Flink must be given in place of a user's statement.
   *
   * @throws TableProblem if Flink would answer it wrongly. Invalid SQL throws what Flink throws
   */
  public static String of(TableEnvironment sql, String statement) {
    String rewritten = SqlRewriter.of(statement);
    StatementCheck check = new StatementCheck(rewritten);
    SyntaxNode.parse(sql, rewritten).ifPresent(check::statement);
    return check.text.guarded();
  }

  private void statement(SyntaxNode node) {
    if (node.droppedSystemFunction().filter(SqlEnvironments::isOwnFunction).isPresent()) {
      throw node.refusal("That function keeps Flink's answers right, so it can't be dropped.");
    }
    if (node.kind().matches(QUERY_KINDS)) {
      SyntaxNode validated = node.validated();
      expression(validated);
      if (validated.kind().equals("INSERT")) {
        Casts.checkInserted(validated.source(), validated.targetColumns());
      }
    } else {
      node.parts().forEach(this::statement);
    }
  }

  private void expression(SyntaxNode node) {
    List<SyntaxNode> parts = node.parts();
    switch (node.kind()) {
      case "IN", "NOT_IN", "SOME", "ALL" -> InLists.check(parts.get(0), parts.get(1));
      case "EQUALS",
          "NOT_EQUALS",
          "LESS_THAN",
          "LESS_THAN_OR_EQUAL",
          "GREATER_THAN",
          "GREATER_THAN_OR_EQUAL",
          "BETWEEN",
          "IS_DISTINCT_FROM",
          "IS_NOT_DISTINCT_FROM" ->
          Casts.checkCompared(node, parts);
      case "LAG", "LEAD" -> checkDefault(node, parts);
      default -> {
        Casts.check(node, text);
        Intervals.check(node, text);
        DatePatterns.check(node, text);
      }
    }
    parts.forEach(this::expression);
  }

  /** Refuses a default of LAG or LEAD that {@link SqlRewriter} could not wrap in a CASE. */
  private static void checkDefault(SyntaxNode call, List<SyntaxNode> arguments) {
    if (arguments.size() == 3
        && !arguments.get(2).isNull()
        && !arguments.get(2).kind().equals("CASE")) {
      throw call.refusal(
          "Flink would take this %s for one that is never NULL. Put each of its arguments in brackets."
              .formatted(call.function()));
    }
  }
}
