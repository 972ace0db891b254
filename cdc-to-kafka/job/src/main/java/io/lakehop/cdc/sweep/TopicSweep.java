package io.lakehop.cdc.sweep;

import static java.util.Objects.requireNonNull;

import io.lakehop.kafka.client.KafkaClients;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.kafka.topic.TopicUpdates;
import io.lakehop.model.config.Config;
import io.lakehop.model.position.Feed;
import io.lakehop.model.process.SpillBuckets;
import io.lakehop.mysql.snapshot.ReadResult;
import io.lakehop.mysql.snapshot.ReadTask;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Ends the snapshot of a table whose topic was not empty, by finding the keys to delete. Every row
 * that exists has been sent since the snapshot started, so a key that was last sent before then
 * belongs to a row that is gone.
 *
 * <p>The long scan only finds candidates. Changes are watched just for the short tail after it, so
 * a busy table can't overtake the sweep.
 */
public final class TopicSweep extends ReadTask {
  private static final long BUCKET_BYTES = 16 << 20;
  private static final byte[] SETTLED = {0};
  private static final byte[] LEFT_OVER = {1};
  private static final byte[] OF_EARLIER_GENERATION = {2};

  private final Config config;
  private final KafkaClients clients;
  private final int firstVersionOfKey;
  private final Feed feed;
  private final List<Long> startOffsets;
  private final Path scratch;

  /** Records of a schema version below {@code firstVersionOfKey} have another key. */
  public TopicSweep(
      Config config,
      Feed feed,
      List<Long> startOffsets,
      int firstVersionOfKey,
      Path scratch,
      Runnable wake) {
    super(wake);
    this.config = config;
    this.clients = new KafkaClients(config);
    this.firstVersionOfKey = firstVersionOfKey;
    this.feed = feed;
    this.startOffsets = startOffsets;
    this.scratch = scratch;
  }

  @Override
  protected void read() throws IOException {
    emit(new ReadResult.Unwatch());
    try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
      if (firstVersionOfKey > 1 && hasAnotherKey(consumer)) {
        try (TopicUpdates changes = new TopicUpdates(config)) {
          changes.deleteBelow(feed.topic(), feed.firstOffsets());
        }
      }
      for (int partition = 0; partition < startOffsets.size(); partition++) {
        if (startOffsets.get(partition) > 0) {
          sweep(consumer, new TopicPartition(feed.topic(), partition));
        }
      }
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    emit(new ReadResult.Swept());
  }

  /**
   * Whether the topic has records under an earlier key, which are then removed if Kafka allows it.
   * A tombstone won't do: a reader that goes by the new key would take it for the delete of a new
   * row, which may be in another partition.
   */
  private boolean hasAnotherKey(KafkaConsumer<byte[], byte[]> consumer) {
    return OldestRecords.version(consumer, feed.topic(), feed.firstOffsets(), this::checkWanted)
            .orElse(firstVersionOfKey)
        < firstVersionOfKey;
  }

  private void sweep(KafkaConsumer<byte[], byte[]> consumer, TopicPartition source)
      throws IOException {
    consumer.assign(List.of(source));
    consumer.seekToBeginning(List.of(source));
    try (SpillBuckets all = new SpillBuckets(scratch, BUCKET_BYTES);
        SpillBuckets candidates = new SpillBuckets(scratch, BUCKET_BYTES)) {
      spill(consumer, source, feed.endOffsets().get(source.partition()), all);
      all.drain(
          new Unsettled(
              (verdict, keys) -> {
                for (byte[] key : keys) {
                  candidates.add(key, verdict);
                }
              }));
      if (candidates.isEmpty()) {
        return;
      }
      spill(
          consumer,
          source,
          requireNonNull(consumer.endOffsets(List.of(source)).get(source)),
          candidates);
      ReadResult.Watch watch = new ReadResult.Watch(new CompletableFuture<>());
      emit(watch);
      spill(consumer, source, awaitAnswer(watch).get(source.partition()), candidates);
      candidates.drain(
          new Unsettled(
              (verdict, keys) -> {
                int version =
                    Arrays.equals(verdict, LEFT_OVER)
                        ? feed.schemaVersion()
                        : RowHeaders.EARLIER_GENERATION;
                emit(new ReadResult.DeletedKeys(source.partition(), version, keys));
              }));
      emit(new ReadResult.Unwatch());
    }
  }

  private List<Long> awaitAnswer(ReadResult.Watch watch) {
    while (!watch.endOffsets().isDone()) {
      pause();
    }
    return watch.endOffsets().join();
  }

  private void spill(
      KafkaConsumer<byte[], byte[]> consumer, TopicPartition source, long end, SpillBuckets keys)
      throws IOException {
    int partition = source.partition();
    while (consumer.position(source) < end) {
      checkWanted();
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
        // A changelog that the topic carried before may have left records with no key.
        if (record.key() == null) {
          continue;
        }
        if (record.value() == null || record.offset() >= startOffsets.get(partition)) {
          keys.add(record.key(), SETTLED);
        } else {
          boolean earlier = record.offset() < feed.firstOffsets().get(partition);
          keys.add(record.key(), earlier ? OF_EARLIER_GENERATION : LEFT_OVER);
        }
      }
    }
  }

  private interface Taker {
    void take(byte[] verdict, List<byte[]> keys) throws IOException;
  }

  /** Passes on the keys whose latest entry is not settled. */
  private static final class Unsettled implements SpillBuckets.Visitor {
    private final Taker taker;
    private final Map<ByteBuffer, byte[]> latest = new HashMap<>();

    Unsettled(Taker taker) {
      this.taker = taker;
    }

    @Override
    public void entry(byte[] key, byte[] verdict) {
      latest.put(ByteBuffer.wrap(key), verdict);
    }

    @Override
    public void endOfBucket() throws IOException {
      for (byte[] verdict : List.of(LEFT_OVER, OF_EARLIER_GENERATION)) {
        List<byte[]> keys =
            latest.entrySet().stream()
                .filter(entry -> Arrays.equals(entry.getValue(), verdict))
                .map(entry -> entry.getKey().array())
                .toList();
        if (!keys.isEmpty()) {
          taker.take(verdict, keys);
        }
      }
      latest.clear();
    }
  }
}
