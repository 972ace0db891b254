package io.lakehop.iceberg.owner;

import io.lakehop.iceberg.write.OffsetRange;
import io.lakehop.model.position.Offsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Table;

/** Stores the latest event time of each Kafka partition of a stream in its ledger's properties. */
public final class EventTimes {
  private static final String TIMES = "lakehop.event-times";
  private static final String COMMITTED_AT = "lakehop.committed-at";

  private EventTimes() {}

  /** The table properties to commit with these offset ranges. */
  public static Map<String, String> after(Table ledger, List<Map<Integer, OffsetRange>> batches) {
    List<Long> times = new ArrayList<>(of(ledger));
    for (Map<Integer, OffsetRange> batch : batches) {
      batch.forEach(
          (partition, range) -> {
            while (range.eventTime() != OffsetRange.NO_TIME && times.size() <= partition) {
              times.add(OffsetRange.NO_TIME);
            }
            if (partition < times.size()) {
              times.set(partition, Math.max(times.get(partition), range.eventTime()));
            }
          });
    }
    return times.isEmpty()
        ? Map.of()
        : Map.of(
            TIMES, Offsets.format(times), COMMITTED_AT, Long.toString(System.currentTimeMillis()));
  }

  public static List<Long> of(Table ledger) {
    String times = ledger.properties().get(TIMES);
    return times == null ? List.of() : Offsets.parse(times);
  }

  public static long committedAt(Table ledger) {
    return Long.parseLong(
        ledger.properties().getOrDefault(COMMITTED_AT, Long.toString(Long.MAX_VALUE)));
  }
}
