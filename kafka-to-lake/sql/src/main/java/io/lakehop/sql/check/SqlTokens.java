package io.lakehop.sql.check;

import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;

/** Splits SQL text into words, quoted text and single characters, and leaves out the comments. */
public final class SqlTokens {
  /** Group 1 is a comment. A quote or a comment that is not closed is one token, to the end. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "(?s)((?:--|//)[^\\r\\n]*+|/\\*(?!\\+).*?\\*/)|/\\*.*?(?:\\*/|\\z)|'[^']*+'?|`[^`]*+`?|\"[^\"]*+\"?|[\\w$]++|\\S");

  private SqlTokens() {}

  /** A whole hint is one token. */
  public static List<MatchResult> withHints(String sql) {
    return TOKEN.matcher(sql).results().filter(token -> token.group(1) == null).toList();
  }

  static List<MatchResult> withoutHints(String sql) {
    return withHints(sql).stream().filter(token -> !token.group().startsWith("/*")).toList();
  }
}
