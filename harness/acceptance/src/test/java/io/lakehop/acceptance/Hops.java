package io.lakehop.acceptance;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

/** The two hops of {@link FaultTest}'s pipeline, as commands or as jobs on a Flink cluster. */
interface Hops extends AutoCloseable {
  /**
   * A fault to inject. Its action also undoes whatever the hops can't be expected to recover from
   * alone.
   */
  record Fault(String name, Strike strike) {}

  interface Strike {
    void run() throws Exception;
  }

  /** The faults that only this way of running has. */
  List<Fault> faults();

  /** Waits for a condition, and fails if a hop has ended. */
  void until(Callable<Boolean> condition);

  /** Hop 2's log file. */
  Path log();

  @Override
  void close();
}
