package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.TopicRecord;
import io.lakehop.model.position.Operation;
import io.lakehop.model.schema.TableSchema;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;

/**
 * Turns one of hop 1's records into a changelog row. A delete carries the row's last values. A
 * truncate and a gap carry no values.
 */
public final class ChangelogDecoder implements RowDecoder {
  private final Map<Integer, RowParser> parsers = new HashMap<>();
  private final Map<Integer, List<int[]>> copies = new HashMap<>();
  private final boolean hasOneVersion;
  private final int[] all;
  private final int operation;
  private final int position;
  private final int time;
  private final int before;

  public ChangelogDecoder(List<TableSchema> versions, Schema table) {
    this(versions, new ChangelogColumns(versions), table);
  }

  public ChangelogDecoder(List<TableSchema> versions, ChangelogColumns columns, Schema table) {
    TableSchema schema = columns.schema();
    for (TableSchema version : versions) {
      int[] positions = TableLayout.positionsOf(table, schema, columns.of(version.version()));
      parsers.put(version.version(), new RowParser(version.columns(), positions));
      copies.put(
          version.version(),
          columns.copiesIn(version.version()).stream()
              .map(copy -> TableLayout.positionsOf(table, schema, List.of(copy.from(), copy.to())))
              .toList());
    }
    this.hasOneVersion = versions.size() == 1;
    this.all = TableLayout.positionsOf(table, schema, schema.columns());
    this.operation = TableLayout.positionOf(table, AddedColumns.OPERATION);
    this.position = TableLayout.positionOf(table, AddedColumns.POSITION);
    this.time = TableLayout.positionOf(table, AddedColumns.TIME);
    this.before = TableLayout.positionOf(table, AddedColumns.BEFORE);
  }

  @Override
  public void decode(TopicRecord record, StructLike row, Sink sink) throws BadRecord, IOException {
    fill(record, row);
    sink.add(
        () -> {
          try {
            fill(record, row);
          } catch (BadRecord e) {
            throw new IllegalStateException("It was decoded before", e);
          }
        });
  }

  private void fill(TopicRecord record, StructLike row) throws BadRecord {
    RowParser parser = parsers.get(record.schemaVersion());
    TopicRecord.Event event = record.event();
    if (parser == null || event == null) {
      throw new BadRecord("Lakehop did not write it");
    }
    boolean isGap = event.operation().equals(Operation.GAP.code());
    boolean isDelete = record.value() == null && !isGap;
    byte[] json = isDelete ? event.before() : record.value();
    if (json == null && !isGap && !event.operation().equals(Operation.TRUNCATE.code())) {
      throw new BadRecord("Lakehop did not write it");
    }
    if (!hasOneVersion || json == null) {
      for (int column : all) {
        row.set(column, null);
      }
    }
    try {
      if (json != null) {
        parser.parse(json, 0, json.length, row);
      }
      row.set(time, event.epochMicros());
    } catch (IOException | NumberFormatException e) {
      throw new BadRecord(String.valueOf(e.getMessage()));
    }
    for (int[] copy : requireNonNull(copies.get(record.schemaVersion()))) {
      row.set(copy[1], row.get(copy[0], Object.class));
    }
    row.set(operation, event.operation());
    row.set(position, event.position());
    row.set(before, isDelete || event.before() == null ? null : new String(event.before(), UTF_8));
  }
}
