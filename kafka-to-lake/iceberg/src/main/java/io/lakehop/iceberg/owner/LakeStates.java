package io.lakehop.iceberg.owner;

import io.lakehop.iceberg.table.Destination;
import io.lakehop.iceberg.table.HiddenColumns;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.Restatement;
import io.lakehop.iceberg.table.StoredOffsets;
import io.lakehop.model.position.Input;
import io.lakehop.model.state.LakeState;
import java.util.List;
import org.apache.iceberg.Table;
import org.jspecify.annotations.Nullable;

/** Builds the {@link LakeState} that {@code status} shows for a table. */
public final class LakeStates {
  private LakeStates() {}

  /** For Hive, {@code rows} and {@code deadLetters} are the ledgers. */
  public static LakeState of(
      Destination destination,
      Input input,
      Table rows,
      @Nullable Table deadLetters,
      List<Long> offsets) {
    boolean isBuild = Rebuild.isUnderWay(rows);
    return new LakeState(
        destination.schema().table(),
        destination.place().store(),
        input.generation(),
        offsets,
        isBuild ? StoredOffsets.first(rows) : offsets,
        isBuild || Restatement.dueIn(rows).isPresent()
            ? 0
            : input.schemaVersion() - (HiddenColumns.exist(rows) ? 1 : 0),
        Rebuild.shownRows(rows),
        0,
        deadLetters == null ? 0 : StoredOffsets.liveRows(deadLetters),
        StoredOffsets.committedAt(Rebuild.shown(rows)),
        null,
        null,
        destination.keeps() == Keeps.VERSIONS);
  }
}
