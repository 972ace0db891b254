package io.lakehop.cdc.ddl;

import io.lakehop.cdc.binlog.LoggedStatement;
import io.lakehop.contract.wire.TableName;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A statement's words, names, strings and signs, without its comments. They are cut on demand. */
final class Tokens {
  private static final String COMMENT = "(/\\*M?!\\d*+|\\*/|/\\*.*?\\*/|(?:--\\s|#)[^\\n]*+)";
  private static final String WORD = "[\\w$\\x{80}-\\x{10FFFF}]++";
  private static final Pattern USUAL = pattern(escaped('\''), escaped('"'));
  private static final Pattern ANSI = pattern(escaped('\''), plain('"'));
  private static final Pattern UNESCAPED = pattern(plain('\''), plain('"'));

  private final Matcher matcher;
  private final String database;
  private final List<String> ahead = new ArrayList<>();
  private boolean ended;

  /** The statement is not of a form that we know. */
  static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  Tokens(LoggedStatement statement) {
    Pattern pattern = statement.has(LoggedStatement.Mode.ANSI_QUOTES) ? ANSI : USUAL;
    this.database = statement.database();
    this.matcher =
        (statement.has(LoggedStatement.Mode.NO_BACKSLASH_ESCAPES) ? UNESCAPED : pattern)
            .matcher(statement.sql());
    if (take("SET", "STATEMENT")) {
      skipPast("FOR");
    }
  }

  private static Pattern pattern(String singleQuoted, String doubleQuoted) {
    return Pattern.compile(
        String.join("|", COMMENT, plain('`'), singleQuoted, doubleQuoted, WORD, "[^\\s;]"),
        Pattern.DOTALL);
  }

  private static String plain(char quote) {
    return "Q(?:[^Q]++|QQ)*+Q".replace('Q', quote);
  }

  private static String escaped(char quote) {
    return "Q(?:[^Q\\\\]++|QQ|\\\\.)*+Q".replace('Q', quote);
  }

  /** Empty at the end. */
  String peek(int distance) {
    while (ahead.size() <= distance && !ended) {
      ended = !matcher.find();
      if (!ended && matcher.group(1) == null) {
        ahead.add(matcher.group());
      }
    }
    return distance < ahead.size() ? ahead.get(distance) : "";
  }

  String next() {
    return atEnd() ? "" : ahead.remove(0);
  }

  /** The next token, in upper case. */
  String word() {
    return next().toUpperCase(Locale.ROOT);
  }

  boolean atEnd() {
    return peek(0).isEmpty();
  }

  boolean isAt(String... oneOf) {
    return Stream.of(oneOf).anyMatch(peek(0)::equalsIgnoreCase);
  }

  /** Takes all of these words, or none. */
  boolean take(String... words) {
    for (int i = 0; i < words.length; i++) {
      if (!words[i].equalsIgnoreCase(peek(i))) {
        return false;
      }
    }
    ahead.subList(0, words.length).clear();
    return true;
  }

  boolean takeAny(String... oneOf) {
    return Stream.of(oneOf).anyMatch(this::take);
  }

  void expect(String... words) {
    if (!take(words)) {
      throw new Unreadable();
    }
  }

  void skipPast(String word) {
    while (!atEnd() && !take(word)) {
      next();
    }
  }

  /** Takes one token, or all up to the bracket that closes the next one. */
  List<String> unit() {
    List<String> taken = new ArrayList<>();
    int depth = 0;
    do {
      String token = next();
      depth += token.equals("(") ? 1 : token.equals(")") ? -1 : 0;
      taken.add(token);
    } while (depth > 0 && !atEnd());
    return taken;
  }

  /** Whether an item of a list ends here. */
  boolean atBreak() {
    return atEnd() || isAt(",", ")");
  }

  String name() {
    return unquoted(next());
  }

  static String unquoted(String token) {
    if (token.length() < 2 || "`\"'".indexOf(token.charAt(0)) < 0) {
      return token;
    }
    String quote = token.substring(0, 1);
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
  }

  TableName table() {
    take("IF", "EXISTS");
    String first = name();
    return take(".") ? new TableName(first, name()) : new TableName(database, first);
  }
}
