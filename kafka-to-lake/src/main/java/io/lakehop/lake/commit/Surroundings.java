package io.lakehop.lake.commit;

import io.lakehop.contract.config.Config;
import io.lakehop.contract.wire.Feed;
import io.lakehop.job.Jobs;
import io.lakehop.lake.catalog.Destination;
import io.lakehop.lake.catalog.Lake;
import io.lakehop.lake.upkeep.Holds;
import io.lakehop.lake.upkeep.Keeper;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collection;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.streaming.runtime.tasks.StreamTask;
import org.apache.flink.util.IOUtils;

/**
 * What all the owners of a task share.
 *
 * @param pace the time between commits
 * @param submittedAt that of the job, in epoch milliseconds
 * @param upkeep the one thread of their keepers
 */
record Surroundings(
    Lake lake,
    Holds holds,
    Path scratch,
    Duration pace,
    long submittedAt,
    ScheduledExecutorService upkeep) {

  static Surroundings open(Config pipeline, StreamTask<?, ?> task, long submittedAt) {
    return new Surroundings(
        new Lake(pipeline),
        new Holds(pipeline),
        Jobs.scratch(task.getEnvironment().getTaskManagerInfo().getConfiguration()),
        pipeline.requireLake().pace(),
        submittedAt,
        Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "upkeep")));
  }

  Committer committer(Destination destination, Feed feed) {
    return new Committer(lake.load(destination.place()), destination, feed, scratch, submittedAt);
  }

  /** It waits for upkeep, since the next job may start in this process at once. */
  void close(Collection<TableOwner> owners) throws InterruptedException {
    owners.forEach(owner -> owner.keepers().forEach(Keeper::stop));
    upkeep.shutdownNow();
    IOUtils.closeAllQuietly(owners);
    IOUtils.closeAllQuietly(holds, lake);
    upkeep.awaitTermination(10, TimeUnit.SECONDS);
  }
}
