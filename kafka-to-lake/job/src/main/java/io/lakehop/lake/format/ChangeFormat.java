package io.lakehop.lake.format;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.RegistryConfig;
import io.lakehop.model.config.StreamConfig;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads the records of one format. Not thread-safe.
 *
 * <p>To add a format:
 *
 * <ol>
 *   <li>Add a constant to {@code StreamFormat} in core/model. The compiler then asks for its reader
 *       in {@link #of}.
 *   <li>Write that reader, with its cases in {@code ProducersTest}, and let {@link FormatSigns}
 *       recognize it.
 *   <li>Describe it in docs/reference/stream-formats.md, and list it in
 *       docs/reference/configuration.md.
 * </ol>
 */
public interface ChangeFormat {
  /** A heartbeat, and most DDL, gives no change. */
  List<SourceChange> read(TopicRecord record) throws BadRecord;

  /** The registry is needed only for Avro. */
  static ChangeFormat of(StreamConfig stream, @Nullable RegistryConfig registry) {
    Payloads payloads = Payloads.of(stream.format(), registry);
    RecordKeys keys =
        new RecordKeys(payloads, requireNonNullElse(stream.options().key(), List.of()));
    return switch (stream.format()) {
      case CSV, TSV -> new DelimitedFormat(stream);
      case JSON, AVRO, CONNECT_JSON -> new PlainFormat(stream, payloads, keys);
      case DEBEZIUM_JSON, DEBEZIUM_AVRO -> new DebeziumFormat(payloads, keys);
      case CANAL_JSON -> new CanalFormat(stream.mergesTables());
      case MAXWELL_JSON -> new MaxwellFormat(keys, stream.mergesTables());
    };
  }
}
