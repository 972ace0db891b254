package io.lakehop.acceptance;

import io.lakehop.acceptance.MySqlHistory.State;
import io.lakehop.model.position.BinlogPosition;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * What a snapshot says of itself, and what it holds.
 *
 * @param cut 0 if it names none
 * @param position null if it names no cut
 * @param state its rows under its own columns; null unless it claims to be exact
 */
record SeenSnapshot(
    long sequence, long cut, BinlogPosition position, State state, Map<String, String> summary) {
  static SeenSnapshot read(Table table, Snapshot snapshot, boolean isChangelog) throws IOException {
    Map<String, String> summary = snapshot.summary();
    String position = summary.get("lakehop.source-position");
    Schema schema = SnapshotUtil.schemaFor(table, snapshot.snapshotId());
    State state = null;
    if ("true".equals(summary.get("lakehop.exact"))) {
      state = isChangelog ? replay(table, snapshot, schema) : sum(table, snapshot, schema);
    }
    return new SeenSnapshot(
        snapshot.sequenceNumber(),
        Long.parseLong(summary.getOrDefault("lakehop.cut", "0")),
        position == null ? null : position(position),
        state,
        summary);
  }

  boolean isExact() {
    return state != null;
  }

  private static BinlogPosition position(String text) {
    int colon = text.lastIndexOf(':');
    return new BinlogPosition(text.substring(0, colon), Long.parseLong(text.substring(colon + 1)));
  }

  private static State sum(Table table, Snapshot snapshot, Schema schema) throws IOException {
    List<Types.NestedField> fields =
        schema.columns().stream().filter(field -> !field.name().startsWith("__hive_")).toList();
    LongSummaryStatistics rows = new LongSummaryStatistics();
    SnapshotWatch.read(
        table,
        snapshot,
        new Schema(fields),
        row -> rows.accept(State.digestOf(IntStream.range(0, fields.size()).mapToObj(row::get))));
    return new State(
        fields.stream().map(field -> field.name() + " " + field.type()).toList(),
        rows.getCount(),
        rows.getSum());
  }

  /** The state that a changelog's rows lead to. */
  private static State replay(Table table, Snapshot snapshot, Schema schema) throws IOException {
    List<Record> changes = new ArrayList<>();
    SnapshotWatch.read(
        table,
        snapshot,
        schema.select("id", "balance", "_op", "_position", "_kafka_offset"),
        changes::add);
    // A key keeps to one partition, so its offsets order its changes within a transaction.
    changes.sort(
        Comparator.comparing((Record row) -> position(row.getField("_position").toString()))
            .thenComparing(row -> row.getField("_op").equals("t"))
            .thenComparing(row -> (Long) row.getField("_kafka_offset")));
    Map<Object, Long> rows = new HashMap<>();
    for (Record change : changes) {
      Object id = change.getField("id");
      switch (change.getField("_op").toString()) {
        case "t" -> rows.clear();
        case "d" -> rows.remove(id);
        default -> rows.put(id, State.digestOf(Stream.of(id, change.getField("balance"))));
      }
    }
    return new State(
        MySqlHistory.FIXED_COLUMNS,
        rows.size(),
        rows.values().stream().mapToLong(digest -> digest).sum());
  }
}
