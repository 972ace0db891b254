package io.lakehop.model.config;

import io.lakehop.model.config.Where.And;
import io.lakehop.model.config.Where.Comparison;
import io.lakehop.model.config.Where.Condition;
import io.lakehop.model.config.Where.IsNull;
import io.lakehop.model.config.Where.Literal;
import io.lakehop.model.config.Where.Not;
import io.lakehop.model.config.Where.Operator;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Parses a {@link Where}. {@code OR} and half of the comparisons become negations of the others.
 */
final class WhereParser {
  private static final int LONGEST = 100_000;
  private static final int DEEPEST = 50;
  private static final String NUMBER = "[+-]?(?:\\d{1,65}(?:\\.\\d{0,30})?|\\.\\d{1,30})(?![\\w.])";
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*+("
              + NUMBER
              + "|(?:'[^']*+')++|(?:`[^`]*+`)++|[\\p{L}\\p{N}_$]++|<=>|<>|!=|<=|>=|\\S)");
  private static final Set<String> KEYWORDS =
      Set.of("AND", "OR", "NOT", "IN", "IS", "NULL", "TRUE", "FALSE");

  private final List<String> tokens = new ArrayList<>();
  private int at;

  WhereParser(String text) {
    if (text.length() > LONGEST) {
      throw new IllegalArgumentException(
          "this is longer than %,d characters. Shorten it.".formatted(LONGEST));
    }
    for (Matcher next = TOKEN.matcher(text);
        next.lookingAt();
        next.region(next.end(), text.length())) {
      String upper = next.group(1).toUpperCase(Locale.ROOT);
      tokens.add(KEYWORDS.contains(upper) ? upper : next.group(1));
    }
  }

  Where parse() {
    Condition whole = or(0);
    if (at < tokens.size()) {
      throw expected("AND or OR");
    }
    return new Where(String.join(" ", tokens), whole);
  }

  private Condition or(int depth) {
    List<Condition> negated = new ArrayList<>();
    do {
      negated.add(new Not(and(depth)));
    } while (take("OR"));
    return new Not(new And(negated));
  }

  private Condition and(int depth) {
    List<Condition> parts = new ArrayList<>();
    do {
      parts.add(term(depth));
    } while (take("AND"));
    return new And(parts);
  }

  private Condition term(int depth) {
    if (depth > DEEPEST) {
      throw new IllegalArgumentException(
          "this is nested more than " + DEEPEST + " deep. Flatten it.");
    }
    if (take("NOT")) {
      return new Not(term(depth + 1));
    }
    if (take("(")) {
      Condition inner = or(depth + 1);
      require(")");
      return inner;
    }
    return test(column());
  }

  private Condition test(String column) {
    if (take("IS")) {
      boolean isNegated = take("NOT");
      require("NULL");
      return isNegated ? new Not(new IsNull(column)) : new IsNull(column);
    }
    if (take("NOT")) {
      require("IN");
      return new Not(in(column));
    }
    if (take("IN")) {
      return in(column);
    }
    String sign = peek();
    Operator operator =
        switch (sign) {
          case "=", "<>", "!=" -> Operator.IN;
          case "<", ">=" -> Operator.LESS;
          case ">", "<=" -> Operator.GREATER;
          default -> throw expected("one of = <> < <= > >= IN and IS NULL");
        };
    at++;
    Condition comparison = new Comparison(column, operator, List.of(literal()));
    return sign.length() == 1 ? comparison : new Not(comparison);
  }

  private Condition in(String column) {
    require("(");
    List<Literal> values = new ArrayList<>();
    do {
      values.add(literal());
    } while (take(","));
    require(")");
    return new Comparison(column, Operator.IN, values);
  }

  private String column() {
    String token = peek();
    boolean isQuoted = token.length() > 2 && token.startsWith("`");
    if (!isQuoted
        && (!token.matches("[\\p{L}\\p{N}_$]+")
            || token.matches(NUMBER)
            || KEYWORDS.contains(token))) {
      throw expected("a column's name");
    }
    at++;
    return isQuoted ? unquoted(token, "`") : token;
  }

  private Literal literal() {
    String token = peek();
    if (take("TRUE") || take("FALSE")) {
      return new Literal(token.equals("TRUE") ? "1" : "0", false);
    }
    if (token.equals("NULL")) {
      throw new IllegalArgumentException("nothing equals NULL. Write IS NULL or IS NOT NULL.");
    }
    boolean isQuoted = token.length() > 1 && token.startsWith("'");
    if (isQuoted && token.contains("\\")) {
      throw new IllegalArgumentException(
          "what a backslash means depends on MySQL's sql_mode. Leave it out, and write a quote as two quotes.");
    }
    if (!isQuoted && !token.matches(NUMBER)) {
      throw expected("a number, or text in single quotes");
    }
    at++;
    return new Literal(isQuoted ? unquoted(token, "'") : token, isQuoted);
  }

  private static String unquoted(String token, String quote) {
    return token.substring(1, token.length() - 1).replace(quote + quote, quote);
  }

  private String peek() {
    return at < tokens.size() ? tokens.get(at) : "";
  }

  private boolean take(String token) {
    boolean isNext = peek().equals(token);
    at += isNext ? 1 : 0;
    return isNext;
  }

  private void require(String token) {
    if (!take(token)) {
      throw expected(token);
    }
  }

  private IllegalArgumentException expected(String what) {
    return new IllegalArgumentException(
        "expected %s, and found %s. Compare columns with constants, and join that with AND, OR and NOT, as in `tenant <> 2 AND state IN ('paid', 'sent')`."
            .formatted(what, at < tokens.size() ? peek() : "the end"));
  }
}
