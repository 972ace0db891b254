package io.lakehop.kafka.client;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.utils.Utils;
import org.jspecify.annotations.Nullable;

/**
 * A consumer whose polls end once their records fill a share of the heap. Kafka's own limits count
 * records and compressed bytes, and zstd shrinks repetitive records ten thousand times.
 *
 * <p>Kafka's client decompresses one record at a time. When a deserializer throws, the poll gives
 * the records before that one, and the next poll begins with it.
 */
final class BoundedConsumer extends KafkaConsumer<byte[], byte[]> {
  private static final long MAX_BYTES = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 32);

  private final ByteCounter counter;

  BoundedConsumer(Map<String, Object> settings) {
    this(settings, new ByteCounter());
  }

  private BoundedConsumer(Map<String, Object> settings, ByteCounter counter) {
    super(settings, counter, counter);
    this.counter = counter;
  }

  @Override
  public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
    try {
      return super.poll(timeout);
    } finally {
      counter.clear();
    }
  }

  /** Copies keys and values, and adds up the heap that their records hold. */
  private static final class ByteCounter implements Deserializer<byte[]> {
    private static final int LARGE = 8 << 10;

    /** Uncompressed records share their fetch's buffer, and can lie between compressed ones. */
    private final Set<byte[]> large = Collections.newSetFromMap(new IdentityHashMap<>());

    private long bytes;
    private @Nullable Headers record;
    private byte @Nullable [] buffer;

    void clear() {
      bytes = 0;
      record = null;
      buffer = null;
      large.clear();
    }

    @Override
    public byte[] deserialize(String topic, byte[] data) {
      return data;
    }

    /**
     * Counts the buffer that a record was read into, which the record's headers keep alive. A new
     * headers object marks the start of a new record.
     */
    @Override
    @SuppressWarnings("ByteBufferBackingArray") // Only the array's size is used.
    public byte[] deserialize(String topic, Headers headers, ByteBuffer data) {
      if (headers != record && bytes > MAX_BYTES) {
        throw new SerializationException("The poll is full, and the next one goes on here");
      }
      record = headers;
      if (data.hasArray() && data.array() != buffer) {
        buffer = data.array();
        bytes += buffer.length < LARGE || large.add(buffer) ? buffer.length : 0;
      }
      bytes += data.remaining();
      return Utils.toArray(data);
    }
  }
}
