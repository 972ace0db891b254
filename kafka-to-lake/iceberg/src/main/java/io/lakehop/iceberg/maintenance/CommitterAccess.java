package io.lakehop.iceberg.maintenance;

import io.lakehop.iceberg.commit.Committer;
import java.io.IOException;
import java.util.Optional;

/** Lends a table's {@link Committer} to table maintenance, between the owner's commits. */
public interface CommitterAccess {
  /** Gets a committer on which {@link Committer#begin} has been called. */
  interface Work<T> {
    T run(Committer committer) throws IOException;
  }

  /** Runs the work. Empty if the table may not be touched now, or another commit came first. */
  <T> Optional<T> turn(Work<T> work) throws IOException;

  /** Repeats {@link Committer#settle} until it is done, and lets commits run in between. */
  void settle() throws IOException;
}
