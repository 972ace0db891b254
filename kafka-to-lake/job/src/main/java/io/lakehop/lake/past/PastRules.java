package io.lakehop.lake.past;

import java.util.List;
import org.apache.iceberg.data.GenericRecord;
import org.jspecify.annotations.Nullable;

/** What becomes of one key's rows when it changes. Times are in epoch microseconds. */
sealed interface PastRules permits DeletedRows, RowVersions {

  /**
   * The rows to write for a key.
   *
   * @param endsPresent whether the row that was read back must go, though no new row has its key
   */
  record Outcome(List<GenericRecord> rows, boolean endsPresent) {
    static final Outcome NONE = new Outcome(List.of(), false);
  }

  /** Whether {@link #apply} needs the row that the table has under the key. */
  boolean needsRow(List<Change> changes);

  /** {@code changes} has the last change of each transaction, in order. */
  Outcome apply(@Nullable GenericRecord row, List<Change> changes);

  /** Ends a row that MySQL no longer has, though no record says so. */
  Outcome end(GenericRecord row, long time);
}
