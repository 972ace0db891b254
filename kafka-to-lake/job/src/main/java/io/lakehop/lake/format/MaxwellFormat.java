package io.lakehop.lake.format;

import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.position.Operation;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Maxwell's records, which have no types. Flink's {@code maxwell-json} writes only their {@code
 * data} and {@code type}.
 */
final class MaxwellFormat implements ChangeFormat {
  private static final Pattern POSITION = Pattern.compile("(.+):(\\d{1,18})");
  private static final Pattern OF_NO_ROW =
      Pattern.compile("(table|database)-\\w+|bootstrap-(start|complete)|heartbeat");
  private static final String KEY_PREFIX = "pk.";

  private final Json json = new Json();
  private final RecordKeys keys;
  private final boolean mergesTables;

  MaxwellFormat(RecordKeys keys, boolean mergesTables) {
    this.mergesTables = mergesTables;
    this.keys = keys;
  }

  @Override
  public List<SourceChange> read(TopicRecord record) throws BadRecord {
    Object value = record.value() == null ? null : json.read(record.value());
    if (value == null) {
      return List.of();
    }
    if (!(value instanceof Struct message)) {
      throw new BadRecord("it is not a JSON object");
    }
    String type = message.text("type");
    return switch (type) {
      case "insert" -> row(message, Operation.INSERT, record);
      case "bootstrap-insert" -> row(message, Operation.READ, record);
      case "update" -> row(message, Operation.UPDATE, record);
      case "delete" -> row(message, Operation.DELETE, record);
      case "table-create" ->
          mergesTables
              ? List.of()
              : BinlogEnvelopes.created(
                  BinlogEnvelopes.tableIn(message), message.text("sql"), stampIn(message, 1000));
      case "table-alter" -> BinlogEnvelopes.altered(message.text("sql"));
      default -> {
        if (!OF_NO_ROW.matcher(type).matches()) {
          throw FormatSigns.notIn(
              StreamFormat.MAXWELL_JSON, "its `type` is none that Maxwell writes", message);
        }
        yield List.of();
      }
    };
  }

  private List<SourceChange> row(Struct message, Operation operation, TopicRecord record)
      throws BadRecord {
    Struct row = message.struct("data");
    if (row == null) {
      throw new BadRecord("it has no row in `data`");
    }
    return List.of(
        BinlogEnvelopes.change(
            operation,
            BinlogEnvelopes.tableIn(message),
            row,
            message.struct("old"),
            keyOf(message, record),
            stampIn(message, 1_000_000)));
  }

  /** A row's time is in seconds, and that of DDL in milliseconds. */
  private static Stamp stampIn(Struct message, long microsPerUnit) throws BadRecord {
    Matcher position = POSITION.matcher(message.text("position"));
    return new Stamp(
        "",
        position.matches()
            ? Stamp.inBinlog(position.group(1), Long.parseLong(position.group(2)))
            : null,
        message.number("ts") * microsPerUnit,
        0);
  }

  /** The record's key is {@code {"pk.id": 1, ...}}, or {@code ["db", "table", [{"id": 1}]]}. */
  private List<String> keyOf(Struct message, TopicRecord record) throws BadRecord {
    List<String> names = new ArrayList<>(message.texts("primary_key_columns"));
    Object key =
        !names.isEmpty() || !keys.declared().isEmpty() || record.key() == null
            ? null
            : keys.payloads().key(record);
    if (key instanceof Struct fields) {
      fields.names().stream()
          .filter(name -> name.startsWith(KEY_PREFIX))
          .forEach(name -> names.add(name.substring(KEY_PREFIX.length())));
    } else if (key instanceof Items parts
        && parts.values().size() == 3
        && parts.values().get(2) instanceof Items columns) {
      columns.values().stream()
          .filter(Struct.class::isInstance)
          .forEach(column -> names.addAll(((Struct) column).names()));
    }
    return names;
  }
}
