package io.lakehop.lake.consume;

import java.io.Serializable;

/**
 * Lets a writer that waits for its storage pause its table's partitions, while the reader goes on
 * with other tables. Reader and writer are chained on one thread, and share this object.
 */
public final class Backpressure implements Serializable {
  private static final long serialVersionUID = 1L;

  private boolean held;
  private boolean ended;

  public boolean isOn() {
    return held || ended;
  }

  /** Whether the writer takes no more records at all. */
  public boolean hasEnded() {
    return ended;
  }

  public void set(boolean holds, boolean ends) {
    held = holds;
    ended = ends;
  }
}
