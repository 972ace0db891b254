package io.lakehop.sql.check;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongConsumer;

/**
 * Keeps intervals within a million years. Flink counts a date's days and an interval's months in 32
 * bits, which silently overflow not far beyond that.
 */
final class Intervals {
  static final String TOO_LONG =
      "An interval may span a million years at most, since Flink's dates wrap around beyond that. Check its unit, or leave such rows out with CASE.";

  private static final double MOST_YEARS = 1e6;
  private static final double DAY = 1 / 365.2425;
  private static final double SECOND = DAY / 86_400;

  private static final Map<String, Long> LARGEST =
      Map.of("TINYINT", 1L << 7, "SMALLINT", 1L << 15, "INTEGER", 1L << 31);

  /** The operators that can turn a number into an interval. */
  private static final Set<String> MAKERS = Set.of("*", "INTERVAL", "CAST", "TRY_CAST");

  private Intervals() {}

  static void check(SyntaxNode node, GuardedText text) {
    if (node.function().equals("TIMESTAMPADD")) {
      List<SyntaxNode> parts = node.parts();
      limit(parts.get(1), years(parts.get(0)), most -> text.guardSecondArgument(node, most));
    } else if ((node.interval().isPresent() || MAKERS.contains(node.function()))
        && isInterval(node)) {
      checkTimes(1, node, text);
    }
  }

  /** Checks an interval that the expression around it multiplies by a constant factor. */
  private static void checkTimes(double factor, SyntaxNode node, GuardedText text) {
    List<SyntaxNode> parts = node.parts();
    if (constantYears(node).filter(years -> factor * years > MOST_YEARS).isPresent()) {
      throw node.refusal(TOO_LONG);
    }
    if (node.kind().equals("TIMES")) {
      checkProduct(factor, node, text);
    } else if (node.kind().equals("INTERVAL")) {
      limit(parts.get(0), factor * years(parts.get(1)), most -> text.guardCount(node, most));
    } else if (node.function().matches("(TRY_)?CAST")
        && parts.get(0).typeName().matches(".*INT|INTEGER|DECIMAL")
        && !parts.get(0).isNull()) {
      checkCast(factor, node, text);
    } else if (factor != 1) {
      parts.stream().filter(Intervals::isInterval).forEach(part -> checkTimes(factor, part, text));
    }
  }

  private static void checkProduct(double factor, SyntaxNode product, GuardedText text) {
    boolean numberIsFirst = isInterval(product.parts().get(1));
    SyntaxNode number = product.parts().get(numberIsFirst ? 0 : 1);
    SyntaxNode interval = product.parts().get(numberIsFirst ? 1 : 0);
    Optional<BigDecimal> written = number.number();
    if (written.isPresent()) {
      checkTimes(factor * written.get().abs().doubleValue(), interval, text);
      return;
    }
    Optional<Double> years = constantYears(interval);
    if (years.isEmpty()) {
      throw product.refusal(
          "Flink would not notice if this product grew too long for a date. Multiply the numbers first, and then an interval that is written out, as in (a * b) * INTERVAL '1' DAY.");
    }
    limit(number, factor * years.get(), most -> text.guardFactor(product, numberIsFirst, most));
  }

  /** Flink reads a number that is no literal as months or milliseconds, whatever the unit. */
  private static void checkCast(double factor, SyntaxNode cast, GuardedText text) {
    SyntaxNode number = cast.parts().get(0);
    SyntaxNode unit = cast.parts().get(1);
    boolean isWritten = cast.kind().equals("CAST") && number.number().isPresent();
    if (!isWritten && !cast.typeName().equals("INTERVAL_MONTH")) {
      throw cast.refusal(
          "Flink ignores the unit when it casts a number to an interval. Write n * INTERVAL '1' %s."
              .formatted(unit.unit()));
    }
    limit(number, factor * years(unit), most -> text.guardCastOperand(cast, most));
  }

  /** Refuses or guards a count of units that are each {@code years} long. */
  private static void limit(SyntaxNode count, double years, LongConsumer guard) {
    long most = (long) (MOST_YEARS / years);
    Optional<BigDecimal> written = count.number();
    if (written.isPresent()) {
      if (written.get().abs().doubleValue() > most) {
        throw count.refusal(TOO_LONG);
      }
    } else if (!count.isNull() && LARGEST.getOrDefault(count.typeName(), Long.MAX_VALUE) > most) {
      guard.accept(most);
    }
  }

  /** The length in years of an interval that is made of literals, or an upper bound on it. */
  private static Optional<Double> constantYears(SyntaxNode node) {
    List<SyntaxNode> parts = node.parts();
    return switch (node.kind()) {
      case "MINUS_PREFIX", "PLUS_PREFIX" -> constantYears(parts.get(0));
      case "PLUS", "MINUS" ->
          constantYears(parts.get(0)).flatMap(a -> constantYears(parts.get(1)).map(b -> a + b));
      case "TIMES" ->
          constantYears(parts.get(0)).flatMap(a -> constantYears(parts.get(1)).map(b -> a * b));
      case "INTERVAL" -> constantYears(parts.get(0)).map(count -> count * years(parts.get(1)));
      default ->
          node.interval()
              .map(length -> length.doubleValue() * yearsPerCount(node))
              .or(() -> node.number().map(BigDecimal::doubleValue))
              .map(Math::abs);
    };
  }

  /** Flink holds an interval literal as a count of months, or of milliseconds. */
  private static double yearsPerCount(SyntaxNode literal) {
    return literal.typeName().matches(".*(YEAR|MONTH)") ? 1 / 12.0 : SECOND / 1000;
  }

  /** A unit's length in years. No BIGINT count of a unit below milliseconds nears the limit. */
  private static double years(SyntaxNode unit) {
    return switch (unit.unit()) {
      case "YEAR" -> 1;
      case "QUARTER" -> 0.25;
      case "MONTH" -> 1 / 12.0;
      case "WEEK" -> 7 * DAY;
      case "DAY" -> DAY;
      case "HOUR" -> DAY / 24;
      case "MINUTE" -> 60 * SECOND;
      case "SECOND" -> SECOND;
      case "MILLISECOND" -> SECOND / 1000;
      default -> 0;
    };
  }

  private static boolean isInterval(SyntaxNode node) {
    return node.typeName().startsWith("INTERVAL");
  }
}
