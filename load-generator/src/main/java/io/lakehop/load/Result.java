package io.lakehop.load;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.lakehop.load.events.EventPlan;
import io.lakehop.load.events.EventTimes;
import io.lakehop.load.shop.Report;
import io.lakehop.model.text.Output;
import java.time.Duration;
import java.util.Locale;

/** What a load command did, as a sentence and as JSON. */
record Result(String text, String json) {
  /**
   * The result of filling and changing the shop.
   *
   * @param filled the rows that the fill added to all tables
   * @param timed names what the latency measures
   */
  static Result ofShop(String database, long filled, Report report, String timed) {
    String text = String.format(Locale.ROOT, "%s: filled %,d rows", database, filled);
    if (report.changes() > 0) {
      text +=
          String.format(
              Locale.ROOT,
              ", then inserted %,d, updated %,d and deleted %,d in %.1f s (%,.0f/s). %s took %s",
              report.inserted(),
              report.updated(),
              report.deleted(),
              seconds(report.elapsed()),
              report.changesPerSecond(),
              timed,
              report.latency().text());
    }
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("database", database)
            .put("filled", filled)
            .put("inserted", report.inserted())
            .put("updated", report.updated())
            .put("deleted", report.deleted())
            .put("seconds", seconds(report.elapsed()))
            .put("changes_per_second", Math.round(report.changesPerSecond()));
    report.latency().addTo(json);
    return new Result(text + ".", json.toString());
  }

  static Result ofEvents(String topic, EventTimes times, EventPlan.Sent sent) {
    String text =
        String.format(
            Locale.ROOT,
            "%s: wrote %s in %.1f s (%,.0f/s). The topic has %d partition%s. Kafka's answers took %s.",
            topic,
            Output.count(sent.records(), "record"),
            seconds(sent.elapsed()),
            sent.perSecond(),
            sent.partitions(),
            sent.partitions() == 1 ? "" : "s",
            sent.latency().text());
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("topic", topic)
            .put("partitions", sent.partitions())
            .put("records", sent.records())
            .put("seconds", seconds(sent.elapsed()))
            .put("records_per_second", Math.round(sent.perSecond()));
    if (times instanceof EventTimes.Spread spread) {
      json.put("from", spread.from().toString()).put("span_millis", spread.span().toMillis());
    }
    sent.latency().addTo(json);
    return new Result(text, json.toString());
  }

  private static double seconds(Duration elapsed) {
    return elapsed.toMillis() / 1000.0;
  }
}
