package io.lakehop.load;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.Locale;

/**
 * What the {@code load} command did.
 *
 * @param filled the rows that the fill added to all tables
 * @param timed what the latency is of
 */
record LoadResult(String database, long filled, Report report, String timed) {
  String text() {
    if (report.changes() == 0) {
      return String.format(Locale.ROOT, "%s: filled %,d rows.", database, filled);
    }
    return String.format(
        Locale.ROOT,
        "%s: filled %,d rows, then inserted %,d, updated %,d and deleted %,d in %.1f s (%,.0f/s). %s took %s.",
        database,
        filled,
        report.inserted(),
        report.updated(),
        report.deleted(),
        seconds(),
        report.changesPerSecond(),
        timed,
        report.latency().text());
  }

  String json() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("database", database)
            .put("filled", filled)
            .put("inserted", report.inserted())
            .put("updated", report.updated())
            .put("deleted", report.deleted())
            .put("seconds", seconds())
            .put("changes_per_second", Math.round(report.changesPerSecond()));
    report.latency().addTo(json);
    return json.toString();
  }

  private double seconds() {
    return report.elapsed().toMillis() / 1000.0;
  }
}
