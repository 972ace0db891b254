package io.lakehop.sql.check;

import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowDataUtil;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.dataview.PerKeyStateDataViewStore;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.GeneratedAggsHandleFunction;
import org.apache.flink.table.runtime.generated.GeneratedRecordEqualiser;
import org.apache.flink.table.runtime.generated.RecordEqualiser;
import org.apache.flink.table.runtime.operators.aggregate.GroupAggFunction;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A streaming aggregate with no GROUP BY that always has its one row.
 *
 * <p>Flink's own emits no row while it has no input, though the planner relies on that row: a count
 * of 0 is missing, and IN, ALL and scalar subqueries lose the rows that they are joined to. This
 * operator runs Flink's generated code, and updates the row before each checkpoint, or every second
 * in a job without checkpoints.
 */
final class UngroupedAggregate extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final long PAUSE_MILLIS = 1000;

  private final GeneratedAggsHandleFunction generatedFunction;
  private final GeneratedRecordEqualiser generatedEqualiser;
  private final LogicalType[] accumulatorTypes;
  private final boolean givesRowBefore;
  private transient AggsHandleFunction function;
  private transient RecordEqualiser equaliser;
  private transient ValueState<RowData> accumulators;
  private transient @Nullable RowData given;

  /** Takes over the generated code of Flink's own function, which has no getters. */
  UngroupedAggregate(GroupAggFunction original) throws IllegalAccessException {
    this.generatedFunction =
        (GeneratedAggsHandleFunction) FieldUtils.readField(original, "genAggsHandler", true);
    this.generatedEqualiser =
        (GeneratedRecordEqualiser) FieldUtils.readField(original, "genRecordEqualiser", true);
    this.accumulatorTypes = (LogicalType[]) FieldUtils.readField(original, "accTypes", true);
    this.givesRowBefore = (Boolean) FieldUtils.readField(original, "generateUpdateBefore", true);
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // A timer's failure fails the task.
  public void open() throws Exception {
    // MIN, MAX and DISTINCT keep their values in keyed state, all under this key.
    setCurrentKey(BinaryRowDataUtil.EMPTY_ROW);
    function = generatedFunction.newInstance(getUserCodeClassloader());
    function.open(new PerKeyStateDataViewStore(getRuntimeContext()));
    equaliser = generatedEqualiser.newInstance(getUserCodeClassloader());
    accumulators =
        getRuntimeContext()
            .getState(
                new ValueStateDescriptor<>(
                    "accumulators", InternalTypeInfo.ofFields(accumulatorTypes)));
    RowData restored = accumulators.value();
    function.setAccumulators(restored == null ? function.createAccumulators() : restored);
    given = restored == null ? null : function.getValue();
    if (!getOperatorConfig().isCheckpointingEnabled()) {
      getProcessingTimeService()
          .scheduleWithFixedDelay(time -> giveRow(), PAUSE_MILLIS, PAUSE_MILLIS);
    }
  }

  @Override
  public void processElement(StreamRecord<RowData> change) throws Exception {
    if (RowDataUtil.isAccumulateMsg(change.getValue())) {
      function.accumulate(change.getValue());
    } else {
      function.retract(change.getValue());
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    giveRow();
    accumulators.update(function.getAccumulators());
  }

  @Override
  public void endInput() throws Exception {
    giveRow();
  }

  private void giveRow() throws Exception {
    RowData now = function.getValue();
    if (given == null) {
      give(RowKind.INSERT, now);
    } else if (!equaliser.equals(given, now)) {
      if (givesRowBefore) {
        give(RowKind.UPDATE_BEFORE, given);
      }
      give(RowKind.UPDATE_AFTER, now);
    }
    given = now;
  }

  private void give(RowKind kind, RowData values) {
    output.collect(
        new StreamRecord<>(new JoinedRowData(kind, BinaryRowDataUtil.EMPTY_ROW, values)));
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (function != null) {
      function.close();
    }
  }
}
