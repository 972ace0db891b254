package io.lakehop.lake.commit;

import io.lakehop.contract.wire.LakeState;
import io.lakehop.lake.catalog.HiddenColumns;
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
      Target target, Table rows, @Nullable Table deadLetters, List<Long> offsets) {
    boolean isBuild = NextBuild.isUnderWay(rows);
    return new LakeState(
        target.table(),
        target.store(),
        target.feed().generation(),
        offsets,
        isBuild ? StoredOffsets.first(rows) : offsets,
        isBuild ? 0 : target.feed().schemaVersion() - (HiddenColumns.exist(rows) ? 1 : 0),
        NextBuild.shownRows(rows),
        0,
        deadLetters == null ? 0 : StoredOffsets.liveRows(deadLetters),
        StoredOffsets.committedAt(NextBuild.shown(rows)),
        null,
        null);
  }

  /** With what was published of a ledger. It asks no server. */
  public static LakeState shown(LakeState committed, @Nullable HiveTables hive) {
    if (hive == null) {
      return committed;
    }
    HiveTables.Shown shown = hive.shown();
    return committed.showing(
        shown.offsets(),
        Math.min(shown.version(), committed.shownVersion()),
        shown.rows(),
        shown.problem());
  }
}
