package io.lakehop.sql.topic;

import static java.util.Objects.requireNonNull;

import io.lakehop.sql.changelog.FlinkRows;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.functions.KeyedProcessFunction;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.Collector;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the latest {@link Upsert} of each key. In streaming mode it gives each change of a row. In
 * batch mode, where Flink sorts the records by key and loses their order, it gives each key's last
 * row.
 */
final class LatestRows extends KeyedProcessFunction<String, RowData, RowData> {
  private static final long serialVersionUID = 1L;

  private final InternalTypeInfo<RowData> upserts;
  private final RowDataSerializer rows;
  private final boolean isBounded;
  private transient @Nullable ValueState<RowData> latest;

  LatestRows(List<Types.NestedField> columns, boolean isBounded) {
    this.upserts = Upsert.typeInfo(columns);
    this.rows = new RowDataSerializer(FlinkRows.type(columns));
    this.isBounded = isBounded;
  }

  @Override
  public void open(OpenContext context) {
    latest = getRuntimeContext().getState(new ValueStateDescriptor<>("latest", upserts));
  }

  @Override
  public void processElement(RowData upsert, Context context, Collector<RowData> output)
      throws IOException {
    ValueState<RowData> state = requireNonNull(latest);
    RowData last = state.value();
    if (last != null && !Upsert.isAfter(upsert, last)) {
      return;
    }
    RowData after = Upsert.rowOf(upsert, rows.getArity());
    if (isBounded) {
      context.timerService().registerEventTimeTimer(Long.MAX_VALUE);
    } else {
      emitChange(last == null ? null : Upsert.rowOf(last, rows.getArity()), after, output);
    }
    // Flink reuses the objects of its input.
    state.update(after == null && !isBounded ? null : upserts.toRowSerializer().copy(upsert));
  }

  private void emitChange(
      @Nullable RowData before, @Nullable RowData after, Collector<RowData> output) {
    if (before != null
        && after != null
        && rows.toBinaryRow(before).copy().equals(rows.toBinaryRow(after))) {
      return;
    }
    emit(before, after == null ? RowKind.DELETE : RowKind.UPDATE_BEFORE, output);
    emit(after, before == null ? RowKind.INSERT : RowKind.UPDATE_AFTER, output);
  }

  @Override
  public void onTimer(long end, OnTimerContext context, Collector<RowData> output)
      throws IOException {
    emit(Upsert.rowOf(requireNonNull(latest).value(), rows.getArity()), RowKind.INSERT, output);
  }

  private void emit(@Nullable RowData row, RowKind kind, Collector<RowData> output) {
    if (row != null) {
      RowData copy = rows.copy(row);
      copy.setRowKind(kind);
      output.collect(copy);
    }
  }
}
