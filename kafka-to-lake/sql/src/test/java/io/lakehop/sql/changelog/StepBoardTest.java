package io.lakehop.sql.changelog;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.sql.changelog.StepBoard.Step;
import java.io.IOException;
import java.util.List;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.util.InstantiationUtil;
import org.junit.jupiter.api.Test;

class StepBoardTest implements GlobalAggregateManager {
  private final StepBoard board = new StepBoard(this);
  private Object accumulator;

  /** Does what the JobManager does. */
  @Override
  @SuppressWarnings("unchecked")
  public <I, A, O> O updateGlobalAggregate(
      String name, Object value, AggregateFunction<I, A, O> sent) throws IOException {
    AggregateFunction<I, A, O> function = InstantiationUtil.cloneUnchecked(sent);
    accumulator =
        function.add(
            (I) value, accumulator == null ? function.createAccumulator() : (A) accumulator);
    return function.getResult((A) accumulator);
  }

  private static Step step(long number, Long... snapshots) {
    return new Step(number, List.of(snapshots), 0, null, List.of());
  }

  @Test
  void theFirstProposalWinsAndBecomesThePositions() throws IOException {
    board.register(1, 20);
    assertThat(board.positions(2)).isEmpty();
    board.register(0, 10);
    assertThat(board.positions(2)).contains(List.of(10L, 20L));

    assertThat(board.find(7)).isEmpty();
    board.propose(step(7, 11L, 21L));
    assertThat(board.propose(step(7, 12L, 22L))).isEqualTo(step(7, 11L, 21L));
    assertThat(board.positions(2)).contains(List.of(11L, 21L));
  }

  @Test
  void aCheckpointKeepsItsStepWhileASourceWithoutCheckpointsSkipsAhead() throws IOException {
    board.propose(step(1, 10L));
    board.propose(step(3, 30L));
    assertThat(board.find(1)).contains(step(1, 10L));
    assertThat(board.propose(step(2, 20L))).isEqualTo(step(3, 30L));
    assertThat(board.latest(1)).contains(step(3, 30L));
    assertThat(board.latest(4)).isEmpty();
  }
}
