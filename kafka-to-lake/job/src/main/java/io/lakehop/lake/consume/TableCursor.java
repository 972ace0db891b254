package io.lakehop.lake.consume;

import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.schema.Mode;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.IntToLongFunction;

/**
 * One reader's partitions of a table. They go from step to step together, so that all their records
 * before a cut are passed on ahead of it, and none after it.
 */
final class TableCursor {
  private static final int RECORDS_AT_ONCE = 2_000;

  final Map<Integer, PartitionCursor> partitions = new HashMap<>();
  private final Deque<Step> steps = new ArrayDeque<>();
  final TargetTable target;
  final Backpressure backpressure;
  private final RateLimiter limiter;
  private long passedCut;
  private boolean hasToldEnd;

  TableCursor(TargetTable target, RateLimiter limiter, Backpressure backpressure) {
    this.target = target;
    this.limiter = limiter;
    this.backpressure = backpressure;
  }

  /** Sets each partition's limit directly, for a read that commits at no cut. */
  void limitTo(IntToLongFunction ends) {
    partitions.forEach((number, cursor) -> cursor.limitTo(ends.applyAsLong(number)));
  }

  void add(Step step) {
    // A job that stops may have passed a cut on before the step that commits there arrives.
    if (step.stop().number() <= passedCut) {
      return;
    }
    if (!steps.isEmpty() && !steps.getLast().commits()) {
      steps.removeLast();
    }
    steps.add(step);
    limitToNextStep();
  }

  private void limitToNextStep() {
    if (!steps.isEmpty()) {
      limitTo(steps.getFirst().ends()::get);
    }
  }

  /** Passes on the held records that may go, and each step that they complete. */
  void release(Consumer<Fetched> output) {
    Collection<PartitionCursor> all = partitions.values();
    if (!target.hasCuts()) {
      // Under a rate limit, no partition may always be served first.
      List<PartitionCursor> shuffled = new ArrayList<>(all);
      Collections.shuffle(shuffled);
      all = shuffled;
    }
    if (target.feed().mode() == Mode.STREAM_MIRROR) {
      releaseInTimeOrder(output);
    } else {
      all.forEach(cursor -> cursor.release(target, limiter, Long.MAX_VALUE).ifPresent(output));
    }
    while (!steps.isEmpty() && steps.getFirst().commits() && isAtLimit()) {
      passedCut = steps.getFirst().stop().number();
      output.accept(new Fetched.Reached(target, steps.removeFirst(), partitions.size()));
      limitToNextStep();
    }
  }

  /**
   * A key of others' topics may move between partitions, so a mirror reads them all at one pace.
   */
  private void releaseInTimeOrder(Consumer<Fetched> output) {
    List<Fetched> some;
    do {
      long until =
          partitions.values().stream()
              .filter(cursor -> !cursor.isAtLimit())
              .mapToLong(cursor -> Math.min(cursor.knownUntil(), cursor.timeAfter(RECORDS_AT_ONCE)))
              .min()
              .orElse(Long.MAX_VALUE);
      some =
          partitions.values().stream()
              .flatMap(cursor -> cursor.release(target, limiter, until).stream())
              .toList();
      some.forEach(output);
    } while (!some.isEmpty());
  }

  private boolean isAtLimit() {
    return partitions.values().stream().allMatch(PartitionCursor::isAtLimit);
  }

  /** Says once that a stream's writer has taken all records up to the limits. */
  Optional<ReadToEnd> takeEnd() {
    if (hasToldEnd || target.hasCuts() || backpressure.isOn() || !isAtLimit()) {
      return Optional.empty();
    }
    hasToldEnd = true;
    return Optional.of(
        new ReadToEnd(target.id(), target.attempt().id(), Set.copyOf(partitions.keySet())));
  }

  /** Whether nothing is left to pass on, or no writer for it. */
  boolean isFinished() {
    return backpressure.hasEnded() || (steps.isEmpty() && isAtLimit());
  }

  /** For a job that stops: commits at each step within so many offsets, and reads no further. */
  void finishWithin(long offsets) {
    List<Step> near =
        steps.stream().takeWhile(step -> remaining(step) <= offsets).map(Step::committing).toList();
    steps.clear();
    limitTo(number -> 0);
    near.forEach(this::add);
  }

  private long remaining(Step step) {
    return partitions.entrySet().stream()
        .mapToLong(each -> Math.max(0, step.ends().get(each.getKey()) - each.getValue().next()))
        .sum();
  }
}
