package io.lakehop.sql.session;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.sql.catalog.StatementWatch;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Refuses the forms of {@code FOR SYSTEM_TIME} in which Flink would read an Iceberg table at a
 * wrong time.
 */
final class TimeTravel {
  private static final Pattern NAME_AND_TIME =
      Pattern.compile(
          "(?i)(?:`([^`]++)`|(?<![\\w$])([\\w$]++)|\\))\\s*+FOR\\s++SYSTEM_TIME\\s++AS\\s++OF\\s++TIMESTAMP\\b");

  /** A temporal or lookup join, whose time is a column of the other table, is no time travel. */
  private static final String OF_A_JOIN =
      "AS OF (?!(?:CURRENT_(?:DATE|TIME|TIMESTAMP)|LOCALTIME|LOCALTIMESTAMP|TIMESTAMP|DATE|INTERVAL)\\b)(?:(?:[\\w$]++|\\?) \\. )?(?:[\\w$]++|\\?)(?! [-+(.])";

  private static final Pattern NO_PLAIN_TIME =
      Pattern.compile("FOR SYSTEM_TIME (?!AS OF TIMESTAMP \\?(?! [-+])|" + OF_A_JOIN + ")");

  private TimeTravel() {}

  /** Call this once the statement is parsed, and before anything is written from its rows. */
  static void check(Script.Statement statement, StatementWatch watch) {
    if (statement.words().contains("FOR SYSTEM_TIME")) {
      for (Matcher name = NAME_AND_TIME.matcher(statement.text()); name.find(); ) {
        watch.checkTravelled(
            requireNonNullElse(name.group(1), requireNonNullElse(name.group(2), "a subquery")));
      }
    }
  }

  /** Call this before the statement is parsed. */
  static void checkSpelling(Script.Statement statement) {
    if (NO_PLAIN_TIME.matcher(statement.words()).find()) {
      throw new IllegalArgumentException(
          "Flink follows FOR SYSTEM_TIME only to a time that is written out, as in AS OF TIMESTAMP '2025-01-06 12:00:00', or in a join to the other table's time column.");
    }
  }
}
