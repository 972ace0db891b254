package io.lakehop.sql.derive;

import io.lakehop.iceberg.table.StoredOffsets;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;

/**
 * One computing of a derived table, from its start through all its steps. Its text is the table's
 * generation.
 *
 * @param deriverStartedAt when the {@code derive} that began it was started, in epoch milliseconds
 * @param query the {@link DerivedQuery#fingerprint}
 * @param request the id of the last resync before it, or empty
 */
record Computation(long deriverStartedAt, String id, String query, String request) {
  private static final Pattern TEXT = Pattern.compile("(\\d{1,18}) ([\\w-]+) (\\S+) (.*)");

  static Computation begin(long deriverStartedAt, String query, String request) {
    return new Computation(deriverStartedAt, UUID.randomUUID().toString(), query, request);
  }

  /** Empty for a table that is not derived. */
  static Optional<Computation> of(Table table) {
    Matcher text = TEXT.matcher(StoredOffsets.generation(table).orElse(""));
    return text.matches()
        ? Optional.of(
            new Computation(
                Long.parseLong(text.group(1)), text.group(2), text.group(3), text.group(4)))
        : Optional.empty();
  }

  /** When the last {@code derive} to have written a table was started, or 0. */
  static long lastDeriver(Table table) {
    return Math.max(
        of(table).map(Computation::deriverStartedAt).orElse(0L),
        Long.parseLong(
            table.properties().getOrDefault(StepOperator.DERIVED_BY, "0").split(" ", 2)[0]));
  }

  String generation() {
    return deriverStartedAt + " " + id + " " + query + " " + request;
  }
}
