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
 * Lets upkeep at a committer between two commits of its owner.
 *
 * @param lock the one that the owner commits under
 * @param begin begins the committer, and says whether the table may be touched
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
    // A lock is not fair, so a waiting commit needs a pause to get it.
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
