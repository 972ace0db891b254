package io.lakehop.lake.consume;

import io.lakehop.model.position.Feed;
import io.lakehop.model.state.TableCut;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Takes one attempt from stop to stop. Its readers follow the latest cut, but it commits only when
 * that is due. It stays a few commits ahead of the lake at most, so the records of a slow table
 * wait in Kafka. Not thread-safe.
 */
final class CutWalk {
  private static final int MOST_OPEN_COMMITS = 3;

  private final LongFunction<List<Stop>> stops;
  private final Feed shape;
  private final Deque<Step> open = new ArrayDeque<>();
  private long from;
  private long unchangedUntil;
  private @Nullable TableCut committed;
  private List<Long> limit = List.of();
  private boolean hasOtherShapeNext;
  private boolean hasSentAll;

  /**
   * Begins a walk.
   *
   * @param stops gives the stops from a cut's number on
   * @param shape has the generation and schema version that the attempt writes
   * @param from the number of the first cut to stop at
   * @param through the lake table is known to have all changes up to this cut
   */
  CutWalk(LongFunction<List<Stop>> stops, Feed shape, long from, long through) {
    this.stops = stops;
    this.shape = shape;
    this.from = from;
    this.unchangedUntil = through;
  }

  /** The steps to send now. {@code isDue} asks for a commit at the latest cut. */
  List<Step> advance(boolean isDue) {
    List<Step> steps = new ArrayList<>();
    List<Stop> ahead = stops.apply(from);
    hasSentAll = false;
    for (int i = 0; i < ahead.size(); i++) {
      Stop stop = ahead.get(i);
      hasOtherShapeNext = !stop.feed().hasShapeOf(shape);
      boolean isSame = committed != null && stop.cut().hasStateOf(committed);
      if (isSame && !stop.isPinned()) {
        unchangedUntil = stop.number();
        from = stop.number() + 1;
      } else if (hasOtherShapeNext || open.size() == MOST_OPEN_COMMITS) {
        return steps;
      } else if (isDue || stop.isPinned() || i + 1 < ahead.size()) {
        steps.add(commitAt(stop, isSame));
      } else {
        if (!limit.equals(stop.cut().ends())) {
          steps.add(new Step(stop, false, unchangedUntil));
        }
        limit = stop.cut().ends();
        from = stop.number();
        return steps;
      }
    }
    hasSentAll = true;
    return steps;
  }

  private Step commitAt(Stop stop, boolean isSame) {
    Step step = new Step(stop, true, isSame ? stop.number() : unchangedUntil);
    open.add(step);
    committed = stop.cut();
    limit = stop.cut().ends();
    unchangedUntil = stop.number();
    from = stop.number() + 1;
    return step;
  }

  /** Notes that the lake table has come to the cut of this number. */
  void landed(long cut) {
    open.removeIf(step -> step.stop().number() <= cut);
  }

  /** The lake table has all changes up to the cut of this number. */
  long through() {
    return open.isEmpty() ? unchangedUntil : open.getFirst().changedAfter();
  }

  /** Whether the table has come as far as it can with its generation and schema version. */
  boolean isOver() {
    return hasOtherShapeNext && open.isEmpty();
  }

  /** The number of the first cut that the walk has not dealt with. */
  long next() {
    return from;
  }

  /** Whether the readers have the steps to commit every known change. */
  boolean hasSentAll() {
    return hasSentAll;
  }
}
