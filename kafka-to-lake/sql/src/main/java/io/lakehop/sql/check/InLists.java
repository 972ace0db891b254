package io.lakehop.sql.check;

import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getLength;
import static org.apache.flink.table.types.logical.utils.LogicalTypeChecks.getPrecision;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/**
 * Refuses an IN list in which Flink's implicit cast could change a value. Flink casts each value to
 * the type of the left side, unless both are of one kind. NOT IN, ANY, ALL and a WHEN with several
 * values have such lists too.
 */
final class InLists {
  /** More digits than any exact type has, on either side of the point. */
  private static final int MOST_DIGITS = 100;

  private InLists() {}

  static void check(SyntaxNode left, SyntaxNode list) {
    if (list.isList()) {
      list.parts().forEach(value -> checkValue(left, value));
    }
  }

  private static void checkValue(SyntaxNode left, SyntaxNode value) {
    if (left.kind().equals("ROW") && value.kind().equals("ROW")) {
      List<SyntaxNode> fields = left.parts();
      for (int i = 0; i < fields.size(); i++) {
        checkValue(fields.get(i), value.parts().get(i));
      }
      return;
    }
    LogicalType to = left.type().orElse(null);
    LogicalType from = value.type().orElse(null);
    if (to != null && from != null && !value.isNull() && !survives(value, from, to)) {
      String lost =
          value
              .number()
              .map(BigDecimal::toString)
              .or(() -> value.text().map("'%.100s'"::formatted))
              .orElseGet(() -> "every " + from.copy(true));
      throw value.refusal(
          "Flink casts the values of a list to the type on its left, %s, which can't hold %s. CAST the left side to a type that holds them all, such as %s, or compare with each value on its own."
              .formatted(to.copy(true), lost, wider(from, to)));
    }
  }

  private static boolean survives(SyntaxNode value, LogicalType from, LogicalType to) {
    if (from.is(to.getTypeRoot())
        || (from.is(LogicalTypeRoot.CHAR) && to.is(LogicalTypeRoot.VARCHAR))) {
      return true;
    }
    if (to.is(LogicalTypeFamily.EXACT_NUMERIC)) {
      // An integer that turns out too large fails at run time.
      return written(value)
          .map(number -> isExact(number, to))
          .orElseGet(() -> from.is(LogicalTypeFamily.INTEGER_NUMERIC) || Numbers.holds(to, from));
    }
    return switch (to.getTypeRoot()) {
      case FLOAT -> !from.is(LogicalTypeRoot.DOUBLE) || value.number().isPresent();
      case CHAR, BINARY -> false;
      case VARCHAR, VARBINARY -> getLength(to) >= longestText(value, from);
      case DATE -> value.text().filter(text -> text.strip().matches(".*[ T].*[1-9].*")).isEmpty();
      case TIMESTAMP_WITHOUT_TIME_ZONE, TIMESTAMP_WITH_LOCAL_TIME_ZONE ->
          !from.is(LogicalTypeFamily.TIMESTAMP) || getPrecision(from) <= getPrecision(to);
      default -> true;
    };
  }

  /** The value of a numeric literal, or of a text literal that spells a number. */
  private static Optional<BigDecimal> written(SyntaxNode value) {
    try {
      return value.number().or(() -> value.text().map(text -> new BigDecimal(text.strip())));
    } catch (NumberFormatException e) {
      return Optional.empty();
    }
  }

  private static boolean isExact(BigDecimal number, LogicalType type) {
    BigDecimal plain = number.stripTrailingZeros();
    return plain.scale() > -MOST_DIGITS
        && plain.scale() <= Numbers.scale(type)
        && Numbers.fits(plain, type);
  }

  private static int longestText(SyntaxNode value, LogicalType type) {
    return type.is(LogicalTypeRoot.BINARY)
        ? getLength(type)
        : value.number().map(number -> number.toPlainString().length()).orElse(MOST_DIGITS);
  }

  private static String wider(LogicalType from, LogicalType to) {
    if (to.is(LogicalTypeFamily.NUMERIC)) {
      return from.is(LogicalTypeFamily.APPROXIMATE_NUMERIC) ? "DOUBLE" : "DECIMAL(38, 10)";
    }
    if (to.is(LogicalTypeFamily.DATETIME)) {
      return "TIMESTAMP(9)";
    }
    return to.is(LogicalTypeFamily.BINARY_STRING) ? "BYTES" : "STRING";
  }
}
