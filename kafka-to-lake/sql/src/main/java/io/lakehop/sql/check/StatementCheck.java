package io.lakehop.sql.check;

import static io.lakehop.sql.check.SqlErrors.badQuery;

import io.lakehop.model.error.TableProblem;
import java.util.List;
import org.apache.flink.table.api.TableEnvironment;

/**
 * Validates a statement before Flink plans it, and refuses the expressions that Flink would answer
 * wrongly. Where only a row's value can tell, it puts a {@link Guard} around that value in the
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
   * The text that Flink must be given in place of a user's statement.
   *
   * @throws TableProblem if it would give a wrong answer. What is invalid fails as in Flink.
   */
  public static String of(TableEnvironment sql, String statement) {
    String respelled = CheckedSql.of(statement);
    StatementCheck check = new StatementCheck(respelled);
    Syntax.parse(sql, respelled).ifPresent(check::statement);
    return check.text.guarded();
  }

  static TableProblem refusal(Syntax where, String reason) {
    return badQuery("At line %d: %s".formatted(where.start().line(), reason));
  }

  private void statement(Syntax node) {
    if (node.droppedSystemFunction().filter(Environments::isOwnFunction).isPresent()) {
      throw refusal(node, "That function keeps Flink's answers right, so it can't be dropped.");
    }
    if (node.kind().matches(QUERY_KINDS)) {
      Syntax validated = node.validated();
      expression(validated);
      if (validated.kind().equals("INSERT")) {
        Casts.checkInserted(validated.source(), validated.targetColumns());
      }
    } else {
      node.parts().forEach(this::statement);
    }
  }

  private void expression(Syntax node) {
    List<Syntax> parts = node.parts();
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

  /** {@link CheckedSql} has made a CASE of each default that it could find. */
  private static void checkDefault(Syntax call, List<Syntax> arguments) {
    if (arguments.size() == 3
        && !arguments.get(2).isNull()
        && !arguments.get(2).kind().equals("CASE")) {
      throw refusal(
          call,
          "Flink would take this %s for one that is never NULL. Put each of its arguments in brackets."
              .formatted(call.function()));
    }
  }
}
