package io.lakehop.sql.check;

import java.math.BigDecimal;
import java.util.List;
import java.util.Optional;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

/** Checks the casts that can change a value in ways that {@link CodeRewriter} can't see. */
final class Casts {
  private Casts() {}

  static void check(SyntaxNode call, GuardedText text) {
    if (!call.function().matches("(TRY_)?CAST")) {
      return;
    }
    SyntaxNode value = call.parts().get(0);
    LogicalType from = value.type().orElse(null);
    LogicalType to = call.type().orElse(null);
    if (from == null || to == null || value.isNull()) {
      return;
    }
    checkMembers(call, value, from, to);
    if (call.kind().equals("CAST")
        && from.is(LogicalTypeRoot.DECIMAL)
        && to.is(LogicalTypeFamily.EXACT_NUMERIC)
        && !Numbers.holds(to, from)) {
      checkDecimal(call, value, to, text);
    }
  }

  /**
   * Flink casts a decimal constant unchecked, and compares it before rounding it. Any decimal may
   * become a constant once the planner merges views and filters, so each is guarded.
   */
  private static void checkDecimal(
      SyntaxNode call, SyntaxNode value, LogicalType to, GuardedText text) {
    checkFits(value, to);
    if (value.number().filter(written -> written.scale() <= Numbers.scale(to)).isEmpty()) {
      text.guardCastOperand(call, /* most= */ null);
    }
  }

  /**
   * An INSERT casts each value to its column's type, and Flink makes NULL of a literal that only
   * rounding makes too large, such as 99.96 for DECIMAL(3, 1).
   */
  static void checkInserted(SyntaxNode rows, List<LogicalType> columns) {
    if (rows.kind().matches("VALUES|UNION")) {
      rows.parts().forEach(part -> checkInserted(part, columns));
      return;
    }
    List<SyntaxNode> values = rows.kind().equals("SELECT") ? rows.selected() : rows.parts();
    if (rows.kind().matches("SELECT|ROW") && values.size() == columns.size()) {
      for (int i = 0; i < values.size(); i++) {
        SyntaxNode value = values.get(i);
        checkFits(value.kind().equals("AS") ? value.parts().get(0) : value, columns.get(i));
      }
    }
  }

  /** Flink reads text that is compared with a date as a date, and drops its time of day. */
  static void checkCompared(SyntaxNode comparison, List<SyntaxNode> operands) {
    if (operands.stream()
        .noneMatch(each -> each.type().filter(type -> type.is(LogicalTypeRoot.DATE)).isPresent())) {
      return;
    }
    for (SyntaxNode operand : operands) {
      // A cast that the validator has added has no position in the text.
      boolean isImplicit = operand.kind().equals("CAST") && operand.start().line() == 0;
      String text = (isImplicit ? operand.parts().get(0) : operand).text().orElse("");
      if (text.strip().matches("[\\d-]+[ T].*[1-9].*")) {
        throw comparison.refusal(
            "Flink would compare the date with '%s' and drop that time of day. CAST the date to TIMESTAMP, or leave the time out."
                .formatted(text));
      }
    }
  }

  private static void checkFits(SyntaxNode value, LogicalType type) {
    Optional<BigDecimal> written = value.number();
    if (written.isPresent() && !Numbers.fits(written.get(), type)) {
      throw value.refusal(
          "%s is too large for %s. Use a wider type, or TRY_CAST to get NULL."
              .formatted(written.get(), type.copy(true)));
    }
  }

  /** A row's fields are checked at run time, but the elements of a collection are not. */
  private static void checkMembers(
      SyntaxNode call, SyntaxNode value, LogicalType from, LogicalType to) {
    if (!from.is(to.getTypeRoot())) {
      return;
    }
    List<LogicalType> targets = to.getChildren();
    boolean isSpelledOut = value.kind().matches("(ARRAY|MAP)_VALUE_CONSTRUCTOR|ROW");
    int members = isSpelledOut ? value.parts().size() : targets.size();
    for (int i = 0; i < members && !targets.isEmpty(); i++) {
      SyntaxNode member = isSpelledOut ? value.parts().get(i) : value;
      LogicalType source = from.getChildren().get(i % targets.size());
      LogicalType target = targets.get(i % targets.size());
      if (!to.is(LogicalTypeRoot.ROW) && !member.isNull() && isLossy(member, source, target)) {
        throw call.refusal(
            "Flink would not notice if an element of type %s changed as it is cast to %s. Cast the elements one by one, as in ARRAY[CAST(a[1] AS %2$s)], or after an UNNEST."
                .formatted(source.copy(true), target.copy(true)));
      }
      checkMembers(call, member, source, target);
    }
  }

  private static boolean isLossy(SyntaxNode element, LogicalType from, LogicalType to) {
    if (from.is(LogicalTypeFamily.NUMERIC) && to.is(LogicalTypeFamily.INTEGER_NUMERIC)) {
      return element
          .number()
          .map(written -> !Numbers.fits(written, to))
          .orElseGet(() -> !Numbers.holdsWholePart(to, from));
    }
    // Flink would give a timestamp before 1970 the next day's date.
    return from.is(LogicalTypeRoot.TIMESTAMP_WITHOUT_TIME_ZONE)
        && to.isAnyOf(LogicalTypeRoot.DATE, LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE);
  }
}
