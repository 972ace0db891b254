package io.lakehop.lake.write;

import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.lake.consume.Step;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What a writer passes to a table's owner. */
public sealed interface Written extends Serializable {
  TargetTable target();

  /** An attempt has begun. */
  record Opened(TargetTable target) implements Written {}

  record Batch(TargetTable target, ChangeBatch changes) implements Written {}

  /** The batches of so many partitions, up to the end of a step, have all been passed on. */
  record Reached(TargetTable target, Step step, int partitions) implements Written {}

  /** The writer has stopped. The table keeps its stored offsets, so no record is lost. */
  record Blocked(TargetTable target, Problem problem) implements Written {}

  /** The writer is waiting for its storage. A null problem says that the wait is over. */
  record Waiting(TargetTable target, @Nullable Problem problem) implements Written {}

  /** The lake table now belongs to another generation or schema version. */
  record Outdated(TargetTable target) implements Written {}
}
