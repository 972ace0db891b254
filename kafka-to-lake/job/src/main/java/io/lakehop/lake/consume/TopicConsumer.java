package io.lakehop.lake.consume;

import com.google.common.collect.Sets;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.client.KafkaErrors;
import io.lakehop.lake.table.MergedTopics;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.schema.Mode;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka consumer that passes each partition on as contiguous offset ranges. It reads a topic for
 * at most one lake table, because those may be far apart, unless the topic holds several tables.
 */
public final class TopicConsumer implements AutoCloseable {
  /** Records that were polled past a cut wait for the next step, up to this much for all tables. */
  private static final long MOST_HELD_BYTES = 16 << 20;

  private static final Duration IDLE = Duration.ofMillis(10);

  private static final Problem EARLIER_RECORDS_GONE =
      new Problem(
          ProblemCode.TABLE_MOVED,
          "Kafka has removed the records from before its rebuild, so it goes on without them.");

  private final KafkaClients clients;
  private final boolean capped;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TargetTable.Id, TableCursor> tables = new HashMap<>();
  private final Map<TopicPartition, SharedPartition> partitions = new HashMap<>();
  private final Map<PartitionCursor, Long> waiting = new HashMap<>();
  private boolean isAssigned;

  /** {@code capped} says whether a stream's rate limits apply, such as its {@code max-rate}. */
  public TopicConsumer(KafkaClients clients, boolean capped) {
    this.capped = capped;
    this.clients = clients;
    this.consumer = clients.consumer();
  }

  boolean carries(TargetTable target) {
    return tables.containsKey(target.id());
  }

  boolean hasRoomFor(TargetTable target) {
    return tables.values().stream()
        .map(table -> table.target)
        .filter(other -> other.feed().topic().equals(target.feed().topic()))
        .allMatch(
            other ->
                sharesTopic(other) && sharesTopic(target) && !other.table().equals(target.table()));
  }

  /** Whether the topic may hold other tables too. */
  static boolean sharesTopic(TargetTable target) {
    StreamConfig stream = target.stream();
    return stream != null && stream.format().isCdc();
  }

  boolean isEmpty() {
    return tables.isEmpty();
  }

  /** A table with cuts then waits for its steps. Any other is read to {@code ends}, or for ever. */
  void assign(Assignment assignment, Backpressure backpressure, @Nullable List<Long> ends) {
    TargetTable target = assignment.target();
    TableCursor last = tables.remove(target.id());
    Map<Integer, PartitionCursor> known =
        last != null && last.target.attempt().id() == target.attempt().id()
            ? last.partitions
            : Map.of();
    LongStream caps = LongStream.of(target.maxRate(), target.attempt().rate());
    RateLimiter limiter =
        new RateLimiter(
            caps.filter(rate -> capped && !target.hasCuts() && rate > 0).min().orElse(0),
            System::nanoTime);
    TableCursor table = new TableCursor(target, limiter, backpressure);
    assignment
        .starts()
        .forEach(
            (number, start) ->
                table.partitions.put(
                    number,
                    known.getOrDefault(
                        number,
                        new PartitionCursor(
                            number, target.source().partitions().apply(number), start))));
    // A shard's epoch has no records to wait for.
    table.partitions.values().stream()
        .filter(cursor -> target.hasCuts() && target.source().isGone(cursor.number))
        .forEach(cursor -> cursor.hold(List.of(), Long.MAX_VALUE));
    if (ends != null) {
      table.limitTo(
          number -> !target.hasCuts() && target.source().isGone(number) ? 0 : ends.get(number));
    } else if (!target.hasCuts()) {
      table.limitTo(number -> target.source().isGone(number) ? 0 : Long.MAX_VALUE);
    }
    if (!table.partitions.isEmpty()) {
      tables.put(target.id(), table);
    }
    isAssigned = false;
  }

  private void reassign() {
    isAssigned = true;
    partitions.values().forEach(SharedPartition::clear);
    for (TableCursor table : tables.values()) {
      table.partitions.values().stream()
          .filter(cursor -> !table.target.source().isGone(cursor.number))
          .forEach(
              cursor ->
                  partitions
                      .computeIfAbsent(cursor.partition, none -> new SharedPartition())
                      .add(cursor, table));
    }
    partitions.values().removeIf(SharedPartition::isEmpty);
    waiting
        .keySet()
        .retainAll(
            tables.values().stream()
                .flatMap(table -> table.partitions.values().stream())
                .collect(Collectors.toSet()));
    Set<TopicPartition> added =
        Set.copyOf(Sets.difference(partitions.keySet(), consumer.assignment()));
    consumer.assign(partitions.keySet());
    // Each partition needs a position, even while it is paused. Its first poll seeks again.
    added.forEach(partition -> consumer.seek(partition, 0));
  }

  /** Ignores a step of a table or an attempt that this consumer does not read. */
  void add(Steps.Entry entry) {
    TableCursor table = tables.get(entry.table());
    if (table != null && table.target.attempt().id() == entry.attempt()) {
      table.add(entry.step());
    }
  }

  /** The streams that have come to their ends since the last call. */
  List<ReadToEnd> takeEnds() {
    return tables.values().stream().flatMap(table -> table.takeEnd().stream()).toList();
  }

  public interface RecordHandler {
    void handle(Fetched.Records records) throws IOException;
  }

  /**
   * Reads one table from the given offsets to the ends of its feed.
   *
   * @throws TableProblem if Kafka no longer has one of the offsets
   */
  public void readBacklog(TargetTable target, List<Long> from, RecordHandler handler)
      throws IOException {
    Map<Integer, Long> starts = new HashMap<>();
    IntStream.range(0, from.size()).forEach(each -> starts.put(each, from.get(each)));
    assign(
        new Assignment(target, starts),
        new Backpressure(),
        Offsets.padded(target.feed().endOffsets(), from.size()));
    List<Fetched> fetched = new ArrayList<>();
    for (dropFinished(); !isEmpty(); dropFinished()) {
      poll(Duration.ofMillis(100), fetched::add);
      for (Fetched next : fetched) {
        if (next instanceof Fetched.Stuck stuck) {
          throw new TableProblem(stuck.problem());
        }
        handler.handle((Fetched.Records) next);
      }
      fetched.clear();
    }
  }

  /**
   * Stops reading the tables that have nothing left to read. Call it once no more steps will come.
   */
  void dropFinished() {
    isAssigned &= !tables.values().removeIf(TableCursor::isFinished);
  }

  /** Does {@link TableCursor#finishWithin} for each table. */
  void finishWithin(long offsets) {
    tables.values().forEach(table -> table.finishWithin(offsets));
  }

  /** Passes on what arrives within the wait. Returns whether anything did. */
  boolean poll(Duration wait, Consumer<Fetched> output) {
    List<Fetched> fetched = new ArrayList<>();
    try {
      fetch(wait, fetched);
    } catch (OffsetOutOfRangeException e) {
      e.offsetOutOfRangePartitions()
          .forEach(
              (partition, offset) ->
                  Stream.ofNullable(partitions.get(partition))
                      .flatMap(shared -> shared.tablesAt(offset).stream())
                      .toList()
                      .forEach(
                          table -> drop(table, lost(table.target, partition, offset), fetched)));
    } catch (TopicAuthorizationException e) {
      tables.values().stream()
          .filter(
              table ->
                  table.partitions.values().stream()
                      .anyMatch(
                          cursor -> e.unauthorizedTopics().contains(cursor.partition.topic())))
          .toList()
          .forEach(table -> drop(table, KafkaErrors.ofTopic(e).orElseThrow(), fetched));
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    fetched.forEach(output);
    return !fetched.isEmpty();
  }

  private static Problem lost(TargetTable target, TopicPartition partition, long offset) {
    if (target.source() instanceof MergedTopics merged && target.feed().mode() == Mode.MIRROR) {
      int at =
          merged.openPartitions().entrySet().stream()
              .filter(open -> open.getValue().equals(partition))
              .findFirst()
              .orElseThrow()
              .getKey();
      return target.unreadable(at, offset, "Kafka no longer has it").problem();
    }
    return offset < Offsets.of(target.feed().firstOffsets(), partition.partition())
            && target.rows().keeps() != Keeps.NOTHING
        ? EARLIER_RECORDS_GONE
        : target.lostOffsets(
            "offset %d in partition %s"
                .formatted(
                    offset, target.feed().hasSeveralTopics() ? partition : partition.partition()));
  }

  private void drop(TableCursor table, Problem problem, List<Fetched> fetched) {
    tables.remove(table.target.id());
    fetched.add(new Fetched.Stuck(table.target, problem));
    reassign();
  }

  private void fetch(Duration wait, List<Fetched> fetched) {
    if (!isAssigned) {
      reassign();
    }
    tables.values().forEach(table -> table.release(fetched::add));
    Map<TopicPartition, SharedPartition> wanted = new HashMap<>();
    partitions.forEach(
        (partition, shared) -> {
          if (shared.prepare(offset -> consumer.seek(partition, offset))) {
            wanted.put(partition, shared);
          }
        });
    Duration patience = fetched.isEmpty() ? wait : Duration.ZERO;
    if (wanted.isEmpty()) {
      LockSupport.parkNanos(Math.min(patience.toNanos(), IDLE.toNanos()));
      return;
    }
    consumer.pause(
        Sets.difference(consumer.assignment(), Sets.union(consumer.paused(), wanted.keySet())));
    consumer.resume(wanted.keySet());
    ConsumerRecords<byte[], byte[]> records = consumer.poll(patience);
    List<PartitionCursor> polled = new ArrayList<>();
    wanted.forEach(
        (partition, shared) ->
            polled.addAll(
                shared.handOut(
                    records.records(partition),
                    consumer.position(partition),
                    isDrained(partition, shared))));
    tables.values().forEach(table -> table.release(fetched::add));
    boundWaiting(polled);
  }

  /** Asking costs a request while the lag is unknown, so only those ask that need to. */
  private boolean isDrained(TopicPartition partition, SharedPartition shared) {
    return shared.hasMirrorOfStream() && consumer.currentLag(partition).orElse(1) <= 0;
  }

  private void boundWaiting(List<PartitionCursor> polled) {
    waiting.keySet().removeIf(cursor -> !cursor.isHolding() || polled.contains(cursor));
    long room = MOST_HELD_BYTES - waiting.values().stream().mapToLong(bytes -> bytes).sum();
    for (PartitionCursor cursor : polled) {
      long bytes = cursor.isAtLimit() ? cursor.heldBytes() : 0;
      if (bytes > room) {
        cursor.dropHeld();

      } else if (bytes > 0) {
        waiting.put(cursor, bytes);
        room -= bytes;
      }
    }
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }
}
