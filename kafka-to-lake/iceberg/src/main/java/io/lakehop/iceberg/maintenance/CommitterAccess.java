package io.lakehop.iceberg.maintenance;

import io.lakehop.iceberg.commit.Committer;
import java.io.IOException;
import java.util.Optional;

/** How upkeep gets a turn at a table's {@link Committer}, between the commits of its rows. */
public interface CommitterAccess {
  /** It gets a committer that is begun. */
  interface Work<T> {
    T run(Committer committer) throws IOException;
  }

  /** Empty if the table is not to be touched now, and the work was not run. */
  <T> Optional<T> turn(Work<T> work) throws IOException;

  /** Runs {@link Committer#settle} to its end, and lets commits go between its slices. */
  void settle() throws IOException;
}
