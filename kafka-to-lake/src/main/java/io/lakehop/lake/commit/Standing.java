package io.lakehop.lake.commit;

import io.lakehop.contract.wire.LakeState;
import io.lakehop.lake.catalog.StoredOffsets;
import io.lakehop.lake.consume.Target;
import io.lakehop.lake.publish.HiveTables;
import java.util.List;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Puts together what {@code status} is told of a table. */
public final class Standing {
  private Standing() {}

  /** The tables are those that were committed to, which for Hive are the ledgers. */
  public static LakeState of(
      Target target,
      Table rows,
      @Nullable Table deadLetters,
      List<Long> offsets,
      @Nullable HiveTables hive,
      @Nullable String problem) {
    HiveTables.Shown shown =
        hive == null
            ? new HiveTables.Shown(offsets, StoredOffsets.liveRows(rows), null)
            : hive.shown();
    return new LakeState(
        target.table(),
        target.store(),
        target.feed().generation(),
        offsets,
        shown.offsets(),
        shown.rows(),
        0,
        deadLetters == null ? 0 : StoredOffsets.liveRows(deadLetters),
        problem == null ? shown.problem() : problem);
  }
}
