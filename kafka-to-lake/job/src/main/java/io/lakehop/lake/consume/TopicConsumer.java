package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.client.KafkaErrors;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.TableProblem;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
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

/**
 * A Kafka consumer that passes each partition on as contiguous offset ranges. It reads a topic for
 * at most one table and store, because a table's stores may be at different offsets.
 */
public final class TopicConsumer implements AutoCloseable {
  private final KafkaClients clients;
  private final boolean capped;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, PartitionCursor> cursors = new HashMap<>();

  /** {@code capped} says whether rate limits apply, such as a stream's {@code max-rate}. */
  public TopicConsumer(KafkaClients clients, boolean capped) {
    this.capped = capped;
    this.clients = clients;
    this.consumer = clients.consumer();
  }

  boolean carries(TargetTable target) {
    return cursors.values().stream().anyMatch(cursor -> cursor.target.id().equals(target.id()));
  }

  boolean hasTopicOf(TargetTable target) {
    return cursors.keySet().stream()
        .anyMatch(partition -> partition.topic().equals(target.feed().topic()));
  }

  boolean isEmpty() {
    return cursors.isEmpty();
  }

  void assign(Assignment assignment, Backpressure backpressure) {
    TargetTable target = assignment.target();
    Predicate<PartitionCursor> goesOn =
        cursor ->
            cursor.target.attempt().id() == target.attempt().id()
                && assignment.starts().containsKey(cursor.partition.partition());
    cursors.values().removeIf(old -> old.target.id().equals(target.id()) && !goesOn.test(old));
    LongStream caps = LongStream.of(target.maxRate(), target.attempt().rate());
    RateLimiter limiter =
        new RateLimiter(caps.filter(rate -> capped && rate > 0).min().orElse(0), System::nanoTime);
    List<PartitionCursor> added = new ArrayList<>();
    for (var start : assignment.starts().entrySet()) {
      PartitionCursor fresh =
          new PartitionCursor(target, start.getKey(), start.getValue(), limiter, backpressure);
      PartitionCursor known = cursors.putIfAbsent(fresh.partition, fresh);
      if (known == null) {
        added.add(fresh);
      } else {
        known.target = target;
        known.limiter = limiter;
        known.backpressure = backpressure;
      }
    }
    consumer.assign(cursors.keySet());
    added.forEach(cursor -> consumer.seek(cursor.partition, cursor.next()));
  }

  public interface RecordHandler {
    void handle(Fetched.Records records) throws IOException;
  }

  /**
   * Reads one table from the given offsets to the ends of its feed, or a little further.
   *
   * @throws TableProblem if Kafka no longer has one of the offsets
   */
  public void readBacklog(TargetTable target, List<Long> from, RecordHandler handler)
      throws IOException {
    Map<Integer, Long> starts = new HashMap<>();
    IntStream.range(0, from.size()).forEach(each -> starts.put(each, from.get(each)));
    assign(new Assignment(target, starts), new Backpressure());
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

  /** Stops reading the partitions that have no backlog left, or no writer for it. */
  void dropFinished() {
    if (cursors
        .values()
        .removeIf(cursor -> !cursor.hasBacklog() || cursor.backpressure.hasEnded())) {
      consumer.assign(cursors.keySet());
    }
  }

  /** Passes on what arrives within the wait. Returns whether anything did. */
  boolean poll(Duration wait, Consumer<Fetched> output) {
    List<Fetched> fetched = new ArrayList<>();
    try {
      if (!cursors.isEmpty()) {
        fetch(wait, fetched);
      }
    } catch (OffsetOutOfRangeException e) {
      for (TopicPartition partition : e.partitions()) {
        PartitionCursor cursor = requireNonNull(cursors.remove(partition));
        String lost = "offset %d in partition %d".formatted(cursor.next(), partition.partition());
        fetched.add(new Fetched.Stuck(cursor.target, cursor.target.lostOffsets(lost)));
      }
      consumer.assign(cursors.keySet());
    } catch (TopicAuthorizationException e) {
      for (PartitionCursor cursor : List.copyOf(cursors.values())) {
        if (e.unauthorizedTopics().contains(cursor.partition.topic())) {
          cursors.remove(cursor.partition);
          fetched.add(new Fetched.Stuck(cursor.target, KafkaErrors.ofTopic(e).orElseThrow()));
        }
      }
      consumer.assign(cursors.keySet());
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    fetched.forEach(output);
    return !fetched.isEmpty();
  }

  private void fetch(Duration wait, List<Fetched> fetched) {
    List<PartitionCursor> holding =
        cursors.values().stream()
            .filter(PartitionCursor::isHolding)
            .collect(Collectors.toCollection(ArrayList::new));
    consumer.resume(consumer.paused());
    consumer.pause(
        cursors.values().stream()
            .filter(cursor -> cursor.isHolding() || cursor.backpressure.isOn())
            .map(cursor -> cursor.partition)
            .toList());
    ConsumerRecords<byte[], byte[]> records = consumer.poll(wait);
    for (PartitionCursor cursor : cursors.values()) {
      List<ConsumerRecord<byte[], byte[]>> own = records.records(cursor.partition);
      if (own.isEmpty()) {
        cursor.skipTo(() -> consumer.position(cursor.partition)).ifPresent(fetched::add);
      } else {
        cursor.hold(own);
        holding.add(cursor);
      }
    }
    // Under a rate limit, no partition may always be served first.
    Collections.shuffle(holding);
    holding.forEach(cursor -> cursor.release().ifPresent(fetched::add));
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }
}
