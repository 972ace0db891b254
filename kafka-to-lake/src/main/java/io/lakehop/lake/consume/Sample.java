package io.lakehop.lake.consume;

import static java.util.Objects.requireNonNull;

import io.lakehop.contract.kafka.ControlLog;
import io.lakehop.contract.kafka.TopicRange;
import io.lakehop.contract.wire.Mark;
import io.lakehop.contract.wire.TableState;
import java.io.Serializable;
import java.util.List;

/**
 * How a topic stood at one moment. A table that has reached its ends holds all that it says.
 *
 * @param takenAt by our own clock, in epoch milliseconds
 * @param sourceTime all that happened up to this epoch millisecond lies below the ends, if the
 *     phase is live
 * @param loaded whether every row of the table lies below the ends
 * @param filled whether those rows also have the values of every column
 */
public record Sample(
    List<Long> ends,
    long takenAt,
    long sourceTime,
    TableState.Phase phase,
    boolean loaded,
    boolean filled)
    implements Serializable {

  /** For a table that is only looked at. */
  public static final Sample NONE =
      new Sample(List.of(), 0, 0, TableState.Phase.LOADING, false, false);

  /** For a MySQL table that has a feed. */
  public static Sample of(ControlLog log, TableState state) {
    return new Sample(
        requireNonNull(state.feed()).endOffsets(),
        System.currentTimeMillis(),
        state.wholeUntil(log.mark().map(Mark::sourceTime).orElse(0L)),
        state.mayLackRow() ? TableState.Phase.LIVE : state.phase(),
        state.feed().loaded(),
        state.feed().loaded() && !state.feed().isBackfilling());
  }

  /** For a stream whose ends were asked for at that time or after. */
  public static Sample of(TopicRange range, long askedAt) {
    return new Sample(range.ends(), askedAt, askedAt, TableState.Phase.LIVE, true, true);
  }
}
