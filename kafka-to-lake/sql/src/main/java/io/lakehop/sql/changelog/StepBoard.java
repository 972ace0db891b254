package io.lakehop.sql.changelog;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.apache.flink.api.common.functions.AggregateFunction;
import org.apache.flink.runtime.taskexecutor.GlobalAggregateManager;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * Where the sources of a {@link SourceGroup} agree on each step: the first proposal wins. It is a
 * global aggregate in the JobManager, so it adds no operator to the job, and no state to its
 * checkpoints.
 */
public record StepBoard(GlobalAggregateManager aggregates) {
  private static final int KEPT_STEPS = 32;

  /**
   * The snapshots that the sources go to, by their indexes.
   *
   * @param number the id of the step's checkpoint, in a job that has checkpoints
   * @param asOf the epoch millisecond up to which the step leaves out no commit of a source
   * @param slowest the table that holds the others back, if one does
   * @param notices sentences for the user
   */
  public record Step(
      long number, List<Long> snapshots, long asOf, @Nullable String slowest, List<String> notices)
      implements Serializable {}

  /** Notes where a source starts. Flink begins no checkpoint before each source has done so. */
  void register(int source, long position) throws IOException {
    ask(state -> state.positions.put(source, position));
  }

  /** Each source's position after the last step. Empty until all have registered. */
  Optional<List<Long>> positions(int sources) throws IOException {
    return ask(
        state ->
            state.positions.size() < sources
                ? null
                : IntStream.range(0, sources).mapToObj(state.positions::get).toList());
  }

  /** The step of this number. If that was skipped or is forgotten, the one after it. */
  public Optional<Step> find(long number) throws IOException {
    return ask(state -> state.from(number));
  }

  /** The latest step, if it has at least this number. */
  Optional<Step> latest(long number) throws IOException {
    return ask(state -> state.from(number) == null ? null : state.steps.lastEntry().getValue());
  }

  /** Returns the step that counts, which is the proposal unless another came first. */
  Step propose(Step proposal) throws IOException {
    return this.<Step>ask(state -> state.accept(proposal)).orElseThrow();
  }

  private <T> Optional<T> ask(Question<T> question) throws IOException {
    byte[] answer = aggregates.updateGlobalAggregate("lakehop-steps", "", new Asking(question));
    try {
      return Optional.ofNullable(
          InstantiationUtil.<T>deserializeObject(answer, getClass().getClassLoader()));
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  private interface Question<T> extends Serializable {
    @Nullable T answer(State state);
  }

  private static final class State {
    final Map<Integer, Long> positions = new HashMap<>();
    final NavigableMap<Long, Step> steps = new TreeMap<>();
    @Nullable Object answer;

    @Nullable Step from(long number) {
      Map.Entry<Long, Step> found = steps.ceilingEntry(number);
      return found == null ? null : found.getValue();
    }

    Step accept(Step proposal) {
      Step first = from(proposal.number);
      if (first != null) {
        return first;
      }
      steps.put(proposal.number, proposal);
      if (steps.size() > KEPT_STEPS) {
        steps.pollFirstEntry();
      }
      for (int source = 0; source < proposal.snapshots.size(); source++) {
        positions.put(source, proposal.snapshots.get(source));
      }
      return proposal;
    }
  }

  /**
   * Flink reads only the function with the job's class loader. So the function carries the
   * question, and the answer goes back as bytes.
   */
  private record Asking(Question<?> question) implements AggregateFunction<Object, State, byte[]> {
    @Override
    public State createAccumulator() {
      return new State();
    }

    @Override
    public State add(Object nothing, State state) {
      state.answer = question.answer(state);
      return state;
    }

    @Override
    public byte[] getResult(State state) {
      try {
        return InstantiationUtil.serializeObject(state.answer);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public State merge(State some, State others) {
      throw new UnsupportedOperationException("A global aggregate is never merged");
    }
  }
}
