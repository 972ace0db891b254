package io.lakehop.lake.format;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.lakehop.model.config.StreamFormat;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** What the records of Canal and Maxwell have in common. */
public final class BinlogEnvelopes {
  private static final Pattern MAY_CREATE_NOTHING =
      Pattern.compile("(?is)[^(]*\\b(if\\s+not\\s+exists|temporary)\\b.*");
  private static final Pattern REMOVES_PARTITION =
      Pattern.compile("(?i)\\b(drop|truncate|exchange)\\s+partition\\s+[\\w`]");

  private BinlogEnvelopes() {}

  public static boolean areOf(StreamFormat format) {
    return format == StreamFormat.CANAL_JSON || format == StreamFormat.MAXWELL_JSON;
  }

  /**
   * The table that a record names, found without reading its rows. Null if it names none, or is not
   * JSON.
   */
  public static @Nullable TableName tableOf(byte @Nullable [] record) {
    if (record == null) {
      return null;
    }
    int start = Json.startOf(record);
    try (JsonParser parser = Json.FACTORY.createParser(record, start, record.length - start)) {
      String database = null;
      String table = null;
      parser.nextToken();
      for (String name;
          (database == null || table == null) && (name = parser.nextFieldName()) != null; ) {
        boolean isText = parser.nextToken() == JsonToken.VALUE_STRING;
        database = isText && name.equals("database") ? parser.getText() : database;
        table = isText && name.equals("table") ? parser.getText() : table;
        parser.skipChildren();
      }
      return table == null || table.isEmpty()
          ? null
          : new TableName(requireNonNullElse(database, ""), table);
    } catch (IOException e) {
      return null;
    }
  }

  static @Nullable TableName tableIn(Struct envelope) throws BadRecord {
    String table = envelope.text("table");
    return table.isEmpty() ? null : new TableName(envelope.text("database"), table);
  }

  /**
   * A table that is created has no rows, whatever one of its name had before. The changes of its
   * first second follow it.
   */
  static List<SourceChange> created(@Nullable TableName table, String sql, Stamp at) {
    return table == null || MAY_CREATE_NOTHING.matcher(sql).matches()
        ? List.of()
        : List.of(
            SourceChange.truncate(
                table,
                new Stamp(at.log(), at.position(), Math.max(0, at.micros() - 1), at.batch())));
  }

  /** Throws for an ALTER that removes rows. */
  static List<SourceChange> altered(String sql) throws BadRecord {
    if (REMOVES_PARTITION.matcher(sql).find()) {
      throw new BadRecord(
          "it removes a partition of the table, and no record says which rows that had");
    }
    return List.of();
  }

  /** {@code old} has the earlier values of an update's changed columns. */
  static SourceChange change(
      Operation operation,
      @Nullable TableName table,
      Struct row,
      @Nullable Struct old,
      List<String> key,
      Stamp stamp) {
    if (operation != Operation.UPDATE) {
      boolean isDelete = operation == Operation.DELETE;
      return new SourceChange(
          operation, table, isDelete ? row : null, isDelete ? null : row, key, stamp, false);
    }
    // A producer that leaves out nulls has a column that became NULL only in `old`.
    Struct after = old == null ? row : row.widened(old, false);
    return new SourceChange(
        operation,
        table,
        old == null || old.size() == 0 ? null : after.overlaid(old),
        after,
        key,
        stamp,
        true);
  }
}
