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
 * One consumer, which passes each of its partitions on without a gap. It has a topic for one table
 * at most, so the stores of a table, which need not be at the same offsets, take a lane each.
 */
public final class TopicConsumer implements AutoCloseable {
  private final KafkaClients clients;
  private final boolean capped;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<TopicPartition, PartitionCursor> cursors = new HashMap<>();

  /** {@code capped} says whether the streams' {@code max-rate} holds. */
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

  void assign(Assignment assignment, Backpressure brake) {
    TargetTable target = assignment.target();
    cursors
        .values()
        .removeIf(
            cursor ->
                cursor.target.id().equals(target.id())
                    && !(cursor.target.attempt().id() == target.attempt().id()
                        && assignment.starts().containsKey(cursor.partition.partition())));
    LongStream caps = LongStream.of(target.maxRate(), target.attempt().rate());
    RateLimiter throttle =
        new RateLimiter(caps.filter(rate -> capped && rate > 0).min().orElse(0), System::nanoTime);
    List<PartitionCursor> added = new ArrayList<>();
    for (var start : assignment.starts().entrySet()) {
      PartitionCursor fresh =
          new PartitionCursor(target, start.getKey(), start.getValue(), throttle, brake);
      PartitionCursor known = cursors.putIfAbsent(fresh.partition, fresh);
      if (known == null) {
        added.add(fresh);
      } else {
        known.target = target;
        known.throttle = throttle;
        known.brake = brake;
      }
    }
    consumer.assign(cursors.keySet());
    added.forEach(cursor -> consumer.seek(cursor.partition, cursor.next()));
  }

  /** Takes what {@link #readBacklog} reads. */
  public interface Taker {
    void take(Fetched.Records records) throws IOException;
  }

  /**
   * Reads one table from the given offsets to the ends of its feed, or a little further.
   *
   * @throws TableProblem if Kafka no longer has one of them
   */
  public void readBacklog(TargetTable target, List<Long> from, Taker taker) throws IOException {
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
        taker.take((Fetched.Records) next);
      }
      fetched.clear();
    }
  }

  /** Stops reading the partitions that have no backlog left, or no writer for it. */
  void dropFinished() {
    if (cursors.values().removeIf(cursor -> !cursor.hasBacklog() || cursor.brake.hasEnded())) {
      consumer.assign(cursors.keySet());
    }
  }

  /** Passes on what comes within the wait, and says whether anything did. */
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
            .filter(cursor -> cursor.isHolding() || cursor.brake.isOn())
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
    // Under a rate cap, every partition gets its turn to be first.
    Collections.shuffle(holding);
    holding.forEach(cursor -> cursor.release().ifPresent(fetched::add));
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }
}
