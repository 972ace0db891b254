package io.lakehop.cdc.snapshot;

import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.spill.SpillBuckets;
import io.lakehop.contract.wire.Feed;
import io.lakehop.contract.wire.RowHeaders;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * Ends a read of a table whose topic was not empty. Every row that exists has been written since
 * the read started, so a key last written before that belongs to a row that is gone.
 */
public final class TopicSweep extends ReadTask {
  private static final long BUCKET_BYTES = 16 << 20;
  private static final byte[] SETTLED = {0};
  private static final byte[] LEFT_OVER = {1};
  private static final byte[] OF_EARLIER_GENERATION = {2};

  private final KafkaClients clients;
  private final Feed feed;
  private final List<Long> startOffsets;
  private final Path scratch;

  /** The feed's end offsets must cover every record sent so far. */
  public TopicSweep(
      KafkaClients clients, Feed feed, List<Long> startOffsets, Path scratch, Runnable wake) {
    super(wake);
    this.clients = clients;
    this.feed = feed;
    this.startOffsets = startOffsets;
    this.scratch = scratch;
  }

  @Override
  void read() throws IOException {
    try (KafkaConsumer<byte[], byte[]> consumer = clients.consumer()) {
      for (int partition = 0; partition < startOffsets.size(); partition++) {
        try (SpillBuckets keys = new SpillBuckets(scratch, BUCKET_BYTES)) {
          spill(consumer, partition, keys);
          keys.drain(new LatestOfEach(partition));
        }
      }
    } catch (KafkaException e) {
      throw clients.explain(e);
    }
    hand(new Piece.Swept());
  }

  private void spill(KafkaConsumer<byte[], byte[]> consumer, int partition, SpillBuckets keys)
      throws IOException {
    TopicPartition source = new TopicPartition(feed.topic(), partition);
    consumer.assign(List.of(source));
    consumer.seekToBeginning(List.of(source));
    while (consumer.position(source) < feed.endOffsets().get(partition)) {
      checkWanted();
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(Duration.ofMillis(100))) {
        if (record.value() == null || record.offset() >= startOffsets.get(partition)) {
          keys.add(record.key(), SETTLED);
        } else {
          boolean earlier = record.offset() < feed.firstOffsets().get(partition);
          keys.add(record.key(), earlier ? OF_EARLIER_GENERATION : LEFT_OVER);
        }
      }
    }
  }

  private final class LatestOfEach implements SpillBuckets.Visitor {
    private final int partition;
    private final Map<ByteBuffer, byte[]> latest = new HashMap<>();

    LatestOfEach(int partition) {
      this.partition = partition;
    }

    @Override
    public void entry(byte[] key, byte[] verdict) {
      latest.put(ByteBuffer.wrap(key), verdict);
    }

    @Override
    public void endOfBucket() {
      handKeys(LEFT_OVER, feed.schemaVersion());
      handKeys(OF_EARLIER_GENERATION, RowHeaders.EARLIER_GENERATION);
      latest.clear();
    }

    private void handKeys(byte[] verdict, int schemaVersion) {
      List<byte[]> keys =
          latest.entrySet().stream()
              .filter(entry -> Arrays.equals(entry.getValue(), verdict))
              .map(entry -> entry.getKey().array())
              .toList();
      if (!keys.isEmpty()) {
        hand(new Piece.Leftovers(partition, schemaVersion, keys));
      }
    }
  }
}
