package io.lakehop.iceberg.owner;

import io.lakehop.iceberg.table.Rebuild;
import io.lakehop.iceberg.table.StoredCut;
import io.lakehop.model.config.TagSchedule;
import java.util.List;
import java.util.Objects;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Says that the batches which an owner has accepted end at a cut.
 *
 * @param isPinned whether the table needs a snapshot of this very cut, even if no row has changed
 * @param tags for that snapshot, if it is exact
 */
public record CutCommit(StoredCut cut, boolean isPinned, List<TagSchedule.Tag> tags) {

  /** Whether a table that has all changes up to the cut needs an empty commit to say so. */
  boolean isUnsaidIn(Table table) {
    StoredCut stored = StoredCut.of(table).orElse(null);
    Snapshot last = table.currentSnapshot();
    boolean isExact = cut.statedBy(table).isExact();
    if (last == null || stored == null) {
      return isExact && (isPinned || last != null);
    }

    return stored.isExact() != isExact
        || (isExact
            && (wasAlteredSinceItsCut(table) || (isPinned && stored.number() != cut.number())));
  }

  /** A snapshot is read with the columns that it was committed under. */
  static boolean wasAlteredSinceItsCut(Table table) {
    return StoredCut.of(table).filter(StoredCut::isExact).isPresent()
        && !Objects.equals(table.currentSnapshot().schemaId(), table.schema().schemaId());
  }

  boolean lacksTagIn(Table table) {
    return cut.statedBy(table).isExact()
        && !Rebuild.isUnderWay(table)
        && tags.stream().anyMatch(tag -> !table.refs().containsKey(tag.name()));
  }
}
