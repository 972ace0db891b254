package io.lakehop.iceberg.changes;

import io.lakehop.iceberg.table.StoredCut;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The cuts at which a table's snapshots equal its MySQL table. A snapshot names the cut at which
 * the table changed, and the next one says up to which cut the table then stayed so.
 *
 * @param spans newest first
 */
public record CutHistory(List<Span> spans) {
  /**
   * A snapshot that holds at every cut from {@code first} to {@code last}.
   *
   * @param time MySQL's clock at the first cut, in epoch milliseconds
   */
  public record Span(long snapshotId, long first, long last, long time) {}

  /**
   * Reads a table's history. A table with no snapshot has one span, at {@link TableChanges#START}.
   *
   * @param through the current snapshot is known to hold up to the cut of this number
   * @param oldest the id of a snapshot whose ancestors are left out, if it is in the history
   */
  public static CutHistory of(Table table, long through, long oldest) {
    if (table.currentSnapshot() == null) {
      return new CutHistory(List.of(new Span(TableChanges.START, 0, through, 0)));
    }
    List<Span> spans = new ArrayList<>();
    Snapshot newest = null;
    StoredCut next = null;
    boolean isHead = true;
    boolean hasOldest = false;
    for (Snapshot snapshot : SnapshotUtil.currentAncestors(table)) {
      newest = newest == null ? snapshot : newest;
      hasOldest |= snapshot.snapshotId() == oldest;
      if (StoredCut.isForeignCompaction(snapshot)) {
        continue;
      }
      StoredCut cut = StoredCut.of(snapshot).orElse(null);
      if (cut != null && cut.isExact()) {
        // Table maintenance repeats the label of the snapshot before it, which adds no cut.
        long last =
            isHead
                ? through
                : next == null || next.number() == cut.number() ? 0 : next.changedAfter();
        spans.add(
            new Span(newest.snapshotId(), cut.number(), Math.max(cut.number(), last), cut.time()));
      }
      if (hasOldest) {
        break;
      }
      newest = null;
      next = cut;
      isHead = false;
    }
    return new CutHistory(spans);
  }

  /** The number of the latest cut at which each of the tables has a snapshot. */
  public static OptionalLong latestInCommon(Collection<CutHistory> histories) {
    long cut = Long.MAX_VALUE;
    for (boolean hasDropped = true; hasDropped && cut >= 0; ) {
      hasDropped = false;
      for (CutHistory history : histories) {
        long own = history.latestUpTo(cut);
        hasDropped |= own < cut;
        cut = own;
      }
    }
    return cut < 0 ? OptionalLong.empty() : OptionalLong.of(cut);
  }

  /** The latest cut up to the given one at which the table has a snapshot, or -1. */
  public long latestUpTo(long cut) {
    return spans.stream()
        .filter(span -> span.first <= cut)
        .mapToLong(span -> Math.min(span.last, cut))
        .max()
        .orElse(-1);
  }

  /** The newest snapshot that holds at a cut. */
  public Optional<Span> at(long cut) {
    return spans.stream().filter(span -> span.first <= cut && cut <= span.last).findFirst();
  }
}
