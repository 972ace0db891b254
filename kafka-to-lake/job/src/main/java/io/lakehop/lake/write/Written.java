package io.lakehop.lake.write;

import io.lakehop.iceberg.write.ChangeBatch;
import io.lakehop.lake.table.TargetTable;
import io.lakehop.model.error.Problem;
import java.io.Serializable;
import org.jspecify.annotations.Nullable;

/** What a writer passes to a table's owner. */
public sealed interface Written extends Serializable {
  TargetTable target();

  /** The table has been taken up. */
  record Opened(TargetTable target) implements Written {}

  /** The files of some records. */
  record Batch(TargetTable target, ChangeBatch changes) implements Written {}

  /** The writer takes no more of this table. Its offsets stay, so nothing is lost. */
  record Blocked(TargetTable target, Problem problem) implements Written {}

  /** The writer is waiting for its storage, or with no problem has stopped waiting. */
  record Waiting(TargetTable target, @Nullable Problem problem) implements Written {}

  /** The writer has found the table laid out for another generation or schema version. */
  record Outdated(TargetTable target) implements Written {}
}
