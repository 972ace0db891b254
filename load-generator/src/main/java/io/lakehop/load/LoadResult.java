package io.lakehop.load;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import java.util.Locale;

/**
 * What the {@code load} command did.
 *
 * @param filled the rows that the fill added to all tables
 */
record LoadResult(String database, long filled, Report report) {
  String text() {
    if (report.changes() == 0) {
      return String.format(Locale.ROOT, "%s: filled %,d rows.", database, filled);
    }
    return String.format(
        Locale.ROOT,
        "%s: filled %,d rows, then inserted %,d, updated %,d and deleted %,d in %.1f s (%,.0f/s).",
        database,
        filled,
        report.inserted(),
        report.updated(),
        report.deleted(),
        seconds(),
        report.changesPerSecond());
  }

  String json() {
    return JsonNodeFactory.instance
        .objectNode()
        .put("database", database)
        .put("filled", filled)
        .put("inserted", report.inserted())
        .put("updated", report.updated())
        .put("deleted", report.deleted())
        .put("seconds", seconds())
        .put("changes_per_second", Math.round(report.changesPerSecond()))
        .toString();
  }

  private double seconds() {
    return report.elapsed().toMillis() / 1000.0;
  }
}
