package io.lakehop.iceberg.owner;

import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.maintenance.CommitterAccess;
import java.io.IOException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Lends a committer to table maintenance under the {@code lock} that its owner commits under.
 * {@code begin} begins a commit, and returns whether the table may be touched.
 */
record LockedCommitter(Object lock, Committer committer, BooleanSupplier begin)
    implements CommitterAccess {
  @Override
  public <T> Optional<T> turn(Work<T> work) throws IOException {
    return locked(
        same -> {
          try {
            return begin.getAsBoolean() ? Optional.of(work.run(committer)) : Optional.<T>empty();
          } catch (ValidationException | CommitFailedException overtaken) {
            committer.close();
            return Optional.<T>empty();
          }
        });
  }

  @Override
  public void settle() throws IOException {
    // Monitors are not fair, so a waiting commit needs this pause to get the lock.
    while (locked(Committer::settle)) {
      LockSupport.parkNanos(Duration.ofMillis(2).toNanos());
    }
  }

  private <T> T locked(Work<T> work) throws IOException {
    synchronized (lock) {
      try {
        return work.run(committer);
      } catch (IOException | RuntimeException | Error e) {
        committer.close();
        throw e;
      }
    }
  }
}
