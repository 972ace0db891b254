package io.lakehop.mysql.ddl;

import io.lakehop.model.schema.TableName;
import io.lakehop.mysql.binlog.LoggedStatement;
import io.lakehop.mysql.binlog.SqlMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A lazy tokenizer for a statement's words, names, strings and symbols. It skips comments. */
final class Tokens {
  private static final String COMMENT = "\\*/|/\\*.*?\\*/|(?:--(?=[\\s\\p{Cntrl}]|$)|#)[^\\n]*+";

  /** Opens an executable comment. The server logs those that it skipped as plain comments. */
  private static final String MYSQL_CODE = "/\\*!(?:\\d{6}(?=\\s)|\\d{5})?";

  private static final String MARIADB_CODE = "/\\*M?!(?:\\d{5,6})?";
  private static final String BRACKETED = "\\[(?:[^\\]]++|\\]\\])*+\\]";
  private static final Pattern WORD = Pattern.compile("[\\w$\\x{80}-\\x{10FFFF}]++");
  private static final Map<SqlMode, Pattern> PATTERNS = new ConcurrentHashMap<>();

  private final Matcher matcher;
  private final String database;

  private final List<String> ahead = new ArrayList<>();
  private boolean ended;

  /** The statement has a form that is not known, or an effect that is not certain. */
  static final class Unreadable extends RuntimeException {
    private static final long serialVersionUID = 1L;
  }

  Tokens(LoggedStatement statement) {
    this.database = statement.database();
    this.matcher =
        PATTERNS.computeIfAbsent(statement.mode(), Tokens::pattern).matcher(statement.sql());

    if (take("SET", "STATEMENT")) {
      skipPast("FOR");
    }
  }

  static String[] keywords(String list) {
    return list.split("\\s+");
  }

  private static Pattern pattern(SqlMode mode) {
    boolean escapes = !mode.has(SqlMode.Flag.NO_BACKSLASH_ESCAPES);
    return Pattern.compile(
        String.join(
            "|",
            "(" + (mode.mariaDb() ? MARIADB_CODE : MYSQL_CODE) + "|" + COMMENT + ")",
            plain('`') + (mode.has(SqlMode.Flag.MSSQL) ? "|" + BRACKETED : ""),
            escapes ? escaped('\'') : plain('\''),
            escapes && !mode.has(SqlMode.Flag.ANSI_QUOTES) ? escaped('"') : plain('"'),
            WORD.pattern(),
            "[^\\s;]"),
        Pattern.DOTALL);
  }

  private static String plain(char quote) {
    return "Q(?:[^Q]++|QQ)*+Q".replace('Q', quote);
  }

  private static String escaped(char quote) {
    return "Q(?:[^Q\\\\]++|QQ|\\\\.)*+Q".replace('Q', quote);
  }

  /** Returns empty text beyond the end. */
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

  /** Takes one token, or a whole group if the next token is an opening bracket. */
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

  /** A word, a quoted name or a string. */
  String name() {
    if (!isQuoted(peek(0)) && !WORD.matcher(peek(0)).matches()) {
      throw new Unreadable();
    }
    return unquoted(next());
  }

  private static boolean isQuoted(String token) {
    return token.length() > 1 && "`\"'[".indexOf(token.charAt(0)) >= 0;
  }

  static String unquoted(String token) {
    if (!isQuoted(token)) {
      return token;
    }
    String quote = token.substring(token.length() - 1);
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
  }

  /** A dot before a name stands for the default database. */
  TableName table() {
    take("IF", "EXISTS");
    if (take(".")) {
      return new TableName(database, name());
    }
    String first = name();
    return take(".") ? new TableName(first, name()) : new TableName(database, first);
  }

  /** A column's name, without the table and the database that MariaDB allows before it. */
  String column() {
    take(".");
    String name = name();
    while (take(".")) {
      name = name();
    }
    return name;
  }

  /** Skips MariaDB's WAIT or NOWAIT option. */
  void skipWait() {
    if (!take("NOWAIT") && take("WAIT")) {
      next();
    }
  }

  void expectEnd() {
    if (!atEnd()) {
      throw new Unreadable();
    }
  }
}
