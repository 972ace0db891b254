package io.lakehop.lake.format;

import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.config.StreamConfig;
import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.position.Operation;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Records whose values are the rows themselves, in JSON or Avro. Unless they are only appended, a
 * tombstone deletes its key.
 */
final class PlainFormat implements ChangeFormat {
  private final Payloads payloads;
  private final RecordKeys keys;
  private final boolean isKeyed;
  private final @Nullable Json json;
  private final Set<String> fields;

  PlainFormat(StreamConfig stream, Payloads payloads, RecordKeys keys) {
    this.payloads = payloads;
    this.keys = keys;
    this.isKeyed = stream.landing() != StreamConfig.Landing.APPEND;
    this.json = stream.format() == StreamFormat.JSON ? new Json() : null;
    this.fields =
        stream.columns().stream()
            .map(StreamColumn::origin)
            .filter(origin -> origin.part() == StreamColumn.Part.VALUE)
            .map(origin -> origin.path().get(0).toLowerCase(Locale.ROOT))
            .collect(Collectors.toSet());
  }

  @Override
  public List<SourceChange> read(TopicRecord record) throws BadRecord {
    byte[] value = record.value();
    List<@Nullable Object> all =
        value != null && json != null
            ? json.readAll(value)
            : Collections.singletonList(payloads.value(record));
    if (all.size() == 1 && all.get(0) == null && isKeyed) {
      Struct key = keys.ofDelete(record);
      return List.of(
          new SourceChange(
              Operation.DELETE, null, key, null, keys.namesIn(key), Stamp.NONE, false));
    }
    if (value == null) {
      throw new BadRecord("it has no value");
    }
    List<SourceChange> rows = new ArrayList<>(1);
    for (Object each : all) {
      for (Object row :
          each instanceof Items items ? items.values() : Collections.singletonList(each)) {
        rows.add(changeOf(row, record));
      }
    }
    return rows;
  }

  private SourceChange changeOf(@Nullable Object value, TopicRecord record) throws BadRecord {
    if (!(value instanceof Struct row)) {
      throw new BadRecord(json == null ? "it has no fields" : "it is not a JSON object");
    }
    FormatSigns.Envelope envelope = FormatSigns.of(row).orElse(null);
    if (envelope != null && !envelope.isDescribedBy(fields)) {
      throw new BadRecord(
          "it is in "
              + envelope.description.replace(
                  "-json)", payloads instanceof AvroPayloads ? "-avro)" : "-json)")
              + ", which this format would take for the row");
    }
    // A producer may leave the key's fields out of the value.
    Struct key =
        !isKeyed
                || (!keys.declared().isEmpty()
                    && keys.declared().stream()
                        .allMatch(name -> row.names().stream().anyMatch(name::equalsIgnoreCase)))
            ? null
            : keys.fields(record);
    return SourceChange.upsert(
        key == null || key.names().stream().allMatch(row::has) ? row : row.widened(key, true),
        keys.namesIn(key));
  }
}
