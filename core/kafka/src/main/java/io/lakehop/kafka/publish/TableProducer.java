package io.lakehop.kafka.publish;

import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Input;
import io.lakehop.model.schema.Mode;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Sends one table's records. Keys are spread as Kafka's own partitioner would, but over the feed's
 * partitions only, so adding partitions to the topic moves no key. Rows with no key all go to the
 * first partition, which keeps them in order.
 */
public final class TableProducer {
  private final KafkaTransaction transaction;
  private final int maxRowBytes;
  private final AtomicLongArray ends;
  private final Callback onAnswer;
  private Feed feed;

  public TableProducer(KafkaTransaction transaction, Feed feed, int maxRowBytes) {
    AtomicLongArray known =
        new AtomicLongArray(feed.endOffsets().stream().mapToLong(end -> end).toArray());
    this.transaction = transaction;
    this.feed = feed;
    this.maxRowBytes = maxRowBytes;
    this.ends = known;
    this.onAnswer =
        (written, failure) -> {
          if (failure == null) {
            known.accumulateAndGet(written.partition(), written.offset() + 1, Math::max);
          }
        };
  }

  public int maxRowBytes() {
    return maxRowBytes;
  }

  public Mode mode() {
    return feed.mode();
  }

  public boolean isLoaded() {
    return feed.loaded();
  }

  public boolean isDraft() {
    return feed.draft();
  }

  /** The feed as of the transaction's last flush, or later. */
  public Feed feed() {
    return feed.endingAt(IntStream.range(0, ends.length()).mapToObj(ends::get).toList());
  }

  /** Leaves all that was sent so far out of the feed. */
  public void restartDraft() {
    transaction.flush();
    feed = feed.startingAt(feed().endOffsets(), true);
  }

  /** Leaves all that was sent so far to an earlier generation. */
  public void startGeneration() {
    transaction.flush();
    feed =
        feed.startingAt(feed().endOffsets(), false)
            .withGeneration(UUID.randomUUID().toString())
            .withBackfill(null);
  }

  public void finishLoad() {
    feed = feed.asLoaded();
  }

  /** The columns that are newer than a version lack their values until a read has given them. */
  public void beginBackfill(int filled) {
    Input.Backfill last = feed.backfill();
    if (feed.mode() == Mode.MIRROR && filled < feed.schemaVersion()) {
      feed =
          feed.withBackfill(
              new Input.Backfill(
                  last == null || last.done() ? filled : last.from(), feed.schemaVersion(), false));
    }
  }

  /** All rows have been read, in this schema version or later ones. */
  public void finishBackfill(int since) {
    Input.Backfill last = feed.backfill();
    if (last != null && last.to() <= since) {
      feed = feed.withBackfill(new Input.Backfill(last.from(), last.to(), true));
    }
  }

  public void useSchema(int version) {
    feed = feed.withSchemaVersion(version);
  }

  /** Sends a record that is meant to be aborted. The feed's end moves past it. */
  public void sendFiller(int partition) {
    send(partition, KafkaTransaction.FILLER_KEY, null, List.of());
  }

  /** A row with no key has an empty one. */
  public void send(byte[] key, byte @Nullable [] value, List<Header> headers) {
    if (key.length == 0) {
      send(0, null, value, headers);
    } else {
      send(Utils.toPositive(Utils.murmur2(key)) % ends.length(), key, value, headers);
    }
  }

  public void send(
      int partition, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    transaction.send(new ProducerRecord<>(feed.topic(), partition, key, value, headers), onAnswer);
  }
}
