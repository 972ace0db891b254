package io.lakehop.sql.check;

import static java.util.stream.Collectors.joining;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.commons.lang3.EnumUtils;

/** Rewrites, in a statement's text, the calls that Flink gets wrong before there is a plan. */
final class SqlRewriter {

  private static final Pattern EXACT_NUMBER =
      Pattern.compile(
          "TINYINT|SMALLINT|INT|INTEGER|BIGINT|(DEC|DECIMAL|NUMERIC)(\\(\\d+(,\\d+)?\\))?");

  /** The number of tokens in {@code DECIMAL(38, 2)}. */
  private static final int LONGEST_TYPE = 6;

  private final List<MatchResult> tokens;
  private final SortedMap<Integer, String> insertions = new TreeMap<>();

  /** An open bracket, with the token indexes of the commas and each AS directly within it. */
  private record Call(String name, int open, List<Integer> separators) {}

  private SqlRewriter(String sql) {
    this.tokens = SqlTokens.withoutHints(sql);
  }

  static String of(String sql) {
    return withInsertions(sql, new SqlRewriter(sql).find());
  }

  static String withInsertions(String sql, SortedMap<Integer, String> insertions) {
    StringBuilder text = new StringBuilder();
    int copied = 0;
    for (Map.Entry<Integer, String> next : insertions.entrySet()) {
      text.append(sql, copied, next.getKey()).append(next.getValue());
      copied = next.getKey();
    }
    return text.append(sql, copied, sql.length()).toString();
  }

  private SortedMap<Integer, String> find() {
    boolean hasHaving = tokens.stream().anyMatch(token -> token.group().equalsIgnoreCase("HAVING"));
    Deque<Call> calls = new ArrayDeque<>();
    for (int at = 1; at < tokens.size(); at++) {
      String word = word(at);
      if (word.equals("(") || word.equals("[")) {
        calls.push(new Call(word(at - 1), at, new ArrayList<>()));
        if (hasHaving
            && word.equals("(")
            && EnumUtils.isValidEnum(ExactSum.Kind.class, word(at - 1))) {
          // HAVING recognizes an aggregate only if no built-in function has the same name.
          insertions.put(tokens.get(at - 1).end(), ExactSum.SUFFIX);
        }
      } else if (!calls.isEmpty() && (word.equals(",") || word.equals("AS"))) {
        calls.element().separators.add(at);
      } else if (!calls.isEmpty() && (word.equals(")") || word.equals("]"))) {
        rewrite(calls.pop(), at);
      }
    }
    return insertions;
  }

  private void rewrite(Call call, int close) {
    List<Integer> separators = call.separators;
    if (call.name.matches("`?(LAG|LEAD)`?") && separators.size() == 2) {
      // Given a default that is not NULL, Flink assumes that the result is never NULL.
      wrap(separators.get(1), "CASE WHEN TRUE THEN ", close, " END");
    } else if (call.name.equals("TRY_CAST") && separators.size() == 1) {
      int as = separators.get(0);
      String type =
          IntStream.range(as + 1, close)
              .limit(LONGEST_TYPE + 1)
              .mapToObj(this::word)
              .collect(joining());
      if (EXACT_NUMBER.matcher(type).matches()) {
        wrap(call.open, NullIfTooLarge.NAME + "(", as, ", CAST(NULL AS " + type + ")) ");
      }
    }
  }

  /** Wraps the text between two tokens, unless it is a bare NULL, which has no type to check. */
  private void wrap(int after, String opening, int before, String closing) {
    if (before == after + 2 && word(after + 1).equals("NULL")) {
      return;
    }
    insertions.merge(tokens.get(after).end(), opening, String::concat);
    insertions.merge(tokens.get(before).start(), closing, String::concat);
  }

  private String word(int at) {
    return tokens.get(at).group().toUpperCase(Locale.ROOT);
  }
}
