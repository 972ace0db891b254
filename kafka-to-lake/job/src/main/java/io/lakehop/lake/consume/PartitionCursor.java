package io.lakehop.lake.consume;

import io.lakehop.lake.decode.TopicRecord;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.schema.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;

/**
 * A table's position in one partition. It holds records back while the rate limit is used up, and
 * from the first record whose schema version the attempt does not know yet.
 */
final class PartitionCursor {
  final TopicPartition partition;
  TargetTable target;
  RateLimiter limiter;
  Backpressure backpressure;
  private long next;
  private List<TopicRecord> held = List.of();

  PartitionCursor(
      TargetTable target,
      int partition,
      long next,
      RateLimiter limiter,
      Backpressure backpressure) {
    this.backpressure = backpressure;
    this.partition = new TopicPartition(target.feed().topic(), partition);
    this.target = target;
    this.next = next;
    this.limiter = limiter;
  }

  long next() {
    return next;
  }

  boolean isHolding() {
    return !held.isEmpty();
  }

  /** Whether records remain that the topic already held when the table was assigned. */
  boolean hasBacklog() {
    return next < end();
  }

  private long end() {
    return target.feed().endOffsets().get(partition.partition());
  }

  /** Takes newly polled records. The previous ones must all have been released. */
  void hold(List<ConsumerRecord<byte[], byte[]>> records) {
    Mode mode = target.feed().mode();
    List<TopicRecord> changes = new ArrayList<>(records.size());
    for (ConsumerRecord<byte[], byte[]> record : records) {
      changes.add(TopicRecord.of(record, mode));
    }
    held = changes;
  }

  /** Releases the held records that the schema version and the rate limit allow. */
  Optional<Fetched> release() {
    int known = 0;
    while (known < held.size() && !isOfLaterSchema(held.get(known))) {
      known++;
    }
    int count = limiter.take(known);
    if (count == 0) {
      return Optional.empty();
    }
    List<TopicRecord> going = List.copyOf(held.subList(0, count));
    held = count == held.size() ? List.of() : held.subList(count, held.size());
    return Optional.of(advance(going.get(count - 1).offset() + 1, going));
  }

  /** Hop 1 wrote no later version within the backlog. The writer refuses such a foreign record. */
  private boolean isOfLaterSchema(TopicRecord change) {
    return change.schemaVersion() > target.feed().schemaVersion() && change.offset() >= end();
  }

  /**
   * Skips offsets that hold no record, such as compacted ones and transaction markers. Otherwise
   * the table would never reach the topic's end.
   */
  Optional<Fetched> skipTo(LongSupplier position) {
    boolean isStream = target.feed().mode() == Mode.STREAM;
    if (isHolding()) {
      return Optional.empty();
    }
    long reached = position.getAsLong();
    // The marker after each of hop 1's transactions is worth no commit of its own.
    boolean isDue = isStream || (hasBacklog() ? reached >= end() : reached > next + 1);
    return reached > next && isDue ? Optional.of(advance(reached, List.of())) : Optional.empty();
  }

  private Fetched advance(long to, List<TopicRecord> changes) {
    Fetched fetched = new Fetched.Records(target, partition.partition(), next, to, changes);
    next = to;
    return fetched;
  }
}
