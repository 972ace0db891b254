package io.lakehop.lake.consume;

import java.io.Serializable;
import java.util.List;

/**
 * Lets a table's readers go on to a stop.
 *
 * @param commits whether the table commits there. If not, the next step replaces this one
 * @param changedAfter the table's commit before this one holds up to the cut of this number
 */
public record Step(Stop stop, boolean commits, long changedAfter) implements Serializable {
  public List<Long> ends() {
    return stop.cut().ends();
  }

  Step committing() {
    return new Step(stop, true, changedAfter);
  }
}
