package io.lakehop.iceberg.owner;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.iceberg.commit.Committer;
import io.lakehop.iceberg.isolation.Call;
import io.lakehop.iceberg.isolation.CallPool;
import io.lakehop.iceberg.maintenance.SnapshotsInUse;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.model.position.Input;
import io.lakehop.model.process.Quietly;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.List;

/**
 * What all table owners of a task share.
 *
 * @param pace the time between commits
 * @param submittedAt the job's submission time, in epoch milliseconds
 * @param upkeep runs the tables' maintenance rounds, one at a time
 */
public record OwnerContext(
    Lake lake,
    SnapshotsInUse inUse,
    Path scratch,
    Duration pace,
    long submittedAt,
    CallPool upkeep,
    InstantSource clock) {

  Committer committer(Destination destination, Input input) {
    return new Committer(lake.load(destination.place()), destination, input, scratch, submittedAt);
  }

  /** Closes the owners and this context, without waiting for an owner that hangs on a server. */
  public void close(Collection<TableOwner> owners) throws InterruptedException {
    owners.forEach(TableOwner::end);
    upkeep.stop();
    try (CallPool closing = new CallPool("close", 1, Call.GRACE)) {
      List<Call<Boolean>> calls = owners.stream().map(closing::closeInBackground).toList();
      for (Call<Boolean> call : calls) {
        call.await(Call.GRACE);
      }
    } finally {
      Quietly.close(inUse, lake, upkeep);
    }
  }
}
