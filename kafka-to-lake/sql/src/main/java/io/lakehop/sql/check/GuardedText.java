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
import org.jspecify.annotations.Nullable;

/**
 * A statement's text, into which calls of {@link Guard} are inserted. The parser's positions may
 * leave out an expression's brackets, so they serve only to find the call, and the operand is found
 * by tokens. If that fails, the statement is refused.
 */
final class GuardedText {
  private static final Pattern LINE_BREAK = Pattern.compile("\r\n?|\n");

  private final String sql;
  private final List<MatchResult> tokens;
  private final int[] tokenStarts;
  private final int[] lineStarts;

  /** A set, since the validator copies some expressions. */
  private final Set<Guarded> guards = new LinkedHashSet<>();

  /** An operand's first and last token, and the limit of its {@link Guard} if it has one. */
  private record Guarded(int first, int last, @Nullable Long most) {}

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
              String closing = (guard.most == null ? "" : ", " + guard.most) + ")) ";
              insertions.merge(
                  tokens.get(guard.first).start(), " (" + Guard.NAME + "(", String::concat);
              insertions.merge(tokens.get(guard.last).end(), closing, String::concat);
            });
    return SqlRewriter.withInsertions(sql, insertions);
  }

  /** Guards the {@code x} of {@code CAST(x AS type)}. */
  void guardCastOperand(SyntaxNode cast, @Nullable Long most) {
    guardArgument(cast, "AS", 0, most);
  }

  void guardSecondArgument(SyntaxNode call, @Nullable Long most) {
    guardArgument(call, ",", 1, most);
  }

  private void guardArgument(SyntaxNode call, String separator, int index, @Nullable Long most) {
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
    guards.add(new Guarded(bounds.get(index) + 1, bounds.get(index + 1) - 1, most));
  }

  /** Guards the {@code n} of {@code INTERVAL n DAY}. */
  void guardCount(SyntaxNode interval, @Nullable Long most) {
    int last = tokenAt(interval, interval.parts().get(1).start()) - 1;
    int first = last;
    for (int depth = nesting(interval, first);
        depth < 0 || !word(interval, first - 1).matches("INTERVAL|[-+]");
        depth += nesting(interval, first)) {
      first--;
    }
    guards.add(new Guarded(first, last, most));
  }

  /** Guards the {@code n} of {@code n * INTERVAL '1' DAY}, which may stand on either side. */
  void guardFactor(SyntaxNode product, boolean isFirst, @Nullable Long most) {
    SyntaxNode interval = product.parts().get(isFirst ? 1 : 0);
    int step = isFirst ? -1 : 1;
    int star = tokenAt(product, isFirst ? interval.start() : interval.end());
    while (!word(product, star).equals("*")) {
      star += step;
    }
    int limit = tokenAt(product, isFirst ? product.start() : product.end());
    // Walk away from the star, to the product's own bracket or its last balanced token.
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
    guards.add(new Guarded(Math.min(far, star + step), Math.max(far, star + step), most));
  }

  private int nesting(SyntaxNode call, int at) {
    return switch (word(call, at)) {
      case "(", "[", "CASE" -> 1;
      case ")", "]", "END" -> -1;
      default -> 0;
    };
  }

  private int tokenAt(SyntaxNode call, SyntaxNode.Position position) {
    require(call, position.line() >= 1 && position.line() <= lineStarts.length);
    int found =
        Arrays.binarySearch(tokenStarts, lineStarts[position.line() - 1] + position.column() - 1);
    return found >= 0 ? found : -found - 2;
  }

  private String word(SyntaxNode call, int at) {
    require(call, at >= 0 && at < tokens.size());
    return tokens.get(at).group().toUpperCase(Locale.ROOT);
  }

  private static void require(SyntaxNode call, boolean isAsExpected) {
    if (!isAsExpected) {
      throw call.refusal(
          "The operand of %s can't be checked where it stands, and Flink could get it wrong. Give it a name in a subquery, and use that."
              .formatted(call.function()));
    }
  }
}
