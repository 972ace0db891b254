package io.lakehop.lake.consume;

import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.lake.table.SourceTopic;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.state.TableCut;
import java.time.Duration;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.TopicConfig;

/**
 * Tells what Kafka's compaction may have removed from a mirror's topics.
 *
 * @param feed the source's, which may end elsewhere
 */
public record TopicCompaction(KafkaClients clients, Admin admin, SourceTopic source, Feed feed) {

  /**
   * Whether a tombstone may be gone that a table has yet to apply, which would leave the deleted
   * row in the lake for good. That is so if an unread record is older than the tombstone retention.
   * A table that was begun within the retention is safe anyway, because a tombstone outlasts its
   * row by that long.
   *
   * @param offsets the offsets that the table has stored
   * @param grace a lag that always counts as safe
   */
  public boolean mayHaveLostTombstones(Table table, List<Long> offsets, Duration grace) {
    if (table.currentSnapshot() == null
        || feed.remainingAfter(offsets) == 0
        || !losesTombstones()) {
      return false;
    }
    // Some brokers don't give the setting, and some use -1 for no limit.
    Duration kept = setting(TopicConfig.DELETE_RETENTION_MS_CONFIG).orElse(null);
    if (kept == null) {
      return false;
    }
    long horizon = System.currentTimeMillis() - Math.max(kept.toMillis(), grace.toMillis());
    return StoredOffsets.begunAt(table) < horizon && hasOlder(offsets, feed.endOffsets(), horizon);
  }

  /** Others' topics are often not compacted, and then lose records only from their beginning. */
  private boolean losesTombstones() {
    return feed.mode() == Mode.MIRROR
        || (feed.mode() == Mode.STREAM_MIRROR
            && !feed.hasSeveralTopics()
            && clients
                .settings(admin, feed.topic())
                .apply(TopicConfig.CLEANUP_POLICY_CONFIG)
                .equals(TopicConfig.CLEANUP_POLICY_COMPACT));
  }

  /** The least age of a record that compaction removes, or lets replace another. */
  public Duration lag() {
    return setting(TopicConfig.MIN_COMPACTION_LAG_MS_CONFIG).orElse(Duration.ZERO);
  }

  /**
   * Whether the records that were read up to a cut add up to the MySQL table there. They don't once
   * a record after the cut has replaced one before it. Ask this after the reading.
   *
   * @param lag gives what {@link #lag} does
   */
  public boolean isExact(TableCut cut, Supplier<Duration> lag) {
    if (!cut.isLive() || feed.mode() != Mode.MIRROR) {
      return cut.isLive();
    }
    long horizon = System.currentTimeMillis() - lag.get().toMillis();
    if (cut.writtenAt() > horizon) {
      return true;
    }
    // Each partition ends in a transaction's marker.
    List<Long> ends =
        offsets(OffsetSpec.latest(), IsolationLevel.READ_COMMITTED).stream()
            .map(end -> end - 1)
            .toList();
    return !hasOlder(cut.ends(), ends, horizon);
  }

  /** The least value that any of the topics has. */
  private Optional<Duration> setting(String name) {
    return clients
        .settings(
            admin, source.openPartitions().values().stream().map(TopicPartition::topic).toList())
        .stream()
        .flatMap(settings -> durationOf(settings.apply(name)).stream())
        .min(Comparator.naturalOrder());
  }

  /** Empty for a setting that the broker does not give, or that has no limit. */
  public static Optional<Duration> durationOf(String millis) {
    return Optional.of(millis)
        .filter(text -> text.matches("\\d{1,18}"))
        .map(text -> Duration.ofMillis(Long.parseLong(text)));
  }

  /** Whether a record between the offsets was sent before an epoch millisecond. */
  private boolean hasOlder(List<Long> from, List<Long> to, long horizon) {
    List<Long> recent =
        offsets(OffsetSpec.forTimestamp(Math.max(0, horizon)), IsolationLevel.READ_UNCOMMITTED);
    // The offset after a table's last record is usually the marker of that record's transaction.
    return IntStream.range(0, to.size())
        .anyMatch(
            partition -> {
              long next = Offsets.of(from, partition);
              return !source.withFeed(feed).isGone(partition)
                  && to.get(partition) > next
                  && (recent.get(partition) < 0 || recent.get(partition) > next + 1);
            });
  }

  private List<Long> offsets(OffsetSpec spec, IsolationLevel isolation) {
    SortedMap<Integer, TopicPartition> open = new TreeMap<>(source.withFeed(feed).openPartitions());
    Iterator<Long> listed =
        clients.offsets(admin, List.copyOf(open.values()), spec, isolation).iterator();
    return IntStream.range(0, feed.endOffsets().size())
        .mapToObj(at -> open.containsKey(at) ? listed.next() : (Long) 0L)
        .toList();
  }
}
