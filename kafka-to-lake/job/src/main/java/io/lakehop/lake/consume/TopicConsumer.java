package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.client.KafkaErrors;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Offsets;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * A Kafka consumer that passes each partition on as contiguous offset ranges. It reads a topic for
 * at most one lake table, because a topic's lake tables may be at different offsets.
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
  private final Map<String, TableCursor> tables = new HashMap<>();
  private final Map<PartitionCursor, Long> waiting = new HashMap<>();

  /** {@code capped} says whether a stream's rate limits apply, such as its {@code max-rate}. */
  public TopicConsumer(KafkaClients clients, boolean capped) {
    this.capped = capped;
    this.clients = clients;
    this.consumer = clients.consumer();
  }

  boolean carries(TargetTable target) {
    return tables.values().stream().anyMatch(table -> table.target.id().equals(target.id()));
  }

  boolean hasTopicOf(TargetTable target) {
    return tables.containsKey(target.feed().topic());
  }

  boolean isEmpty() {
    return tables.isEmpty();
  }

  /** A table with cuts then waits for its steps. Any other is read to {@code ends}, or for ever. */
  void assign(Assignment assignment, Backpressure backpressure, @Nullable List<Long> ends) {
    TargetTable target = assignment.target();
    String topic = target.feed().topic();
    TableCursor last = tables.get(topic);
    Map<Integer, PartitionCursor> known =
        last != null
                && last.target.attempt().id() == target.attempt().id()
                && last.target.id().equals(target.id())
            ? last.partitions
            : Map.of();
    tables.values().removeIf(old -> old.target.id().equals(target.id()));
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
                        number, new PartitionCursor(new TopicPartition(topic, number), start))));
    if (ends != null) {
      table.limitTo(ends::get);
    } else if (!target.hasCuts()) {
      table.limitTo(number -> Long.MAX_VALUE);
    }
    if (!table.partitions.isEmpty()) {
      tables.put(topic, table);
    }
    reassign();
    table.partitions.forEach(
        (number, cursor) -> {
          if (!known.containsKey(number)) {
            consumer.seek(cursor.partition, cursor.next());
          }
        });
  }

  private void reassign() {
    Set<PartitionCursor> all =
        tables.values().stream()
            .flatMap(table -> table.partitions.values().stream())
            .collect(Collectors.toSet());
    waiting.keySet().retainAll(all);
    consumer.assign(all.stream().map(cursor -> cursor.partition).toList());
  }

  /** Ignores a step of a table or an attempt that this consumer does not read. */
  void add(Steps.Entry entry) {
    TableCursor table = tables.get(entry.step().stop().feed().topic());
    if (table != null && table.target.attempt().id() == entry.attempt()) {
      table.add(entry.step());
    }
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
    if (tables.values().removeIf(TableCursor::isFinished)) {
      reassign();
    }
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
              (partition, offset) -> {
                String lost = "offset %d in partition %d".formatted(offset, partition.partition());
                drop(
                    partition.topic(),
                    target ->
                        offset < Offsets.of(target.feed().firstOffsets(), partition.partition())
                                && target.rows().keeps() != Keeps.NOTHING
                            ? EARLIER_RECORDS_GONE
                            : target.lostOffsets(lost),
                    fetched);
              });
    } catch (TopicAuthorizationException e) {
      e.unauthorizedTopics()
          .forEach(topic -> drop(topic, target -> KafkaErrors.ofTopic(e).orElseThrow(), fetched));
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    fetched.forEach(output);
    return !fetched.isEmpty();
  }

  private void drop(String topic, Function<TargetTable, Problem> problem, List<Fetched> fetched) {
    TableCursor table = tables.remove(topic);
    if (table != null) {
      fetched.add(new Fetched.Stuck(table.target, problem.apply(table.target)));
      reassign();
    }
  }

  private void fetch(Duration wait, List<Fetched> fetched) {
    Map<TopicPartition, TableCursor> wanted = new HashMap<>();
    for (TableCursor table : tables.values()) {
      table.release(fetched::add);
      for (PartitionCursor cursor : table.partitions.values()) {
        if (!cursor.isAtLimit() && !cursor.isHolding() && !table.backpressure.isOn()) {
          wanted.put(cursor.partition, table);
        }
      }
    }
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
        (partition, table) -> {
          PartitionCursor cursor = requireNonNull(table.partitions.get(partition.partition()));
          List<ConsumerRecord<byte[], byte[]>> own = records.records(partition);
          if (own.isEmpty()) {
            cursor.skipTo(table.target, consumer.position(partition)).ifPresent(fetched::add);
          } else {
            cursor.hold(own, table.target);
            polled.add(cursor);
          }
        });
    Set.copyOf(wanted.values()).forEach(table -> table.release(fetched::add));
    boundWaiting(polled);
  }

  private void boundWaiting(List<PartitionCursor> polled) {
    waiting.keySet().removeIf(cursor -> !cursor.isHolding() || polled.contains(cursor));
    long room = MOST_HELD_BYTES - waiting.values().stream().mapToLong(bytes -> bytes).sum();
    for (PartitionCursor cursor : polled) {
      long bytes = cursor.isAtLimit() ? cursor.heldBytes() : 0;
      if (bytes > room) {
        cursor.dropHeld();
        consumer.seek(cursor.partition, cursor.next());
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
