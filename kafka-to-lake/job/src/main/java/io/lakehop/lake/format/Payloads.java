package io.lakehop.lake.format;

import static java.util.Objects.requireNonNull;

import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamFormat;
import org.jspecify.annotations.Nullable;

/** Reads a record's key or value, with the types that its schema gives. */
public interface Payloads {
  /** The registry is needed only for Avro. */
  static Payloads of(StreamFormat format, @Nullable RegistryConfig registry) {
    return format.isAvro()
        ? new AvroPayloads(new SchemaRegistry(requireNonNull(registry)))
        : new ConnectPayloads();
  }

  /** The value, or null for a tombstone. */
  @Nullable Object value(TopicRecord record) throws BadRecord;

  /** The key, which must not be null. One that is in no format is its text. */
  @Nullable Object key(TopicRecord record) throws BadRecord;
}
