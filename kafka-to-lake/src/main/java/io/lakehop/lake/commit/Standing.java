package io.lakehop.lake.commit;

import io.lakehop.contract.wire.LakeState;
import io.lakehop.lake.catalog.NextBuild;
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
        hive != null
            ? hive.shown()
            : NextBuild.isUnderWay(rows)
                ? new HiveTables.Shown(
                    StoredOffsets.first(rows), 0, NextBuild.shownRows(rows), null)
                : new HiveTables.Shown(
                    offsets, target.feed().schemaVersion(), StoredOffsets.liveRows(rows), null);
    return new LakeState(
        target.table(),
        target.store(),
        target.feed().generation(),
        offsets,
        shown.offsets(),
        shown.version(),
        shown.rows(),
        0,
        deadLetters == null ? 0 : StoredOffsets.liveRows(deadLetters),
        StoredOffsets.committedAt(NextBuild.shown(rows)),
        problem == null ? shown.problem() : problem);
  }
}
