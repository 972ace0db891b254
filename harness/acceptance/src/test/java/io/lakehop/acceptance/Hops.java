package io.lakehop.acceptance;

import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

/** The two hops of the fault runner's pipeline, wherever they run. */
interface Hops extends AutoCloseable {
  /** Something bad that is done, and undone as far as the hops can't be expected to. */
  record Fault(String name, Strike strike) {}

  interface Strike {
    void run() throws Exception;
  }

  /** The faults that only this way of running has. */
  List<Fault> faults();

  /** Waits for something, and fails if a hop has ended. */
  void until(Callable<Boolean> condition);

  /** Where hop 2 is logging. */
  Path log();

  @Override
  void close();
}
