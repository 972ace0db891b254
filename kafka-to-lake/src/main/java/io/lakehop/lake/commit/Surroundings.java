package io.lakehop.lake.commit;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.stall.StallWatch;
import io.lakehop.contract.wire.Feed;
import io.lakehop.job.Jobs;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.isolate.Call;
import io.lakehop.lake.isolate.CallPool;
import io.lakehop.lake.upkeep.Holds;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.IOUtils;

/**
 * What all the owners of a task share.
 *
 * @param pace the time between commits
 * @param submittedAt that of the job, in epoch milliseconds
 * @param upkeep runs their keepers' rounds, one at a time
 */
record Surroundings(
    Lake lake, Holds holds, Path scratch, Duration pace, long submittedAt, CallPool upkeep) {
  static Surroundings open(Config pipeline, StreamTask<?, ?> task, long submittedAt) {
    return new Surroundings(
        new Lake(pipeline),
        new Holds(pipeline),
        Jobs.scratch(task.getEnvironment().getTaskManagerInfo().getConfiguration()),
        pipeline.requireLake().pace(),
        submittedAt,
        new CallPool("upkeep", 1, StallWatch.STALL));
  }

  Committer committer(Destination destination, Feed feed) {
    return new Committer(lake.load(destination.place()), destination, feed, scratch, submittedAt);
  }

  /** An owner whose call is stuck is not waited for. */
  void close(Collection<TableOwner> owners) throws InterruptedException {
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
      IOUtils.closeAllQuietly(holds, lake, upkeep);
    }
  }
}
