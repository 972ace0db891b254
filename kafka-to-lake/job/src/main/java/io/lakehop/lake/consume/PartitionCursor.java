package io.lakehop.lake.consume;

import io.lakehop.lake.decode.TopicRecord;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.schema.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A table's position in one partition. It passes on no record at or past its limit, and holds
 * records back while the rate limit is used up.
 */
final class PartitionCursor {
  final TopicPartition partition;
  private long next;
  private long limit;
  private List<TopicRecord> held = List.of();

  PartitionCursor(TopicPartition partition, long next) {
    this.partition = partition;
    this.next = next;
    this.limit = next;
  }

  long next() {
    return next;
  }

  void limitTo(long offset) {
    limit = offset;
  }

  boolean isAtLimit() {
    return next >= limit;
  }

  boolean isHolding() {
    return !held.isEmpty();
  }

  long heldBytes() {
    return held.stream().mapToLong(TopicRecord::bytes).sum();
  }

  /** Takes newly polled records. The previous ones must all have been released. */
  void hold(List<ConsumerRecord<byte[], byte[]>> records, TargetTable target) {
    Mode mode = target.feed().mode();
    boolean withEvent = target.needsEvents();
    List<TopicRecord> changes = new ArrayList<>(records.size());
    for (ConsumerRecord<byte[], byte[]> record : records) {
      changes.add(TopicRecord.of(record, mode, withEvent));
    }
    held = changes;
  }

  /** Forgets the held records, which must then be polled again. */
  void dropHeld() {
    held = List.of();
  }

  /** Releases the held records that both limits allow. */
  Optional<Fetched> release(TargetTable target, RateLimiter limiter) {
    if (isAtLimit() || !isHolding()) {
      return Optional.empty();
    }
    int below = held.size();
    while (below > 0 && held.get(below - 1).offset() >= limit) {
      below--;
    }
    int count = limiter.take(below);
    if (count == 0 && below > 0) {
      return Optional.empty();
    }
    List<TopicRecord> going = List.copyOf(held.subList(0, count));
    held = List.copyOf(held.subList(count, held.size()));
    return Optional.of(
        advance(
            target,
            count == below && isHolding() ? limit : going.get(count - 1).offset() + 1,
            going));
  }

  /**
   * Skips offsets that hold no record, such as compacted ones and transaction markers. Otherwise
   * the table would never reach its limit.
   */
  Optional<Fetched> skipTo(TargetTable target, long position) {
    long reached = Math.min(position, limit);
    return reached > next ? Optional.of(advance(target, reached, List.of())) : Optional.empty();
  }

  private Fetched advance(TargetTable target, long to, List<TopicRecord> changes) {
    Fetched fetched = new Fetched.Records(target, partition.partition(), next, to, changes);
    next = to;
    return fetched;
  }
}
