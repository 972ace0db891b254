package io.lakehop.lake.consume;

import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.config.TopicConfig;

/**
 * Tells whether Kafka may have compacted away a tombstone that a mirror has yet to apply, which
 * would leave the deleted row in the lake for good.
 */
public final class TombstoneRetention {
  private TombstoneRetention() {}

  /**
   * True if an unread record is older than the tombstone retention. A table that was begun within
   * the retention is safe anyway, because a tombstone outlasts its row by that long.
   *
   * @param offsets the offsets that the table has stored
   * @param grace a lag that always counts as safe
   */
  public static boolean mayBeLost(
      KafkaClients clients,
      Admin admin,
      Feed feed,
      Table table,
      List<Long> offsets,
      Duration grace) {
    if (feed.mode() != Mode.MIRROR
        || table.currentSnapshot() == null
        || feed.remainingAfter(offsets) == 0) {
      return false;
    }
    String kept =
        clients.settings(admin, feed.topic()).apply(TopicConfig.DELETE_RETENTION_MS_CONFIG);
    // Some brokers don't give the setting, and some use -1 for no limit.
    if (!kept.matches("\\d{1,18}")) {
      return false;
    }
    long horizon = System.currentTimeMillis() - Math.max(Long.parseLong(kept), grace.toMillis());
    if (StoredOffsets.begunAt(table) >= horizon) {
      return false;
    }
    List<Long> ends = feed.endOffsets();
    OffsetSpec since = OffsetSpec.forTimestamp(horizon);
    List<Long> recent =
        clients.offsets(admin, feed.topic(), ends.size(), since, IsolationLevel.READ_UNCOMMITTED);
    // The offset after a table's last record is usually the marker of that record's transaction.
    return IntStream.range(0, ends.size())
        .anyMatch(
            partition -> {
              long next = Offsets.of(offsets, partition);
              return ends.get(partition) > next
                  && (recent.get(partition) < 0 || recent.get(partition) > next + 1);
            });
  }
}
