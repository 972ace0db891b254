package io.lakehop.iceberg.owner;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.maintenance.SnapshotsInUse;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.model.position.Input;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.process.StallWatch;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;

/**
 * What all the owners of a task share.
 *
 * @param pace the time between commits
 * @param submittedAt that of the job, in epoch milliseconds
 * @param upkeep runs their keepers' rounds, one at a time
 */
public record OwnerContext(
    Lake lake,
    SnapshotsInUse inUse,
    Path scratch,
    Duration pace,
    long submittedAt,
    CallPool upkeep) {
  public OwnerContext(
      Lake lake, SnapshotsInUse inUse, Path scratch, Duration pace, long submittedAt) {
    this(lake, inUse, scratch, pace, submittedAt, new CallPool("upkeep", 1, StallWatch.STALL));
  }

  Committer committer(Destination destination, Input input) {
    return new Committer(lake.load(destination.place()), destination, input, scratch, submittedAt);
  }

  /** An owner whose call is stuck is not waited for. */
  public void close(Collection<TableOwner> owners) throws InterruptedException {
    owners.forEach(TableOwner::end);
    upkeep.stop();
    try (CallPool closing = new CallPool("close", 1, Call.GRACE)) {
      for (Call<Boolean> call :
          owners.stream()
              .map(
                  owner ->
                      closing.submit(
                          () -> {
                            owner.close();
                            return true;
                          }))
              .toList()) {
        call.await(Call.GRACE);
      }
    } finally {
      Quietly.close(inUse, lake, upkeep);
    }
  }
}
