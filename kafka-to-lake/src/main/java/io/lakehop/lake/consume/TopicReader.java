package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.RowHeaders;
import io.lakehop.job.Jobs;
import io.lakehop.job.StatelessSource;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.core.io.InputStatus;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** Reads its share of every table's partitions, and passes each on without a gap. */
final class TopicReader extends StatelessSource.Reader<Fetched, Assignment> {
  private static final Duration WAIT = Duration.ofMillis(50);

  private final KafkaClients clients;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final boolean bounded;
  private final Map<TopicPartition, Cursor> cursors = new HashMap<>();
  private boolean allAssigned;

  private static final class Cursor {
    final Target target;
    final int partition;
    long next;

    Cursor(Target target, int partition, long next) {
      this.target = target;
      this.partition = partition;
      this.next = next;
    }

    /** Whether something is left of what the topic held when the table was assigned. */
    boolean hasBacklog() {
      return next < target.feed().endOffsets().get(partition);
    }

    Fetched advance(long to, List<Fetched.Change> changes) {
      Fetched fetched = new Fetched.Records(target, partition, next, to, changes);
      next = to;
      return fetched;
    }
  }

  TopicReader(KafkaClients clients, boolean bounded) {
    this.clients = clients;
    this.consumer = clients.consumer();
    this.bounded = bounded;
  }

  @Override
  public void addSplits(List<Assignment> assignments) {
    Map<TopicPartition, Cursor> added = new HashMap<>();
    for (Assignment assignment : assignments) {
      Target target = assignment.target();
      cursors.values().removeIf(cursor -> cursor.target.table().equals(target.table()));
      assignment
          .starts()
          .forEach(
              (partition, start) ->
                  added.put(
                      new TopicPartition(target.feed().topic(), partition),
                      new Cursor(target, partition, start)));
    }
    cursors.putAll(added);
    consumer.assign(cursors.keySet());
    added.forEach((partition, cursor) -> consumer.seek(partition, cursor.next));
  }

  @Override
  public void notifyNoMoreSplits() {
    allAssigned = true;
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Fetched> output) throws InterruptedException {
    if (bounded && cursors.values().removeIf(cursor -> !cursor.hasBacklog())) {
      consumer.assign(cursors.keySet());
    }
    if (cursors.isEmpty()) {
      if (allAssigned) {
        return InputStatus.END_OF_INPUT;
      }
      Thread.sleep(WAIT.toMillis());
      return InputStatus.MORE_AVAILABLE;
    }
    try {
      fetch(output);
    } catch (OffsetOutOfRangeException e) {
      e.partitions().forEach(partition -> output.collect(gone(partition)));
      consumer.assign(cursors.keySet());
    } catch (KafkaException e) {
      throw Jobs.failure(clients.explain(e));
    }
    return InputStatus.MORE_AVAILABLE;
  }

  private void fetch(ReaderOutput<Fetched> output) {
    ConsumerRecords<byte[], byte[]> records = consumer.poll(WAIT);
    for (TopicPartition partition : records.partitions()) {
      List<Fetched.Change> changes = new ArrayList<>();
      for (ConsumerRecord<byte[], byte[]> record : records.records(partition)) {
        changes.add(
            new Fetched.Change(
                record.offset(),
                RowHeaders.schemaVersion(record.headers()),
                record.key(),
                record.value()));
      }
      long to = changes.get(changes.size() - 1).offset() + 1;
      output.collect(requireNonNull(cursors.get(partition)).advance(to, changes));
    }
    if (records.isEmpty()) {
      // A backlog can end in records that compaction has removed.
      cursors.forEach(
          (partition, cursor) -> {
            if (cursor.hasBacklog()
                && consumer.position(partition)
                    >= cursor.target.feed().endOffsets().get(partition.partition())) {
              output.collect(cursor.advance(consumer.position(partition), List.of()));
            }
          });
    }
  }

  private Fetched gone(TopicPartition partition) {
    Cursor cursor = requireNonNull(cursors.remove(partition));
    return new Fetched.Stuck(
        cursor.target,
        "Kafka no longer has offset %d of topic %s, partition %d. To rebuild the table from MySQL, run %s."
            .formatted(
                cursor.next,
                partition.topic(),
                partition.partition(),
                cursor.target.table().resyncCommand()));
  }

  @Override
  public void close() {
    consumer.close(Duration.ZERO);
  }
}
