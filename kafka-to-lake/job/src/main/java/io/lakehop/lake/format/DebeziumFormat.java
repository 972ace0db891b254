package io.lakehop.lake.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableName;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Debezium's envelope, in JSON or Avro. Flink's {@code debezium-json} writes it with no source. */
final class DebeziumFormat implements ChangeFormat {
  private static final String PLACEHOLDER = SourceChange.PLACEHOLDER;
  private static final byte[] PLACEHOLDER_BYTES = PLACEHOLDER.getBytes(UTF_8);
  private static final Set<String> PLACEHOLDERS =
      Set.of(
          PLACEHOLDER,
          Base64.getEncoder().encodeToString(PLACEHOLDER_BYTES),
          "{\"%1$s\":\"%1$s\"}".formatted(PLACEHOLDER));
  private static final List<Long> PLACEHOLDER_NUMBERS =
      PLACEHOLDER.chars().mapToObj(c -> (long) c).toList();
  private static final List<String> PLACEHOLDER_UUIDS =
      List.of(UUID.nameUUIDFromBytes(PLACEHOLDER_BYTES).toString());

  /** PostgreSQL's previous commit, and then the change itself. */
  private static final Pattern SEQUENCE = Pattern.compile("\\[\"(\\d{1,19})\",\"(\\d{1,18})\"]");

  private final Payloads payloads;
  private final RecordKeys keys;

  DebeziumFormat(Payloads payloads, RecordKeys keys) {
    this.payloads = payloads;
    this.keys = keys;
  }

  @Override
  public List<SourceChange> read(TopicRecord record) throws BadRecord {
    Object value = payloads.value(record);
    if (value == null) {
      return tombstone(record);
    }
    if (!(value instanceof Struct envelope) || !(envelope.has("op") || isOfNoRow(envelope))) {
      throw FormatSigns.notIn(
          StreamFormat.DEBEZIUM_JSON,
          "it has no `op`. Rows that were taken out of their envelopes are in format json, connect-json or avro",
          value);
    }
    String op = envelope.text("op");
    if (!envelope.has("op") || op.equals("m")) {
      return List.of();
    }
    Struct source = envelope.struct("source");
    TableName table = source == null ? null : tableIn(source);
    Stamp stamp = source == null ? Stamp.NONE : stampIn(source, op.equals("r"));
    if (op.equals("t")) {
      return List.of(SourceChange.truncate(table, stamp));
    }
    Struct before = envelope.struct("before");
    if (op.equals("d")) {
      return List.of(
          new SourceChange(
              Operation.DELETE,
              table,
              before == null ? keys.ofDelete(record) : withUnsent(before, null),
              null,
              keys.names(record),
              stamp,
              false));
    }
    Struct after = envelope.struct("after");
    if (after == null || !(op.equals("c") || op.equals("u") || op.equals("r"))) {
      throw new BadRecord(
          after == null ? "it has no row in `after`" : "its `op` is none of c, u, d, r, t and m");
    }
    return List.of(
        new SourceChange(
            Operation.of(op),
            table,
            before,
            op.equals("r") ? after : withUnsent(after, before),
            keys.names(record),
            stamp,
            false));
  }

  /** Whether it is a heartbeat, a transaction's boundary or a schema change. */
  private static boolean isOfNoRow(Struct envelope) {
    return envelope.names().stream().allMatch(name -> name.matches("ts_[mun]s"))
        ? envelope.size() > 0
        : (envelope.has("status") && envelope.has("event_count"))
            || (envelope.has("source") && envelope.has("ddl"))
            || envelope.has("tableChanges");
  }

  /** A table with no key has tombstones with none. */
  private List<SourceChange> tombstone(TopicRecord record) throws BadRecord {
    Struct key = keys.fields(record);
    if (key == null) {
      return List.of();
    }
    String[] path = key.text(SourceChange.TABLE_FIELD).split("\\.", -1);
    TableName table =
        path.length < 2 ? null : new TableName(path[path.length - 2], path[path.length - 1]);
    return List.of(
        new SourceChange(Operation.DELETE, table, key, null, keys.namesIn(key), Stamp.NONE, false));
  }

  private static @Nullable TableName tableIn(Struct source) throws BadRecord {
    String table = source.text("table");
    String schema = source.text("schema");
    return table.isEmpty()
        ? null
        : new TableName(schema.isEmpty() ? source.text("db") : schema, table);
  }

  private static Stamp stampIn(Struct source, boolean isRead) throws BadRecord {
    BinlogPosition position = Stamp.inBinlog(source.text("file"), source.number("pos"));
    // A snapshot's position in PostgreSQL may lie after a change that it does not show.
    if (!source.has("file") && !isRead) {
      Matcher sequence = SEQUENCE.matcher(source.text("sequence"));
      long lsn = source.has("sequence") ? 0 : source.number("lsn");
      position =
          sequence.matches()
              ? new BinlogPosition(sequence.group(1), Long.parseLong(sequence.group(2)))
              : lsn > 0 ? new BinlogPosition("lsn.", lsn) : null;
    }
    return new Stamp(source.text("name"), position, source.number("ts_ms") * 1000, 0);
  }

  /** Gives each placeholder the value that the row had before, or else marks it as unsent. */
  private static Struct withUnsent(Struct row, @Nullable Struct before) {
    Struct filled = row;
    for (int field = 0; field < row.size(); field++) {
      if (isPlaceholder(row.raw(field))) {
        int old = before == null ? -1 : before.indexOf(row.name(field));
        Object known = before == null || old < 0 ? null : before.raw(old);
        filled = filled.with(field, known == null || isPlaceholder(known) ? Struct.UNSENT : known);
      }
    }
    return filled;
  }

  private static boolean isPlaceholder(@Nullable Object raw) {
    if (raw instanceof String text) {
      return text.length() >= PLACEHOLDER.length()
          && "_X{".indexOf(text.charAt(0)) >= 0
          && PLACEHOLDERS.contains(text);
    }
    if (raw instanceof Items items) {
      List<@Nullable Object> all = items.values();
      return (all.size() == 1 && isPlaceholder(all.get(0)))
          || PLACEHOLDER_NUMBERS.equals(all)
          || PLACEHOLDER_UUIDS.equals(all);
    }
    return raw instanceof byte[] bytes
        ? Arrays.equals(bytes, PLACEHOLDER_BYTES)
        : raw instanceof Struct map && map.has(PLACEHOLDER);
  }
}
