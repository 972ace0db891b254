package io.lakehop.cli;

import java.util.List;
import java.util.concurrent.CountDownLatch;
import sun.misc.Signal;

/**
 * Turns the first Ctrl-C or SIGTERM into a request to stop, and the second into an exit. A shutdown
 * hook would not do: Flink's own hooks would take its cluster apart at the same time.
 */
final class StopSignal {
  private static final int INTERRUPTED = 130;

  private final CountDownLatch given = new CountDownLatch(1);

  private StopSignal() {}

  static StopSignal install() {
    StopSignal stop = new StopSignal();
    for (String name : List.of("INT", "TERM")) {
      Signal.handle(new Signal(name), signal -> stop.give());
    }
    return stop;
  }

  private void give() {
    if (wasGiven()) {
      Runtime.getRuntime().halt(INTERRUPTED);
    }
    System.err.println("Stopping. Press Ctrl-C again to quit at once, which loses nothing.");
    given.countDown();
  }

  boolean wasGiven() {
    return given.getCount() == 0;
  }

  void await() throws InterruptedException {
    given.await();
  }
}
