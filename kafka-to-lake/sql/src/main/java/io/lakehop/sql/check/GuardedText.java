package io.lakehop.sql.check;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A statement's text, into which calls of {@link Guard} are put. The parser's positions may leave
 * out an expression's brackets, so they only find the call, and its tokens give the operand. If an
 * operand can't be found, the statement is refused.
 */
final class GuardedText {
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");

  private final String sql;
  private final List<MatchResult> tokens;
  private final int[] tokenStarts;
  private final int[] lineStarts;

  /** A set, since the validator copies some expressions. */
  private final Set<Guarded> guards = new LinkedHashSet<>();

  /** From the first token of an operand to its last. */
  private record Guarded(int first, int last, Guard.Call call) {}

  GuardedText(String sql) {
    this.sql = sql;
    this.tokens = SqlTokens.withoutHints(sql);
    this.tokenStarts = tokens.stream().mapToInt(MatchResult::start).toArray();
    this.lineStarts =
        IntStream.concat(
                IntStream.of(0), LINE_BREAK.matcher(sql).results().mapToInt(MatchResult::end))
            .toArray();
  }

  String guarded() {
    SortedMap<Integer, String> insertions = new TreeMap<>();
    guards.stream()
        .sorted(Comparator.comparingInt(guard -> guard.last - guard.first))
        .forEach(
            guard -> {
              insertions.merge(
                  tokens.get(guard.first).start(), guard.call.opening(), (in, out) -> out + in);
              insertions.merge(tokens.get(guard.last).end(), guard.call.closing(), String::concat);
            });
    return CheckedSql.withInsertions(sql, insertions);
  }

  /** The {@code x} of {@code CAST(x AS type)}. */
  void guardCastOperand(Syntax cast, Guard.Call guard) {
    guardArgument(cast, "AS", 0, guard);
  }

  void guardSecondArgument(Syntax call, Guard.Call guard) {
    guardArgument(call, ",", 1, guard);
  }

  private void guardArgument(Syntax call, String separator, int index, Guard.Call guard) {
    int name = tokenAt(call, call.start());
    while (word(call, name).matches("[({]|FN")) {
      name++;
    }
    require(call, word(call, name).replace("`", "").equals(call.function()));
    List<Integer> bounds = new ArrayList<>(List.of(name + 1));
    int depth = 1;
    for (int at = name + 2; depth > 0; at++) {
      depth += nesting(call, at);
      if (depth == 0 || (depth == 1 && word(call, at).equals(separator))) {
        bounds.add(at);
      }
    }
    require(call, index + 1 < bounds.size());
    guards.add(new Guarded(bounds.get(index) + 1, bounds.get(index + 1) - 1, guard));
  }

  /** The {@code n} of {@code INTERVAL n DAY}. */
  void guardCount(Syntax interval, Guard.Call guard) {
    int last = tokenAt(interval, interval.parts().get(1).start()) - 1;
    int first = last;
    for (int depth = nesting(interval, first);
        depth < 0 || !word(interval, first - 1).matches("INTERVAL|[-+]");
        depth += nesting(interval, first)) {
      first--;
    }
    guards.add(new Guarded(first, last, guard));
  }

  /** The {@code n} of {@code n * INTERVAL '1' DAY}, which may stand on either side. */
  void guardFactor(Syntax product, boolean isFirst, Guard.Call guard) {
    Syntax interval = product.parts().get(isFirst ? 1 : 0);
    int step = isFirst ? -1 : 1;
    int star = tokenAt(product, isFirst ? interval.start() : interval.end());
    while (!word(product, star).equals("*")) {
      star += step;
    }
    int limit = tokenAt(product, isFirst ? product.start() : product.end());
    // Away from the star, up to the product's own bracket or past its last, balanced token.
    int far = star;
    int depth = 0;
    while (depth > 0 || (limit - far) * step > 0) {
      depth += nesting(product, far + step) * step;
      if (depth < 0) {
        break;
      }
      far += step;
    }
    require(product, far != star);
    guards.add(new Guarded(Math.min(far, star + step), Math.max(far, star + step), guard));
  }

  private int nesting(Syntax call, int at) {
    return switch (word(call, at)) {
      case "(", "[", "CASE" -> 1;
      case ")", "]", "END" -> -1;
      default -> 0;
    };
  }

  private int tokenAt(Syntax call, Syntax.Position position) {
    require(call, position.line() >= 1 && position.line() <= lineStarts.length);
    int found =
        Arrays.binarySearch(tokenStarts, lineStarts[position.line() - 1] + position.column() - 1);
    return found >= 0 ? found : -found - 2;
  }

  private String word(Syntax call, int at) {
    require(call, at >= 0 && at < tokens.size());
    return tokens.get(at).group().toUpperCase(Locale.ROOT);
  }

  private static void require(Syntax call, boolean isAsExpected) {
    if (!isAsExpected) {
      throw StatementCheck.refusal(
          call,
          "The operand of %s can't be checked where it stands, and Flink could get it wrong. Give it a name in a subquery, and use that."
              .formatted(call.function()));
    }
  }
}
