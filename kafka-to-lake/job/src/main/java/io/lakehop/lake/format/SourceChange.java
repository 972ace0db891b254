package io.lakehop.lake.format;

import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableName;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One thing that a record says. An event that is only appended counts as an update.
 *
 * @param table null if the record names none
 * @param before null if the record lacks it. A delete has at least its key's fields here
 * @param after null for a delete and a truncate
 * @param key the fields that the record gives as its key, if it does and the config does not
 * @param omitsUnchanged whether a column that {@code after} lacks keeps its value
 */
public record SourceChange(
    Operation operation,
    @Nullable TableName table,
    @Nullable Struct before,
    @Nullable Struct after,
    List<String> key,
    Stamp stamp,
    boolean omitsUnchanged) {
  /** Debezium adds this field to the keys of tables that share a topic. */
  public static final String TABLE_FIELD = "__dbz__physicalTableIdentifier";

  /** What Debezium sends in place of a large value that has not changed. */
  public static final String PLACEHOLDER = "__debezium_unavailable_value";

  static SourceChange truncate(@Nullable TableName table, Stamp stamp) {
    return new SourceChange(Operation.TRUNCATE, table, null, null, List.of(), stamp, false);
  }

  /** A row that replaces any other with its key. */
  public static SourceChange upsert(Struct row, List<String> key) {
    return new SourceChange(Operation.UPDATE, null, null, row, key, Stamp.NONE, false);
  }

  /** The row that it writes or deletes. Null for a truncate. */
  public @Nullable Struct row() {
    return after == null ? before : after;
  }
}
