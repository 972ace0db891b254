package io.lakehop.sql.session;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Cuts SQL text into statements, at each semicolon outside quotes, comments and statement sets. */
public final class Script {
  /** What is not closed runs to the end. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?:--|//)[^\\r\\n]*+|/\\*.*?(?:\\*/|\\z)|'[^']*+'?|`[^`]*+`?|\"[^\"]*+\"?|\\s++|\\w++|.",
          Pattern.DOTALL);

  private Script() {}

  /**
   * One statement, without what comes before its first word, and without its semicolon.
   *
   * @param line where it begins, from 1
   * @param words its text outside quotes and comments, in capitals and with single spaces
   */
  public record Statement(String text, int line, String words, boolean isEnded) {}

  public static List<Statement> split(String sql) {
    List<Statement> statements = new ArrayList<>();
    List<String> words = new ArrayList<>();
    int line = 1;
    int start = -1;
    int firstLine = 0;
    int end = 0;
    for (Matcher token = TOKEN.matcher(sql); token.find(); ) {
      String text = token.group();
      if (text.equals(";") && !isInSet(words)) {
        if (start >= 0) {
          statements.add(
              new Statement(sql.substring(start, end), firstLine, String.join(" ", words), true));
        }
        start = -1;
        words.clear();
      } else if (!text.isBlank() && !text.equals("\uFEFF") && !isComment(text)) {
        firstLine = start < 0 ? line : firstLine;
        start = start < 0 ? token.start() : start;
        end = token.end();
        words.add("'`\"".indexOf(text.charAt(0)) >= 0 ? "?" : text.toUpperCase(Locale.ROOT));
      }
      line += (int) text.chars().filter(character -> character == '\n').count();
    }
    if (start >= 0) {
      statements.add(
          new Statement(sql.substring(start, end), firstLine, String.join(" ", words), false));
    }
    return statements;
  }

  /** A hint is none, nor is what is not closed. */
  private static boolean isComment(String token) {
    return token.startsWith("--")
        || token.startsWith("//")
        || (token.startsWith("/*") && token.endsWith("*/") && !token.startsWith("/*+"));
  }

  private static boolean isInSet(List<String> words) {
    int size = words.size();
    return size > 3
        && Collections.indexOfSubList(words.subList(0, 4), List.of("STATEMENT", "SET", "BEGIN"))
            >= 0
        && !words.subList(size - 2, size).equals(List.of(";", "END"));
  }
}
