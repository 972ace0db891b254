package io.lakehop.iceberg.table;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.List;

/**
 * The columns that Lakehop adds to changelogs, streams, dead letters and mirrors that track
 * changes.
 */
public final class AddedColumns {
  public static final String OPERATION = "_op";
  public static final String POSITION = "_position";
  public static final String TIME = "_time";
  public static final String BEFORE = "_before";
  public static final String PARTITION = "_kafka_partition";
  public static final String OFFSET = "_kafka_offset";

  public static final String DELETED_AT = "_deleted_at";
  public static final String VALID_FROM = "_valid_from";
  public static final String VALID_TO = "_valid_to";
  public static final String GAP_BEFORE = "_gap_before";

  private AddedColumns() {}

  /** Adds a column at the end of a list. */
  public static void add(List<Column> columns, String name, ValueType type) {
    columns.add(new Column(columns.size() + 1, name, type, "", null, List.of()));
  }

  public static void add(List<Column> columns, String name, ValueType.Kind kind) {
    add(columns, name, ValueType.of(kind));
  }

  /** Appends the columns that tell of a changelog's change. */
  public static void addOfChangelog(List<Column> columns) {
    add(columns, OPERATION, ValueType.Kind.STRING);
    add(columns, POSITION, ValueType.Kind.STRING);
    add(columns, TIME, ValueType.Kind.TIMESTAMPTZ);
    add(columns, BEFORE, ValueType.Kind.STRING);
  }

  /** Appends the Kafka partition and offset columns to the list, and returns it as a schema. */
  public static TableSchema withOrigin(
      TableName table, int version, List<Column> columns, boolean asKey) {
    add(columns, PARTITION, ValueType.Kind.INT);
    add(columns, OFFSET, ValueType.Kind.LONG);
    return new TableSchema(
        table, version, List.copyOf(columns), asKey ? List.of(OFFSET, PARTITION) : List.of(), 0);
  }
}
