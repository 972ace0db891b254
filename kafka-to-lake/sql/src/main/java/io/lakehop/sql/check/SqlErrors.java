package io.lakehop.sql.check;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.TableProblem;

/** Finds what Flink SQL has to say to users, among the layers of its failures. */
public final class SqlErrors {
  private static final int LONGEST = 600;

  private SqlErrors() {}

  /** One line, with the place in the statement where Flink gives it. */
  public static String explain(Throwable failure) {
    return Causes.find(failure, TableProblem.class)
        .map(TableProblem::text)
        .orElseGet(() -> inFlinksWords(failure));
  }

  private static String inFlinksWords(Throwable failure) {
    Throwable told = Causes.root(failure);
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      // These are of the planner's own class loader.
      if (cause.getClass().getSimpleName().matches("CalciteContextException|SqlParseException")
          || String.valueOf(cause.getMessage()).startsWith("Invalid input arguments. Expected")) {
        told = cause;
        break;
      }
    }
    String text = requireNonNullElse(told.getMessage(), told.getClass().getSimpleName());
    // A parser goes on with every token that it would take, and the planner with its plan.
    text =
        text.split("Was expecting|related rel plan:|\\nFlinkLogical", 2)[0]
            .strip()
            .replaceAll("\\s+", " ");
    text = text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text;
    return (text.endsWith(".") || text.endsWith("?") ? text : text + ".") + adviceOn(told, text);
  }

  private static String adviceOn(Throwable failure, String text) {
    if (failure instanceof ArithmeticException
        && text.matches(".*(by zero|Division undefined).*")) {
      return " To get NULL, divide by NULLIF(divisor, 0).";
    }
    if (text.matches("(Encountered \"|Incorrect syntax near the keyword ')\\p{Alpha}.*")) {
      return " If that word is a name, put it in backticks.";
    }
    if (text.contains("Illegal use of 'NULL'")) {
      return " Give it a type, as in CAST(NULL AS INT).";
    }
    return failure instanceof NumberFormatException
        ? " A value that is cast is no number, or too large for its type. TRY_CAST gives NULL for it."
        : "";
  }
}
