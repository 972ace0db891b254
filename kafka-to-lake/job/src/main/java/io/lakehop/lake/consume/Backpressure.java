package io.lakehop.lake.consume;

import java.io.Serializable;

/**
 * Lets a writer that is waiting for its storage keep its table's records in Kafka, while the reader
 * goes on with the others. Both run on one thread, which passes it on as it is.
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
