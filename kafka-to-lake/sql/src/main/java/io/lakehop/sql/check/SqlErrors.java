package io.lakehop.sql.check;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import java.sql.SQLException;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.flink.runtime.client.JobExecutionException;

/**
 * Explains Flink SQL's failures to users. Flink's exceptions have no codes, so the advice depends
 * on their wording, and this is the only class that may match it.
 */
public final class SqlErrors {
  private static final int LONGEST = 600;
  private static final Pattern FAILED_SOURCE =
      Pattern.compile("OperatorCoordinator for 'Source: (.+?)\\[\\d+]");

  /** For a statement in a session: parts of Flink's messages that name no fix, and what to say. */
  private static final Map<String, String> REPLACEMENTS =
      Map.of(
          "Object 'default' not found",
          "Name the table as database.table, or choose a database with USE. SHOW DATABASES lists them.",
          "Non-query expression",
          "This is no SQL statement. Check its first word. To run a file, give it with -f.",
          "Unsupported SQL query!",
          "This statement is not supported here. See the documentation's page on SQL.",
          "is out of range for partition",
          "Kafka has removed records that the query had not read yet, by retention or because the table's key changed. Start it afresh.",
          "SupportsRowLevel",
          "Single rows can't be updated or deleted. Use INSERT OVERWRITE with the rows that are to stay.");

  private SqlErrors() {}

  /** The problem of a query that is refused, or that meets a value it can't handle. */
  public static TableProblem badQuery(String message) {
    return new TableProblem(ProblemCode.BAD_QUERY, message);
  }

  /** Explains in one line why a statement of a session failed. */
  public static String ofStatement(Throwable failure) {
    String message = explain(failure);
    boolean ran = Causes.has(failure, JobExecutionException.class);
    Stream<String> known = REPLACEMENTS.keySet().stream().filter(message::contains);
    return LakehopException.within(failure)
        .map(Throwable::getMessage)
        .or(() -> known.findFirst().map(REPLACEMENTS::get))
        .orElse(ran ? "The query failed as it ran: " + message + adviceOnSource(failure) : message);
  }

  /** The connectors' own messages seldom say which table or server they are about. */
  private static String adviceOnSource(Throwable failure) {
    String trace = ExceptionUtils.getStackTrace(failure);
    Matcher source = FAILED_SOURCE.matcher(trace);
    String table = source.find() ? "table " + source.group(1) : "the table";
    if (trace.contains("Caused by: org.apache.kafka.common.errors.")
        && trace.contains("connector.kafka.source")) {
      return " Check the 'topic' and the 'properties.*' of %s, and that its Kafka is running."
          .formatted(table);
    }
    return trace.contains("org.apache.flink.cdc.") && Causes.has(failure, SQLException.class)
        ? " Check the 'hostname', 'port' and login of %s.".formatted(table)
        : "";
  }

  /** Whether batch mode was refused a source that has no end, or that gives changes. */
  public static boolean needsStreaming(Throwable failure) {
    return String.valueOf(Causes.root(failure).getMessage())
        .matches("(?s)Querying (an unbounded table|a table in batch mode).*");
  }

  /**
   * The refusal to change what a pipeline owns. {@code what} names that, and {@code advice} the way
   * that works.
   */
  public static TableProblem owned(Object what, String owner, String advice) {
    return badQuery(
        "%s belongs to %s, which alone may change it. %s".formatted(what, owner, advice));
  }

  /** Explains why Flink could not plan the query of a derived table. */
  public static TableProblem ofDerivedQuery(Throwable failure) {
    String message = explain(failure);
    return badQuery(
        message.contains("non-deterministic") || message.contains("NonDeterministic")
            ? "Its query has a non-deterministic function, such as NOW() or RAND(), so its rows would change with no change of their source. Keep the time as a column, and filter when you read."
            : "Flink refuses its query: " + message + " Mend its `sql`.");
  }

  /** The cause in one line, with its position in the statement if Flink gives one. */
  public static String explain(Throwable failure) {
    return Causes.find(failure, TableProblem.class)
        .map(TableProblem::text)
        .orElseGet(() -> inFlinksWords(failure));
  }

  private static String inFlinksWords(Throwable failure) {
    Throwable relevant = Causes.root(failure);
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      // These classes belong to the planner's own class loader.
      if (cause.getClass().getSimpleName().matches("CalciteContextException|SqlParseException")
          || String.valueOf(cause.getMessage()).startsWith("Invalid input arguments. Expected")) {
        relevant = cause;
        break;
      }
    }
    String text = requireNonNullElse(relevant.getMessage(), relevant.getClass().getSimpleName());
    // Cut off the parser's list of expected tokens, and the planner's dump of its plan.
    text =
        text.split("Was expecting|related rel plan:|\\nFlinkLogical", 2)[0]
            .strip()
            .replaceAll("\\s+", " ");
    text = text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text;
    return (text.endsWith(".") || text.endsWith("?") ? text : text + ".")
        + adviceOn(relevant, text);
  }

  private static String adviceOn(Throwable failure, String text) {
    if (failure instanceof ArithmeticException
        && text.matches(".*(by zero|Division undefined).*")) {
      return " To get NULL, divide by NULLIF(divisor, 0).";
    }
    if (text.matches("(Encountered \"|Incorrect syntax near the keyword ')\\p{Alpha}.*")) {
      return " If that word is a name, put it in backticks.";
    }
    if (text.startsWith("Failed to replace GTID event")) {
      return " mysql-cdc can't read past an XA transaction or a two-phase ALTER in MariaDB's binlog. Start it afresh, or mirror the table with Lakehop.";
    }
    if (text.contains("The transaction timeout is larger")) {
      return " Set the table's 'properties.transaction.timeout.ms' to at most the broker's limit, which is usually 900000.";
    }
    if (text.contains("Illegal use of 'NULL'")) {
      return " Give it a type, as in CAST(NULL AS INT).";
    }
    return failure instanceof NumberFormatException
        ? " A value that is cast is no number, or too large for its type. TRY_CAST gives NULL for it."
        : "";
  }
}
