package io.lakehop.model.state;

import java.io.Serializable;
import java.util.List;

/**
 * A topic's state at one moment. What it says holds for any lake table that has reached its ends.
 *
 * @param takenAt by Lakehop's clock, in epoch milliseconds
 * @param sourceTime if the phase is live, every change up to this epoch millisecond lies below the
 *     ends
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
  /** The sample for a table that is only inspected, and not written. */
  public static final SourceSample NONE =
      new SourceSample(List.of(), 0, 0, TableState.Phase.LOADING, false, false);
}
