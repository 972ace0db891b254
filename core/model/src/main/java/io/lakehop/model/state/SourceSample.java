package io.lakehop.model.state;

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
public record SourceSample(
    List<Long> ends,
    long takenAt,
    long sourceTime,
    TableState.Phase phase,
    boolean loaded,
    boolean filled)
    implements Serializable {

  /** For a table that is only looked at. */
  public static final SourceSample NONE =
      new SourceSample(List.of(), 0, 0, TableState.Phase.LOADING, false, false);
}
