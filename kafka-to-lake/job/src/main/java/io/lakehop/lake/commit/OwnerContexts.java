package io.lakehop.lake.commit;

import io.lakehop.flink.Jobs;
import io.lakehop.iceberg.owner.OwnerContext;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import org.apache.flink.streaming.runtime.tasks.StreamTask;

/** Makes the {@link OwnerContext} of a Flink task. */
public final class OwnerContexts {
  private OwnerContexts() {}

  /** {@code submittedAt} is when the job was submitted, in epoch milliseconds. */
  public static OwnerContext open(Config pipeline, StreamTask<?, ?> task, long submittedAt) {
    return new OwnerContext(
        Lakes.open(pipeline),
        new DerivedTableSnapshots(pipeline),
        Jobs.scratch(task.getEnvironment().getTaskManagerInfo().getConfiguration()),
        pipeline.requireLake().pace(),
        submittedAt);
  }
}
