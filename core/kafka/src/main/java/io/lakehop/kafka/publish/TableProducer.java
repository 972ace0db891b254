package io.lakehop.kafka.publish;

import io.lakehop.model.position.Feed;
import io.lakehop.model.position.Input.Backfill;
import io.lakehop.model.schema.Mode;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * Sends one table's records, and tracks its {@link Feed}. Keys are hashed as by Kafka's default
 * partitioner, but over the feed's partitions only, so adding partitions to the topic moves no key.
 * Rows with no key all go to partition 0, which keeps them in order.
 *
 * <p>Any thread may send. Only one thread may call the methods that change the feed.
 */
public final class TableProducer {
  private final KafkaTransaction transaction;
  private final int maxRowBytes;
  private final Feed initial;
  private final AtomicLongArray endOffsets;
  private final Callback trackEndOffset = this::trackEndOffset;
  private String generation;
  private int schemaVersion;
  private List<Long> firstOffsets;
  private long startedAt;
  private volatile boolean hasSent;
  private boolean draft;
  private boolean loaded;
  private @Nullable Backfill backfill;

  public TableProducer(KafkaTransaction transaction, Feed feed, int maxRowBytes) {
    this.transaction = transaction;
    this.maxRowBytes = maxRowBytes;
    this.initial = feed;
    this.endOffsets =
        new AtomicLongArray(feed.endOffsets().stream().mapToLong(end -> end).toArray());
    this.generation = feed.generation();
    this.schemaVersion = feed.schemaVersion();
    this.firstOffsets = feed.firstOffsets();
    this.startedAt = feed.startedAt();
    this.draft = feed.draft();
    this.loaded = feed.loaded();
    this.backfill = feed.backfill();
  }

  public int maxRowBytes() {
    return maxRowBytes;
  }

  public Mode mode() {
    return initial.mode();
  }

  public List<Long> firstOffsets() {
    return firstOffsets;
  }

  public String generation() {
    return generation;
  }

  public boolean isLoaded() {
    return loaded;
  }

  public boolean isDraft() {
    return draft;
  }

  /** Waits until {@link #feed} covers all records. That takes no time if there were none. */
  public void flush() {
    if (hasSent) {
      transaction.flush();
    }
  }

  /** The feed, whose end offsets cover at least all records sent before the last flush. */
  public Feed feed() {
    return new Feed(
        initial.topic(),
        initial.topicId(),
        generation,
        mode(),
        schemaVersion,
        firstOffsets,
        IntStream.range(0, endOffsets.length()).mapToObj(endOffsets::get).toList(),
        draft,
        loaded,
        backfill,
        startedAt,
        null);
  }

  /** Moves the feed's start past all records sent so far, and makes the feed a draft. */
  public void restartDraft() {
    transaction.flush();
    firstOffsets = feed().endOffsets();
    draft = true;
  }

  /** Starts a new generation after all records sent so far, at an epoch microsecond. */
  public void startGeneration(long micros) {
    startedAt = micros;
    restartDraft();
    draft = false;
    generation = UUID.randomUUID().toString();
    backfill = null;
  }

  public void finishLoad() {
    draft = false;
    loaded = true;
  }

  /** Notes that columns added after a schema version lack their values until the next snapshot. */
  public void beginBackfill(int filledVersion) {
    if (mode() == Mode.MIRROR && filledVersion < schemaVersion) {
      int from = backfill == null || backfill.done() ? filledVersion : backfill.from();
      backfill = new Backfill(from, schemaVersion, false);
    }
  }

  /** Notes that a snapshot has sent every row in this schema version or a later one. */
  public void finishBackfill(int oldestVersion) {
    if (backfill != null && backfill.to() <= oldestVersion) {
      backfill = new Backfill(backfill.from(), backfill.to(), true);
    }
  }

  public void useSchema(int version) {
    schemaVersion = version;
  }

  /** Like {@link KafkaTransaction#sendFiller}, and moves the feed's end past the filler. */
  public void sendFiller(int partition) {
    send(partition, KafkaTransaction.FILLER_KEY, null, List.of());
  }

  /** Sends a row to its key's partition. For a row with no key, pass an empty array. */
  public void send(byte[] key, byte @Nullable [] value, List<Header> headers) {
    send(record(key, value, headers), trackEndOffset);
  }

  /** Sends a row, and runs {@code onWritten} on the producer's thread once Kafka has the row. */
  public void send(byte[] key, byte @Nullable [] value, List<Header> headers, Runnable onWritten) {
    send(
        record(key, value, headers),
        (written, failure) -> {
          trackEndOffset(written, failure);
          if (failure == null) {
            onWritten.run();
          }
        });
  }

  public void send(
      int partition, byte @Nullable [] key, byte @Nullable [] value, List<Header> headers) {
    send(new ProducerRecord<>(initial.topic(), partition, key, value, headers), trackEndOffset);
  }

  private void send(ProducerRecord<byte[], byte[]> record, Callback callback) {
    if (!hasSent) {
      hasSent = true;
    }
    transaction.send(record, callback);
  }

  private ProducerRecord<byte[], byte[]> record(
      byte[] key, byte @Nullable [] value, List<Header> headers) {
    boolean hasKey = key.length > 0;
    int partition = hasKey ? Utils.toPositive(Utils.murmur2(key)) % endOffsets.length() : 0;
    return new ProducerRecord<>(initial.topic(), partition, hasKey ? key : null, value, headers);
  }

  private void trackEndOffset(RecordMetadata written, @Nullable Exception failure) {
    if (failure == null) {
      endOffsets.accumulateAndGet(written.partition(), written.offset() + 1, Math::max);
    }
  }
}
