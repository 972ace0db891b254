package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Suppliers;
import io.lakehop.lake.format.BinlogEnvelopes;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamSource;
import io.lakehop.model.config.TableGlob;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongConsumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * A partition, and the tables that one consumer reads it for. Those at the same offset get their
 * records from one poll. If they are apart, the consumer takes turns between the first and the
 * last, until the last have caught up.
 */
final class SharedPartition {
  private static final long TURN_NANOS = Duration.ofMillis(250).toNanos();

  private final Map<PartitionCursor, TableCursor> takers = new LinkedHashMap<>();
  private long position = -1;
  private long turnEndsAt = System.nanoTime();
  private long polledAt = System.nanoTime();

  void add(PartitionCursor cursor, TableCursor table) {
    takers.put(cursor, table);
  }

  void clear() {
    takers.clear();
  }

  boolean isEmpty() {
    return takers.isEmpty();
  }

  boolean hasMirrorOfStream() {
    return takers.values().stream()
        .anyMatch(table -> table.target.feed().mode() == Mode.STREAM_MIRROR);
  }

  /** The tables that read from the offset of the last poll. */
  List<TableCursor> tablesAt(long offset) {
    return takers.keySet().stream()
        .filter(cursor -> cursor.polledTo() == offset)
        .map(takers::get)
        .toList();
  }

  private boolean wants(PartitionCursor cursor) {
    return !cursor.isAtLimit()
        && !cursor.isHolding()
        && !requireNonNull(takers.get(cursor)).backpressure.isOn();
  }

  /**
   * Whether to poll it now. {@code seek} gets the offset to poll from, if that is not the
   * consumer's.
   */
  boolean prepare(LongConsumer seek) {
    boolean isWanted = false;
    for (PartitionCursor cursor : takers.keySet()) {
      isWanted |= wants(cursor);
    }
    if (!isWanted) {
      return false;
    }
    LongSummaryStatistics wanted =
        takers.keySet().stream()
            .filter(this::wants)
            .mapToLong(PartitionCursor::polledTo)
            .summaryStatistics();

    long now = System.nanoTime();
    List<PartitionCursor> here =
        takers.keySet().stream()
            .filter(cursor -> cursor.polledTo() == position && !cursor.isAtLimit())
            .toList();
    // A table that is left behind costs a second read, so the others wait a moment for it.
    if (now - polledAt < TURN_NANOS && !here.stream().allMatch(this::wants)) {
      return false;
    }
    boolean isTurnOver = now - turnEndsAt > 0;
    if (here.stream().noneMatch(this::wants) || (isTurnOver && wanted.getMin() < wanted.getMax())) {
      position = position == wanted.getMin() ? wanted.getMax() : wanted.getMin();
      turnEndsAt = now + TURN_NANOS;
      seek.accept(position);
    }
    return true;
  }

  /**
   * Hands out what a poll gave, and returns the cursors that took some of it.
   *
   * @param to the consumer's position after the poll
   * @param wasAll whether Kafka had no more
   */
  List<PartitionCursor> handOut(
      List<ConsumerRecord<byte[], byte[]>> records, long to, boolean wasAll) {
    long from = position;
    position = to;
    polledAt = to > from ? System.nanoTime() : polledAt;
    List<PartitionCursor> ready =
        takers.keySet().stream()
            .filter(cursor -> wants(cursor) && cursor.polledTo() >= from && cursor.polledTo() <= to)
            .toList();
    long time =
        hasMirrorOfStream()
            ? records.stream().mapToLong(ConsumerRecord::timestamp).max().orElse(Long.MIN_VALUE)
            : Long.MIN_VALUE;
    Supplier<Map<Optional<TableName>, List<ConsumerRecord<byte[], byte[]>>>> byTable =
        Suppliers.memoize(
            () ->
                records.stream()
                    .collect(
                        Collectors.groupingBy(
                            record ->
                                Optional.ofNullable(BinlogEnvelopes.tableOf(record.value())))));
    for (PartitionCursor cursor : ready) {
      TargetTable target = requireNonNull(takers.get(cursor)).target;
      TableGlob own = ready.size() > 1 ? routedTable(target.stream()) : null;
      List<ConsumerRecord<byte[], byte[]>> some =
          own == null
              ? records
              : byTable.get().entrySet().stream()
                  .filter(
                      table ->
                          table
                              .getKey()
                              .map(name -> own.matches(name) || name.equals(target.table()))
                              .orElse(true))
                  .flatMap(table -> table.getValue().stream())
                  .sorted(Comparator.comparingLong(ConsumerRecord::offset))
                  .toList();
      cursor.hold(recordsFor(target, some, cursor.polledTo()), to);
      cursor.polled(time, wasAll);
    }
    return ready;
  }

  /** The table whose records a stream takes, if the others' can be left out unread. */
  private static @Nullable TableGlob routedTable(@Nullable StreamConfig stream) {
    StreamSource source =
        stream == null || !BinlogEnvelopes.areOf(stream.format()) ? null : stream.source();
    return source == null || source.isAlone() ? null : source.table();
  }

  private static List<TopicRecord> recordsFor(
      TargetTable target, List<ConsumerRecord<byte[], byte[]>> records, long from) {
    StreamConfig stream = target.stream();
    boolean withHeaders = stream == null ? target.needsEvents() : TopicRecord.needsEnvelope(stream);
    List<TopicRecord> own = new ArrayList<>(records.size());
    for (ConsumerRecord<byte[], byte[]> record : records) {
      if (record.offset() >= from) {
        own.add(
            stream == null
                ? TopicRecord.of(record, withHeaders)
                : TopicRecord.ofStream(record, withHeaders));
      }
    }
    return own;
  }
}
