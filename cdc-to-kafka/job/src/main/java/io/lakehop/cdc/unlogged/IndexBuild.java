package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.table.IndexedRows;
import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Offsets;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.Mode;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.TopicPartition;

/**
 * Takes a topic's records into a row index, on a thread of its own, until it has caught up with the
 * committed ones. The thread that sends the table's rows then takes in the few that are left.
 */
final class IndexBuild {
  private static final long FEW_RECORDS = 20_000;
  private static final Duration POLL = Duration.ofMillis(100);
  private static final Duration SILENCE = Duration.ofMinutes(2);

  private final KafkaClients clients;
  private final IndexedRows rows;
  private final List<TopicPartition> partitions;
  private final boolean isCompacted;
  private final CompletableFuture<Boolean> done = new CompletableFuture<>();
  private final Thread thread;
  private List<Long> offsets;

  /** Starts as soon as it gets one of the turns. */
  IndexBuild(
      KafkaClients clients,
      IndexedRows rows,
      Feed source,
      List<Long> from,
      Semaphore turns,
      Runnable wake) {
    this.clients = clients;
    this.rows = rows;
    this.partitions = KafkaClients.partitionsOf(source.topic(), source.endOffsets().size());
    this.isCompacted = source.mode() == Mode.MIRROR;
    this.offsets = from;
    this.thread =
        new Thread(
            () -> {
              run(turns);
              wake.run();
            },
            "index " + source.topic());
    thread.setDaemon(true);
    thread.start();
  }

  private void run(Semaphore turns) {
    try {
      turns.acquire();
      try {
        done.complete(withConsumer(clients.consumer(), this::catchUp));
      } finally {
        turns.release();
      }
    } catch (InterruptedException | RuntimeException | Error e) {
      done.completeExceptionally(e);
    }
  }

  /** False if Kafka no longer has all the records. */
  private boolean withConsumer(
      KafkaConsumer<byte[], byte[]> consumer, Consumer<KafkaConsumer<byte[], byte[]>> work) {
    try {
      consumer.assign(partitions);
      // Compaction may have emptied a topic's first segments.
      List<Long> from =
          isCompacted
              ? Offsets.furthest(offsets, inOrder(consumer.beginningOffsets(partitions)))
              : offsets;
      partitions.forEach(partition -> consumer.seek(partition, from.get(partition.partition())));
      work.accept(consumer);
      return true;
    } catch (OffsetOutOfRangeException e) {
      if (isCompacted) {
        throw e;
      }
      return false;
    } finally {
      Quietly.close(() -> consumer.close(Duration.ZERO));
    }
  }

  private List<Long> inOrder(Map<TopicPartition, Long> byPartition) {
    return partitions.stream()
        .map(partition -> requireNonNull(byPartition.get(partition)))
        .toList();
  }

  private void catchUp(KafkaConsumer<byte[], byte[]> consumer) {
    long behind;
    do {
      List<Long> ends = inOrder(consumer.endOffsets(partitions));
      behind = Offsets.between(offsets, ends);
      readTo(consumer, ends);
    } while (behind > FEW_RECORDS);
  }

  private void readTo(KafkaConsumer<byte[], byte[]> consumer, List<Long> ends) {
    long movedAt = System.nanoTime();
    while (true) {
      List<Long> now = partitions.stream().map(consumer::position).toList();
      movedAt = now.equals(offsets) ? movedAt : System.nanoTime();
      offsets = now;
      if (Offsets.between(now, ends) == 0) {
        return;
      }
      if (System.nanoTime() - movedAt > SILENCE.toNanos()) {
        throw clients.explain(new IOException("no records from " + partitions.get(0).topic()));
      }
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        int version = RowHeaders.schemaVersion(record.headers());
        if (record.key() != null && version >= 0) {
          rows.put(record.key(), version, record.value());
        }
      }
    }
  }

  /** Waits at most so long for the thread to end, and says whether it has. */
  boolean await(long nanos) {
    try {
      done.handle((result, failure) -> true).get(nanos, TimeUnit.NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      return false;
    }
    return done.isDone();
  }

  /**
   * Takes in the records up to the ends of all that was sent, once the thread has ended. The thread
   * has passed all of earlier runs' records, so those that are left are committed, or will be
   * unless this run ends. It returns false if Kafka no longer had all the records.
   */
  boolean finish(List<Long> ends) {
    try {
      return done.join()
          && (Offsets.between(offsets, ends) == 0
              || withConsumer(clients.uncommittedConsumer(), consumer -> readTo(consumer, ends)));
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }

  /** Returns once the thread no longer uses the index. */
  void cancel() {
    thread.interrupt();
    done.exceptionally(any -> false).join();
  }
}
