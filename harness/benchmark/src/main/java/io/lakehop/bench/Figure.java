package io.lakehop.bench;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * One measurement of whole commands.
 *
 * @param value null if the work failed, and {@code what} then says why
 */
public record Figure(Scenario work, String what, @Nullable Double value, String unit) {
  /** Its line in a report. */
  public List<String> cells() {
    return value == null
        ? List.of(work.title(), "failed: " + what)
        : List.of(
            what, String.format(Locale.ROOT, value < 100 ? "%.2f %s" : "%,.0f %s", value, unit));
  }
}
