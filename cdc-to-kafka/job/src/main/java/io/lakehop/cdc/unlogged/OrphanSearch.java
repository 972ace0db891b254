package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.index.RowIndex;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ChangeWriter;
import io.lakehop.cdc.table.IndexedRows;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Column;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.OwedWork.Moment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Makes up for cascades that deleted rows which hop 1 had not read yet, and whose children it
 * therefore could not find. Once both tables are read, those children are the rows whose parent the
 * index lacks. MySQL is asked for each, since a session without checks may have left true orphans.
 *
 * <p>A parent's key that comes back meanwhile would hide its orphans, so they are asked for at
 * once.
 */
final class OrphanSearch {
  private static final int ROWS_AT_ONCE = 200;

  private final RelatedTables tables;
  private final RowIndexes indexes;
  private final Map<CapturedTable, Search> searches = new HashMap<>();

  /** A scan of a child's rows, which holds for as long as no new doubt comes. */
  private record Search(IndexedRows rows, long doubts, RowIndex.Scan scan) {}

  OrphanSearch(RelatedTables tables, RowIndexes indexes) {
    this.tables = tables;
    this.indexes = indexes;
  }

  /** Whether a new key in this table may hide orphans. */
  boolean watches(CapturedTable parent) {
    for (ForeignKey key : tables.graph().keysTo(parent.name())) {
      if (parent.pending().mayHaveOrphans() || isDoubted(key)) {
        return true;
      }
    }
    return false;
  }

  private boolean isDoubted(ForeignKey key) {
    CapturedTable child = tables.flowing(key.child());
    return child != null && child.pending().doubtedKeys().contains(key.name());
  }

  /** A writer of a table's changes that looks out for keys which hide orphans. */
  ChangeWriter writer(CapturedTable table, Moment at) {
    List<ForeignKey> keys = tables.graph().keysTo(table.name());
    return new ChangeWriter(
        table,
        at,
        newKey -> {
          boolean wasDeleted =
              !keys.isEmpty()
                  && table.pending().mayHaveOrphans()
                  && wasDeletedUnseen(table, newKey);
          for (ForeignKey key : keys) {
            if (wasDeleted || isDoubted(key)) {
              suspectChildren(key, List.of(table.lookupOf(newKey).values()), at, at.position());
            }
          }
        });
  }

  /** A key can be taken only once its row is gone. */
  private boolean wasDeletedUnseen(CapturedTable table, byte[] newKey) {
    IndexedRows rows = indexes.usable(table);
    return (rows != null && rows.index().get(newKey) != null)
        || (table.pending().missedCascade() && table.pending().isLookedUp(table.lookupOf(newKey)));
  }

  /**
   * Has the children of some parent keys looked up, or else all that the foreign key reaches read
   * again.
   */
  void suspectChildren(
      ForeignKey key, List<List<String>> parentKeys, Moment since, BinlogPosition now) {
    FollowedKey via = tables.followed(key, now);
    IndexedRows rows = via == null ? null : indexes.usable(via.child());
    if (via == null || rows == null || !via.canTraceOrphans()) {
      tables.giveUp(key, true, now);
      tables.giveUp(key, false, now);
      return;
    }
    CapturedTable child = via.child();
    for (List<String> parentKey : parentKeys) {
      for (byte[] term :
          List.of(
              requireNonNull(via.indexed().term(via.valueInParentKey(parentKey))),
              via.indexed().unusual())) {
        child.tell(task -> task.cascaded(term));
        rows.index()
            .forEachWith(
                term,
                entry -> {
                  child.pending().suspect(child.lookupOf(entry.key()), since);
                  return !child.pending().hasTooManyLookups();
                });
      }
    }
  }

  /** Searches a little further in each table that is ready, and says whether there was any. */
  boolean step(BinlogPosition position) {
    for (CapturedTable table : List.copyOf(searches.keySet())) {
      Search search = requireNonNull(searches.get(table));
      if (table.pending().doubtedSince() == null
          || search.doubts != table.pending().doubts()
          || !search.rows.equals(indexes.usable(table))) {
        search.scan.close();
        searches.remove(table);
      }
    }
    boolean worked = false;
    for (CapturedTable table : tables.all()) {
      Moment since = table.pending().doubtedSince();
      if (since != null && !table.isWaitingForIndex()) {
        worked |= step(table, since, position);
      }
    }
    return worked;
  }

  private boolean step(CapturedTable child, Moment since, BinlogPosition position) {
    List<ForeignKey> keys =
        tables.graph().keysOf(child.name()).stream().filter(this::isDoubted).toList();
    List<FollowedKey> traced =
        keys.stream()
            .map(key -> tables.followed(key, position))
            .filter(Objects::nonNull)
            .filter(FollowedKey::canTraceOrphans)
            .toList();
    List<CapturedTable> involved =
        new ArrayList<>(tables.flowing(keys.stream().map(ForeignKey::parent).toList()));
    involved.add(child);
    involved.forEach(indexes::needForNow);
    if (traced.size() < child.pending().doubtedKeys().size()
        || involved.stream()
            .anyMatch(table -> !table.hasSnapshot() && table.trustedFrom() == null)) {
      child.pending().dropDoubts();
      tables.rowsUnknownFrom(
          child, position, "a cascade may have reached it through rows that were not known");
      return true;
    }
    if (!child.pending().hasRoomForLookups() || !involved.stream().allMatch(this::isWhole)) {
      return false;
    }
    IndexedRows rows = requireNonNull(indexes.usable(child));
    Search search =
        searches.computeIfAbsent(
            child, none -> new Search(rows, child.pending().doubts(), rows.index().scan()));
    boolean hasMore =
        search.scan.next(
            ROWS_AT_ONCE,
            any -> true,
            entry -> {
              String[] row = rows.cells(entry);
              if (traced.stream().anyMatch(via -> lacksParent(via, row))) {
                child.pending().suspect(child.lookupOf(entry.key()), since);
              }
            });
    if (!hasMore) {
      child.pending().dropDoubts();
    }
    return true;
  }

  /** Whether each row of a table has been sent, or is being looked up by its key. */
  static boolean knowsEveryKey(CapturedTable table) {
    if (table.hasRowsToRead() || !table.pending().hasLookups()) {
      return !table.hasRowsToRead();
    }
    List<Integer> key = Column.ids(requireNonNull(table.schema()).keyColumns());
    return !table.pending().hasLookup(lookup -> !lookup.columns().equals(key));
  }

  private boolean isWhole(CapturedTable table) {
    return knowsEveryKey(table) && !table.isWaitingForIndex() && indexes.usable(table) != null;
  }

  private boolean lacksParent(FollowedKey via, String[] row) {
    String[] value = via.valueIn(row);
    CapturedTable parent = requireNonNull(tables.flowing(via.key().parent()));
    return via.indexed().term(value) != null
        && requireNonNull(indexes.usable(parent))
                .index()
                .get(parent.cells().key(via.parentKeyOf(value)))
            == null;
  }
}
