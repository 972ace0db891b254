package io.lakehop.load;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.util.Locale;

/**
 * What a run of events did.
 *
 * @param records those that Kafka acknowledged
 */
record EventResult(
    String topic,
    int partitions,
    long records,
    Duration elapsed,
    EventTimes times,
    Latency latency) {
  String text() {
    return String.format(
        Locale.ROOT,
        "%s: wrote %,d record%s in %.1f s (%,.0f/s). The topic has %d partition%s. Kafka's answers took %s.",
        topic,
        records,
        records == 1 ? "" : "s",
        seconds(),
        Progress.perSecond(records, elapsed),
        partitions,
        partitions == 1 ? "" : "s",
        latency.text());
  }

  String json() {
    ObjectNode json =
        JsonNodeFactory.instance
            .objectNode()
            .put("topic", topic)
            .put("partitions", partitions)
            .put("records", records)
            .put("seconds", seconds())
            .put("records_per_second", Math.round(Progress.perSecond(records, elapsed)));
    if (times instanceof EventTimes.Spread spread) {
      json.put("from", spread.from().toString()).put("span_millis", spread.span().toMillis());
    }
    latency.addTo(json);
    return json.toString();
  }

  private double seconds() {
    return elapsed.toMillis() / 1000.0;
  }
}
