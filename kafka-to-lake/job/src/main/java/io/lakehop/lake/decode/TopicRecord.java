package io.lakehop.lake.decode;

import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.schema.Mode;
import java.io.Serializable;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * One Kafka record. In a mirror, a null value is a tombstone.
 *
 * @param timestamp Kafka's timestamp, in epoch milliseconds
 * @param event null unless the table's rows need it
 */
public record TopicRecord(
    long offset,
    long timestamp,
    int schemaVersion,
    byte @Nullable [] key,
    byte @Nullable [] value,
    @Nullable Event event)
    implements Serializable {
  /** A record of a topic that feeds a table of this mode. */
  public static TopicRecord of(ConsumerRecord<byte[], byte[]> record, Mode mode) {
    return of(record, mode, mode == Mode.CHANGELOG);
  }

  public static TopicRecord of(
      ConsumerRecord<byte[], byte[]> record, Mode mode, boolean withEvent) {
    int version = mode == Mode.STREAM ? 0 : RowHeaders.schemaVersion(record.headers());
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
