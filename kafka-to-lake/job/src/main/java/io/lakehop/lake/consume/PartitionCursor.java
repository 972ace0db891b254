package io.lakehop.lake.consume;

import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.lake.decode.TopicRecord;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.schema.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Headers;

/**
 * A table's place in one partition. Records are held back while the rate cap is used up, and from
 * the first that has a later schema than the target knows.
 */
final class PartitionCursor {
  final TopicPartition partition;
  TargetTable target;
  RateLimiter throttle;
  Backpressure brake;
  private long next;
  private List<TopicRecord> held = List.of();

  PartitionCursor(
      TargetTable target, int partition, long next, RateLimiter throttle, Backpressure brake) {
    this.brake = brake;
    this.partition = new TopicPartition(target.feed().topic(), partition);
    this.target = target;
    this.next = next;
    this.throttle = throttle;
  }

  long next() {
    return next;
  }

  boolean isHolding() {
    return !held.isEmpty();
  }

  /** Whether something is left of what the topic held when the table was assigned. */
  boolean hasBacklog() {
    return next < end();
  }

  private long end() {
    return target.feed().endOffsets().get(partition.partition());
  }

  /** It must not be holding any. */
  void hold(List<ConsumerRecord<byte[], byte[]>> records) {
    Mode mode = target.feed().mode();
    List<TopicRecord> changes = new ArrayList<>(records.size());
    for (ConsumerRecord<byte[], byte[]> record : records) {
      changes.add(
          new TopicRecord(
              record.offset(),
              record.timestamp(),
              mode == Mode.STREAM ? 0 : RowHeaders.schemaVersion(record.headers()),
              record.key(),
              record.value(),
              mode == Mode.CHANGELOG ? event(record.headers()) : null));
    }
    held = changes;
  }

  private static TopicRecord.Event event(Headers headers) {
    return new TopicRecord.Event(
        RowHeaders.text(headers, RowHeaders.OPERATION),
        RowHeaders.text(headers, RowHeaders.POSITION),
        RowHeaders.text(headers, RowHeaders.TIME),
        RowHeaders.text(headers, RowHeaders.MICROS),
        RowHeaders.bytes(headers, RowHeaders.BEFORE));
  }

  /** Passes on the held records that may go. */
  Optional<Fetched> release() {
    int known = 0;
    while (known < held.size() && !isOfLaterSchema(held.get(known))) {
      known++;
    }
    int count = throttle.take(known);
    if (count == 0) {
      return Optional.empty();
    }
    List<TopicRecord> going = List.copyOf(held.subList(0, count));
    held = count == held.size() ? List.of() : held.subList(count, held.size());
    return Optional.of(advance(going.get(count - 1).offset() + 1, going));
  }

  /**
   * Within the backlog no schema is later, so such a record is not hop 1's, which the writer will
   * say.
   */
  private boolean isOfLaterSchema(TopicRecord change) {
    return change.schemaVersion() > target.feed().schemaVersion() && change.offset() >= end();
  }

  /**
   * Moves over offsets that hold no record, such as those that compaction has removed or that end a
   * transaction, where they would keep the table from ever reaching the topic's end.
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
