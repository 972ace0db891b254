package io.lakehop.lake.decode;

import io.lakehop.kafka.protocol.RowHeaders;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/**
 * One Kafka record. In a mirror, a null value is a tombstone.
 *
 * @param timestamp Kafka's timestamp, in epoch milliseconds
 * @param event null unless the record is a changelog's
 */
public record TopicRecord(
    long offset,
    long timestamp,
    int schemaVersion,
    byte @Nullable [] key,
    byte @Nullable [] value,
    @Nullable Event event)
    implements Serializable {
  public long bytes() {
    return length(key) + length(value) + (event == null ? 0 : length(event.before()));
  }

  private static long length(byte @Nullable [] bytes) {
    return bytes == null ? 0 : bytes.length;
  }

  /** The {@link RowHeaders} of a changelog's record. */
  public record Event(
      String operation, String position, String time, String micros, byte @Nullable [] before)
      implements Serializable {}
}
