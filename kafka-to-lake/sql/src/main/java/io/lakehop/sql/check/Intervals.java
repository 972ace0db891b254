package io.lakehop.sql.check;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Keeps intervals within a million years. Flink counts a date's days and an interval's months in 32
 * bits, which wrap around in silence not far beyond that.
 */
final class Intervals {
  static final String TOO_LONG =
      "An interval may span a million years at most, since Flink's dates wrap around beyond that. Check its unit, or leave such rows out with CASE.";

  private static final double MOST_YEARS = 1e6;
  private static final double DAY = 1 / 365.2425;
  private static final double SECOND = DAY / 86_400;

  private static final Map<String, Long> LARGEST =
      Map.of("TINYINT", 1L << 7, "SMALLINT", 1L << 15, "INTEGER", 1L << 31);

  /** What can make an interval of a number. */
  private static final Set<String> MAKERS = Set.of("*", "INTERVAL", "CAST", "TRY_CAST");

  private Intervals() {}

  static void check(Syntax node, GuardedText text) {
    if (node.function().equals("TIMESTAMPADD")) {
      List<Syntax> parts = node.parts();
      limit(parts.get(1), years(parts.get(0)), guard -> text.guardSecondArgument(node, guard));
    } else if ((node.interval().isPresent() || MAKERS.contains(node.function()))
        && isInterval(node)) {
      checkTimes(1, node, text);
    }
  }

  /** Checks an interval that the expression around it multiplies by a constant factor. */
  private static void checkTimes(double factor, Syntax node, GuardedText text) {
    List<Syntax> parts = node.parts();
    if (constantYears(node).filter(years -> factor * years > MOST_YEARS).isPresent()) {
      throw StatementCheck.refusal(node, TOO_LONG);
    }
    if (node.kind().equals("TIMES")) {
      checkProduct(factor, node, text);
    } else if (node.kind().equals("INTERVAL")) {
      limit(parts.get(0), factor * years(parts.get(1)), guard -> text.guardCount(node, guard));
    } else if (node.function().matches("(TRY_)?CAST")
        && parts.get(0).typeName().matches(".*INT|INTEGER|DECIMAL")
        && !parts.get(0).isNull()) {
      checkCast(factor, node, text);
    } else if (factor != 1) {
      parts.stream().filter(Intervals::isInterval).forEach(part -> checkTimes(factor, part, text));
    }
  }

  private static void checkProduct(double factor, Syntax product, GuardedText text) {
    boolean numberIsFirst = isInterval(product.parts().get(1));
    Syntax number = product.parts().get(numberIsFirst ? 0 : 1);
    Syntax interval = product.parts().get(numberIsFirst ? 1 : 0);
    Optional<BigDecimal> written = number.number();
    if (written.isPresent()) {
      checkTimes(factor * written.get().abs().doubleValue(), interval, text);
      return;
    }
    Optional<Double> years = constantYears(interval);
    if (years.isEmpty()) {
      throw StatementCheck.refusal(
          product,
          "Flink would not notice if this product grew too long for a date. Multiply the numbers first, and then an interval that is written out, as in (a * b) * INTERVAL '1' DAY.");
    }
    limit(number, factor * years.get(), guard -> text.guardFactor(product, numberIsFirst, guard));
  }

  /** Unless the number is written out, Flink takes it for months or for milliseconds. */
  private static void checkCast(double factor, Syntax cast, GuardedText text) {
    Syntax number = cast.parts().get(0);
    Syntax unit = cast.parts().get(1);
    boolean isWritten = cast.kind().equals("CAST") && number.number().isPresent();
    if (!isWritten && !cast.typeName().equals("INTERVAL_MONTH")) {
      throw StatementCheck.refusal(
          cast,
          "Flink ignores the unit when it casts a number to an interval. Write n * INTERVAL '1' %s."
              .formatted(unit.unit()));
    }
    limit(number, factor * years(unit), guard -> text.guardCastOperand(cast, guard));
  }

  /** Refuses or guards a number that counts steps of so many years. */
  private static void limit(Syntax count, double years, Consumer<Guard.Call> guard) {
    long most = (long) (MOST_YEARS / years);
    Optional<BigDecimal> written = count.number();
    if (written.isPresent()) {
      if (written.get().abs().doubleValue() > most) {
        throw StatementCheck.refusal(count, TOO_LONG);
      }
    } else if (!count.isNull() && LARGEST.getOrDefault(count.typeName(), Long.MAX_VALUE) > most) {
      guard.accept(Guard.call(most));
    }
  }

  /** The length of an interval that is made of literals, or a bound on it. */
  private static Optional<Double> constantYears(Syntax node) {
    List<Syntax> parts = node.parts();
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
  private static double yearsPerCount(Syntax literal) {
    return literal.typeName().matches(".*(YEAR|MONTH)") ? 1 / 12.0 : SECOND / 1000;
  }

  /** A unit's length in years. No BIGINT count of a unit below milliseconds nears the limit. */
  private static double years(Syntax unit) {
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

  private static boolean isInterval(Syntax node) {
    return node.typeName().startsWith("INTERVAL");
  }
}
