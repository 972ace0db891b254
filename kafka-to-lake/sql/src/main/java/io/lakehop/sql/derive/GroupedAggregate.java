package io.lakehop.sql.derive;

import io.lakehop.model.config.Config;
import java.util.HashMap;
import java.util.Map;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.streaming.api.graph.StreamNode;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.BoundedOneInput;
import org.apache.flink.streaming.api.operators.ChainingStrategy;
import org.apache.flink.streaming.api.operators.OneInputStreamOperator;
import org.apache.flink.streaming.api.operators.SimpleOperatorFactory;
import org.apache.flink.streaming.api.operators.UdfStreamOperatorFactory;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.binary.BinaryRowData;
import org.apache.flink.table.data.util.RowDataUtil;
import org.apache.flink.table.data.utils.JoinedRowData;
import org.apache.flink.table.runtime.dataview.PerKeyStateDataViewStore;
import org.apache.flink.table.runtime.generated.AggsHandleFunction;
import org.apache.flink.table.runtime.generated.GeneratedAggsHandleFunction;
import org.apache.flink.table.runtime.operators.aggregate.GroupAggFunction;
import org.apache.flink.table.runtime.operators.aggregate.RecordCounter;
import org.apache.flink.table.runtime.typeutils.InternalTypeInfo;
import org.apache.flink.table.runtime.typeutils.RowDataSerializer;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.types.RowKind;
import org.jspecify.annotations.Nullable;

/**
 * A GROUP BY that reads, stores and emits each changed group once in a step, or when its memory is
 * used up.
 *
 * <p>Flink's own does all that for each input row. This one runs the same generated code on the
 * same state, so each opens the other's checkpoints. Flink's mini-batches would change the plan,
 * and drop the rest of a batch after a group that has only retractions.
 */
final class GroupedAggregate extends AbstractStreamOperator<RowData>
    implements OneInputStreamOperator<RowData, RowData>, BoundedOneInput {
  private static final long serialVersionUID = 1L;
  private static final int BYTES_PER_GROUP = 350;

  private final Config pipeline;
  private final int sharers;
  private final GeneratedAggsHandleFunction generatedFunction;
  private final LogicalType[] accumulatorTypes;
  private final RecordCounter counter;
  private final boolean givesRowBefore;
  private final RowDataSerializer results;
  private transient RowDataSerializer accumulators;
  private transient AggsHandleFunction function;
  private transient ValueState<RowData> stored;
  private transient Map<BinaryRowData, Group> changed;
  private transient long budget;
  private transient long bytes;

  /** The last row that was emitted for a group, and its accumulators now. Null is no row. */
  private static final class Group {
    @Nullable BinaryRowData given;
    @Nullable BinaryRowData accumulators;
  }

  private GroupedAggregate(
      Config pipeline, int sharers, GroupAggFunction original, RowDataSerializer results)
      throws IllegalAccessException {
    this.pipeline = pipeline;
    this.sharers = sharers;
    this.generatedFunction =
        (GeneratedAggsHandleFunction) FieldUtils.readField(original, "genAggsHandler", true);
    this.accumulatorTypes = (LogicalType[]) FieldUtils.readField(original, "accTypes", true);
    this.counter = (RecordCounter) FieldUtils.readField(original, "recordCounter", true);
    this.givesRowBefore = (Boolean) FieldUtils.readField(original, "generateUpdateBefore", true);
    this.results = (RowDataSerializer) results.duplicate();
    setChainingStrategy(ChainingStrategy.ALWAYS);
  }

  /** Takes the place of each of Flink's group aggregates in a job. They share one budget. */
  static StreamGraph putInto(StreamGraph job, Config pipeline) throws IllegalAccessException {
    Map<StreamNode, GroupAggFunction> originals = new HashMap<>();
    for (StreamNode step : job.getStreamNodes()) {
      if (step.getOperatorFactory() instanceof UdfStreamOperatorFactory<?> factory
          && factory.getUserFunction() instanceof GroupAggFunction original) {
        originals.put(step, original);
      }
    }
    for (var entry : originals.entrySet()) {
      StreamNode step = entry.getKey();
      var own =
          new GroupedAggregate(
              pipeline,
              originals.size(),
              entry.getValue(),
              (RowDataSerializer) step.getTypeSerializerOut());
      FieldUtils.writeField(step, "operatorFactory", SimpleOperatorFactory.of(own), true);
    }
    return job;
  }

  @Override
  public void open() throws Exception {
    function = generatedFunction.newInstance(getUserCodeClassloader());
    function.open(new PerKeyStateDataViewStore(getRuntimeContext()));
    InternalTypeInfo<RowData> type = InternalTypeInfo.ofFields(accumulatorTypes);
    accumulators = (RowDataSerializer) type.toRowSerializer().duplicate();
    stored = getRuntimeContext().getState(new ValueStateDescriptor<>("accState", type));
    changed = new HashMap<>();
    budget = ResultWriteOperator.budget(pipeline, getRuntimeContext()) / sharers;
  }

  @Override
  public void processElement(StreamRecord<RowData> change) throws Exception {
    BinaryRowData key = (BinaryRowData) getCurrentKey();
    Group group = changed.get(key);
    if (group == null) {
      group = load(key);
    }
    boolean isAdded = RowDataUtil.isAccumulateMsg(change.getValue());
    if (isAdded || group.accumulators != null) {
      function.setAccumulators(
          group.accumulators == null ? function.createAccumulators() : group.accumulators);
      if (isAdded) {
        function.accumulate(change.getValue());
      } else {
        function.retract(change.getValue());
      }
      RowData now = function.getAccumulators();
      boolean isEmpty = counter.recordCountIsZero(now);
      keep(group, isEmpty ? null : now);
      if (isEmpty) {
        function.cleanup();
      }
    }
    if (bytes > budget) {
      flush();
    }
  }

  private Group load(BinaryRowData key) throws Exception {
    Group group = new Group();
    keep(group, stored.value());
    group.given = result(key, group);
    changed.put(key, group);
    bytes += BYTES_PER_GROUP + key.getSizeInBytes() + size(group.given);
    return group;
  }

  private void keep(Group group, @Nullable RowData now) {
    bytes -= size(group.accumulators);
    group.accumulators = now == null ? null : accumulators.toBinaryRow(now).copy();
    bytes += size(group.accumulators);
  }

  private static int size(@Nullable BinaryRowData row) {
    return row == null ? 0 : row.getSizeInBytes();
  }

  /**
   * The key must be the current one, since MIN, MAX and DISTINCT keep their values in keyed state.
   */
  private @Nullable BinaryRowData result(BinaryRowData key, Group group) throws Exception {
    if (group.accumulators == null) {
      return null;
    }
    function.setAccumulators(group.accumulators);
    return results.toBinaryRow(new JoinedRowData(key, function.getValue())).copy();
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpoint) throws Exception {
    flush();
  }

  /** An input of constants ends, and later rows would be dropped. */
  @Override
  public void endInput() throws Exception {
    flush();
  }

  private void flush() throws Exception {
    for (Map.Entry<BinaryRowData, Group> entry : changed.entrySet()) {
      setCurrentKey(entry.getKey());
      Group group = entry.getValue();
      stored.update(group.accumulators);
      BinaryRowData now = result(entry.getKey(), group);
      if (group.given == null) {
        give(RowKind.INSERT, now);
      } else if (now == null) {
        give(RowKind.DELETE, group.given);
      } else if (!now.equals(group.given)) {
        give(RowKind.UPDATE_BEFORE, givesRowBefore ? group.given : null);
        give(RowKind.UPDATE_AFTER, now);
      }
    }
    changed = new HashMap<>();
    bytes = 0;
  }

  private void give(RowKind kind, @Nullable BinaryRowData row) {
    if (row != null) {
      row.setRowKind(kind);
      output.collect(new StreamRecord<>(row));
    }
  }

  @Override
  public void close() throws Exception {
    super.close();
    if (function != null) {
      function.close();
    }
  }
}
