package io.lakehop.lake.consume;

import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.TargetTable;
import java.util.List;
import java.util.Optional;
import org.apache.kafka.common.TopicPartition;

/**
 * A table's position in one partition. It passes on no record at or past its limit, and holds
 * records back while the rate limit is used up.
 */
final class PartitionCursor {
  /** The index of the partition among the table's offsets. */
  final int number;

  final TopicPartition partition;
  private long next;
  private long polledTo;
  private long limit;
  private long polledTime = Long.MIN_VALUE;
  private boolean isDrained;
  private List<TopicRecord> held = List.of();

  PartitionCursor(int number, TopicPartition partition, long next) {
    this.number = number;
    this.partition = partition;
    this.next = next;
    this.polledTo = next;
    this.limit = next;
  }

  long next() {
    return next;
  }

  /** The offset after those that it holds. */
  long polledTo() {
    return polledTo;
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

  /** Takes the table's records up to an offset. The previous ones must all have been released. */
  void hold(List<TopicRecord> records, long to) {
    held = records;
    polledTo = to;
  }

  /** Notes the latest timestamp of any table's record in a poll, and whether Kafka had no more. */
  void polled(long time, boolean wasAll) {
    polledTime = Math.max(polledTime, time);
    isDrained = wasAll;
  }

  /** The latest timestamp among the first so many held records, if it holds more. */
  long timeAfter(int records) {
    return held.size() <= records
        ? Long.MAX_VALUE
        : held.stream().limit(records).mapToLong(TopicRecord::timestamp).max().orElseThrow();
  }

  /** The timestamp up to which it has probably polled all records. */
  long knownUntil() {
    return isDrained || polledTo >= limit ? Long.MAX_VALUE : polledTime;
  }

  /** Forgets the held records, which must then be polled again. */
  void dropHeld() {
    held = List.of();
    polledTo = next;
  }

  /**
   * Releases the held records that the limits allow, and none with a later timestamp than given. It
   * passes over offsets that hold no record, such as compacted ones and transaction markers.
   */
  Optional<Fetched> release(TargetTable target, RateLimiter limiter, long untilTime) {
    int allowed = 0;
    while (allowed < held.size()
        && held.get(allowed).offset() < limit
        && held.get(allowed).timestamp() <= untilTime) {
      allowed++;
    }
    int count = limiter.take(allowed);
    long to = Math.min(limit, count < held.size() ? held.get(count).offset() : polledTo);
    if (to <= next) {
      return Optional.empty();
    }
    Fetched fetched =
        new Fetched.Records(target, number, next, to, List.copyOf(held.subList(0, count)));
    held = count == held.size() ? List.of() : held.subList(count, held.size());
    next = to;
    return Optional.of(fetched);
  }
}
