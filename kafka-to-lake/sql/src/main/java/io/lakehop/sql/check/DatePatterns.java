package io.lakehop.sql.check;

import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/** Refuses MySQL's patterns, such as {@code %Y-%m}, which Flink would read as Java's. */
final class DatePatterns {
  private static final Set<String> FUNCTIONS =
      Set.of("DATE_FORMAT", "FROM_UNIXTIME", "UNIX_TIMESTAMP", "TO_DATE", "TO_TIMESTAMP");

  private static final Pattern QUOTED = Pattern.compile("'[^']*+'");
  private static final Pattern SPECIFIER = Pattern.compile("%\\p{Alpha}");

  private DatePatterns() {}

  static void check(SyntaxNode call, GuardedText text) {
    if (!FUNCTIONS.contains(call.function()) || call.parts().size() != 2) {
      return;
    }
    SyntaxNode pattern = call.parts().get(1);
    Optional<String> fault = pattern.text().flatMap(DatePatterns::faultOf);
    if (fault.isPresent()) {
      throw pattern.refusal(fault.get());
    }
    if (pattern.text().isEmpty() && !pattern.isNull()) {
      text.guardSecondArgument(call, /* most= */ null);
    }
  }

  static Optional<String> faultOf(String pattern) {
    return pattern.indexOf('%') >= 0
            && SPECIFIER.matcher(QUOTED.matcher(pattern).replaceAll("''")).find()
        ? Optional.of(
            "'%.100s' is a pattern of MySQL's, and dates take Java's here: write 'yyyy-MM-dd HH:mm:ss' for '%%Y-%%m-%%d %%H:%%i:%%s'. For a percent sign before a letter, write ''%%''."
                .formatted(pattern))
        : Optional.empty();
  }
}
