package io.lakehop.iceberg.owner;

import io.lakehop.model.state.SourceSample;
import java.util.List;

/**
 * Where an input ended at one moment.
 *
 * @param isComplete whether a table at that position has all its rows, with the values of all
 *     columns. Only then may readers see a rebuild or a new column
 */
public record InputEnd(List<Long> position, boolean isComplete) {
  public static final InputEnd UNKNOWN = new InputEnd(List.of(), false);

  public static InputEnd of(SourceSample sample) {
    return new InputEnd(sample.ends(), sample.filled());
  }
}
