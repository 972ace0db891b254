package io.lakehop.lake.format;

import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import java.io.Serializable;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * One Kafka record. In a mirror, a null value is a tombstone.
 *
 * @param timestamp Kafka's timestamp, in epoch milliseconds
 * @param event null unless the table's rows need it
 * @param envelope null unless a stream needs it
 */
public record TopicRecord(
    long offset,
    long timestamp,
    int schemaVersion,
    byte @Nullable [] key,
    byte @Nullable [] value,
    @Nullable Event event,
    @Nullable Envelope envelope)
    implements Serializable {
  /** A record's topic, and the last value of each of its headers. */
  public record Envelope(String topic, Map<String, byte @Nullable []> headers)
      implements Serializable {}

  public TopicRecord(
      long offset,
      long timestamp,
      int schemaVersion,
      byte @Nullable [] key,
      byte @Nullable [] value,
      @Nullable Event event) {
    this(offset, timestamp, schemaVersion, key, value, event, null);
  }

  /**
   * Whether a stream's records must have their {@link #envelope}. Avro's may name their schema in a
   * header.
   */
  public static boolean needsEnvelope(StreamConfig stream) {
    return stream.format().isAvro()
        || stream.columns().stream()
            .map(column -> column.origin().part())
            .anyMatch(part -> part == StreamColumn.Part.TOPIC || part == StreamColumn.Part.HEADERS);
  }

  public static TopicRecord ofStream(ConsumerRecord<byte[], byte[]> record, boolean withEnvelope) {
    Envelope envelope = null;
    if (withEnvelope) {
      envelope = new Envelope(record.topic(), new LinkedHashMap<>());
      for (Header header : record.headers()) {
        envelope.headers.put(header.key(), header.value());
      }
    }
    return new TopicRecord(
        record.offset(), record.timestamp(), 0, record.key(), record.value(), null, envelope);
  }

  /** A record that hop 1 wrote. */
  public static TopicRecord of(ConsumerRecord<byte[], byte[]> record, boolean withEvent) {
    int version = RowHeaders.schemaVersion(record.headers());
    Event event = withEvent ? event(record.headers()) : null;
    return new TopicRecord(
        record.offset(), record.timestamp(), version, record.key(), record.value(), event);
  }

  public static Event event(Headers headers) {
    return new Event(
        RowHeaders.text(headers, RowHeaders.OPERATION),
        RowHeaders.text(headers, RowHeaders.POSITION),
        RowHeaders.text(headers, RowHeaders.TIME),
        RowHeaders.text(headers, RowHeaders.MICROS),
        RowHeaders.bytes(headers, RowHeaders.BEFORE));
  }

  public long bytes() {
    return length(key) + length(value) + (event == null ? 0 : length(event.before()));
  }

  private static long length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  /** The {@link RowHeaders} of a record. */
  public record Event(
      String operation, String position, String time, String micros, byte @Nullable [] before)
      implements Serializable {

    /** The commit time. Throws a {@link NumberFormatException} for a record that is not hop 1's. */
    public long epochMicros() {
      return Long.parseLong(time) * 1000 + (micros.isEmpty() ? 0 : Long.parseLong(micros));
    }
  }
}
