package io.lakehop.sql.derive;

import io.lakehop.iceberg.table.StoredOffsets;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.Table;

/**
 * One computation of a derived table, from empty state through all later steps and restores. It is
 * stored in the table as the text of {@link #generation}.
 *
 * @param deriverStartedAt when the {@code derive} process that began it started, in epoch millis
 * @param fingerprint the {@link DerivedQuery#fingerprint}
 * @param request the id of the last resync request before it, or empty
 */
record Computation(long deriverStartedAt, String id, String fingerprint, String request) {
  private static final Pattern TEXT = Pattern.compile("(\\d{1,18}) ([\\w-]+) (\\S+) (.*)");

  static Computation begin(long deriverStartedAt, String fingerprint, String request) {
    return new Computation(deriverStartedAt, UUID.randomUUID().toString(), fingerprint, request);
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

  /** The start time of the last {@code derive} process that wrote a table, or 0. */
  static long lastDeriver(Table table) {
    String label = table.properties().getOrDefault(ResultCommitOperator.DERIVED_BY, "0");
    long began = of(table).map(Computation::deriverStartedAt).orElse(0L);
    return Math.max(began, Long.parseLong(label.split(" ", 2)[0]));
  }

  String generation() {
    return deriverStartedAt + " " + id + " " + fingerprint + " " + request;
  }
}
