package io.lakehop.lake.format;

import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Canal's flat messages, each with any number of rows. TiCDC and Flink write them too. */
final class CanalFormat implements ChangeFormat {
  private static final int MOST_LAYOUTS = 1_000;

  private final boolean mergesTables;
  private final Json json = new Json();
  private final Map<String, Map<String, FieldType>> typesByText = new HashMap<>();

  CanalFormat(boolean mergesTables) {
    this.mergesTables = mergesTables;
  }

  @Override
  public List<SourceChange> read(TopicRecord record) throws BadRecord {
    Object value = record.value() == null ? null : json.read(record.value());
    if (value == null) {
      return List.of();
    }
    if (!(value instanceof Struct message)
        || !(message.has("isDdl") || message.get("data") instanceof Items)) {
      throw FormatSigns.notIn(
          StreamFormat.CANAL_JSON, "it has neither `isDdl` nor rows in `data`", value);
    }
    TableName table = BinlogEnvelopes.tableIn(message);
    Stamp stamp = new Stamp("", null, message.number("es") * 1000, message.number("id"));
    String type = message.text("type");
    return switch (type) {
      case "INSERT" -> rows(message, Operation.INSERT, table, stamp);
      case "INIT" -> rows(message, Operation.READ, table, stamp);
      case "UPDATE" -> rows(message, Operation.UPDATE, table, stamp);
      case "DELETE" -> rows(message, Operation.DELETE, table, stamp);
      case "TRUNCATE" -> table == null ? List.of() : List.of(SourceChange.truncate(table, stamp));
      case "CREATE" ->
          mergesTables ? List.of() : BinlogEnvelopes.created(table, message.text("sql"), stamp);
      case "ALTER" -> BinlogEnvelopes.altered(message.text("sql"));
      default -> {
        if (!message.items("data").isEmpty()) {
          throw new BadRecord("it has rows, and its `type` is none of INSERT, UPDATE and DELETE");
        }
        yield List.of();
      }
    };
  }

  private List<SourceChange> rows(
      Struct message, Operation operation, @Nullable TableName table, Stamp stamp)
      throws BadRecord {
    if (!(message.get("data") instanceof Items rows)) {
      throw new BadRecord("it is a statement with no rows, as binlog_format = STATEMENT gives");
    }
    List<@Nullable Object> olds = message.items("old");
    List<String> key = message.texts("pkNames");
    Map<String, FieldType> types = typesOf(message.struct("mysqlType"));
    List<SourceChange> changes = new ArrayList<>(rows.values().size());
    for (int i = 0; i < rows.values().size(); i++) {
      if (!(rows.values().get(i) instanceof Struct row)) {
        throw new BadRecord("its `data` has something that is no row");
      }
      Struct old = i < olds.size() && olds.get(i) instanceof Struct values ? values : null;
      changes.add(BinlogEnvelopes.change(operation, table, row.typed(types), old, key, stamp));
    }
    return changes;
  }

  private Map<String, FieldType> typesOf(@Nullable Struct names) throws BadRecord {
    if (names == null) {
      return Map.of();
    }
    String text = Json.of(names);
    Map<String, FieldType> types = typesByText.get(text);
    if (types == null) {
      types = new HashMap<>();
      for (int field = 0; field < names.size(); field++) {
        if (names.raw(field) instanceof String type) {
          types.put(names.name(field), CanalTypes.of(type));
        }
      }
      if (typesByText.size() == MOST_LAYOUTS) {
        typesByText.clear();
      }
      typesByText.put(text, types);
    }
    return types;
  }
}
