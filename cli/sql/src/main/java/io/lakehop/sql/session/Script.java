package io.lakehop.sql.session;

import io.lakehop.sql.check.SqlTokens;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import org.apache.commons.lang3.StringUtils;

/** Splits SQL into statements, at each semicolon outside quotes, comments and statement sets. */
public final class Script {

  private static final String OLD_SET = "BEGIN STATEMENT SET ;";

  private Script() {}

  /**
   * One statement, without leading comments and without its semicolon.
   *
   * @param line where it begins, from 1
   * @param words its tokens in capitals, joined by spaces, with {@code ?} for quoted text
   */
  public record Statement(String text, int line, String words, boolean isEnded) {
    /** The text, with the SQL client's older spelling of a statement set changed to Flink's own. */
    String forFlink() {
      return words.startsWith(OLD_SET)
          ? "EXECUTE STATEMENT SET BEGIN" + text.substring(SqlTokens.withHints(text).get(3).end())
          : text;
    }
  }

  public static List<Statement> split(String sql) {
    List<Statement> statements = new ArrayList<>();
    List<String> words = new ArrayList<>();
    int line = 1;
    int start = -1;
    int counted = 0;
    int end = 0;
    for (MatchResult token : SqlTokens.withHints(sql)) {
      String text = token.group();
      if (text.equals(";") && !isInSet(words)) {
        if (start >= 0) {
          statements.add(
              new Statement(sql.substring(start, end), line, String.join(" ", words), true));
        }
        start = -1;
        words.clear();
      } else if (!text.isBlank() && !text.equals("\uFEFF")) {
        if (start < 0) {
          start = token.start();
          line += StringUtils.countMatches(sql.substring(counted, start), '\n');
          counted = start;
        }
        end = token.end();
        words.add("'`\"".indexOf(text.charAt(0)) >= 0 ? "?" : text.toUpperCase(Locale.ROOT));
      }
    }
    if (start >= 0) {
      statements.add(
          new Statement(sql.substring(start, end), line, String.join(" ", words), false));
    }
    return statements;
  }

  private static boolean isInSet(List<String> words) {
    int size = words.size();
    List<String> first = words.subList(0, Math.min(size, 4));
    boolean hasBegun =
        Collections.indexOfSubList(first, List.of("STATEMENT", "SET", "BEGIN")) >= 0
            || Collections.indexOfSubList(first, List.of("BEGIN", "STATEMENT", "SET")) == 0;
    return hasBegun && !words.subList(size - 2, size).equals(List.of(";", "END"));
  }
}
