package io.lakehop.sql.check;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.flink.runtime.client.JobExecutionException;

/** Finds what Flink SQL has to say to users, among the layers of its failures. */
public final class SqlErrors {
  private static final int LONGEST = 600;

  /** For a statement in a session: parts of Flink's messages that name no fix, and what to say. */
  private static final Map<String, String> REPLACEMENTS =
      Map.of(
          "Object 'default' not found",
          "Name the table as database.table, or choose a database with USE. SHOW DATABASES lists them.",
          "Non-query expression",
          "This is no SQL statement. Check its first word. To run a file, give it with -f.",
          "Unsupported SQL query!",
          "This statement is not supported here. See the documentation's page on SQL.",
          "SupportsRowLevel",
          "Single rows can't be updated or deleted. Use INSERT OVERWRITE with the rows that are to stay.");

  private SqlErrors() {}

  /** The problem of a query that is refused, or that meets a value it can't handle. */
  public static TableProblem badQuery(String message) {
    return new TableProblem(ProblemCode.BAD_QUERY, message);
  }

  /** Explains in one line why a statement of a session failed. */
  public static String ofStatement(Throwable failure) {
    String flinks = explain(failure);
    boolean ran = Causes.find(failure, JobExecutionException.class).isPresent();
    Stream<String> known = REPLACEMENTS.keySet().stream().filter(flinks::contains);
    return LakehopException.within(failure)
        .map(Throwable::getMessage)
        .or(() -> known.findFirst().map(REPLACEMENTS::get))
        .orElse(ran ? "The query failed as it ran: " + flinks : flinks);
  }

  /** Explains why Flink could not plan the query of a derived table. */
  public static TableProblem ofDerivedQuery(Throwable failure) {
    String flinks = explain(failure);
    return badQuery(
        flinks.contains("non-deterministic") || flinks.contains("NonDeterministic")
            ? "Its query has a non-deterministic function, such as NOW() or RAND(), so its rows would change with no change of their source. Keep the time as a column, and filter when you read."
            : "Flink refuses its query: " + flinks + " Mend its `sql`.");
  }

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
