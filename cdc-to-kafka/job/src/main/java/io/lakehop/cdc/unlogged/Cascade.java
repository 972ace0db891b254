package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.index.IndexEntry;
import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ChangeWriter;
import io.lakehop.cdc.table.IndexedRows;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.position.Operation;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.ForeignKey.Rule;
import io.lakehop.model.state.OwedWork.Lookup;
import io.lakehop.mysql.binlog.RowImage;
import io.lakehop.mysql.binlog.RowsEvent;
import io.lakehop.mysql.encode.BinlogEncoder;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.RowCells;
import io.lakehop.mysql.encode.StaleSchema;
import io.lakehop.mysql.schema.CascadeGraph;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Does to the children what InnoDB did to them, unlogged, for the rows of one event: it finds them
 * in their row indexes, and sends their changes as part of the event's transaction. Wherever the
 * outcome is not certain, it has the tables read again.
 */
final class Cascade {
  private static final int MOST_DEFERRED = 100_000;
  private static final String UNUSUAL = "text is not printable ASCII or ends in a space";

  private final RelatedTables tables;
  private final RowIndexes indexes;
  private final OrphanSearch orphans;
  private final BinlogReader reader;
  private final CascadeGraph graph;
  private final Map<CapturedTable, ChangeWriter> writers = new HashMap<>();
  private final Set<Action> unfollowed = new HashSet<>();
  private final Set<Action> unseen = new HashSet<>();
  private final Set<CapturedTable> missed = new HashSet<>();

  /** SET NULL waits for the deletes, so that a row which goes anyway is not updated first. */
  private final Deque<Runnable> deferred = new ArrayDeque<>();

  /** What a foreign key does on a delete of its parent row, or else on an update. */
  private record Action(ForeignKey key, boolean ofDelete) {
    boolean deletes() {
      return ofDelete && key.onDelete() == Rule.CASCADE;
    }
  }

  /**
   * An action for one value. A null cell of {@code to} stays as it is, and a delete has no {@code
   * to}.
   */
  private record Step(
      Action action,
      FollowedKey via,
      @Nullable String @Nullable [] to,
      List<String> changedColumns) {}

  Cascade(RelatedTables tables, RowIndexes indexes, OrphanSearch orphans, BinlogReader reader) {
    this.tables = tables;
    this.indexes = indexes;
    this.orphans = orphans;
    this.reader = reader;
    this.graph = tables.graph();
  }

  /** Follows one row of the event. {@code encoders} reads the parent's values for a key. */
  void follow(
      RowsEvent event,
      RowImage before,
      RowImage after,
      Function<FollowedKey, BinlogEncoder> encoders) {
    boolean isDelete = event.operation() == Operation.DELETE;
    for (ForeignKey key : graph.keysTo(event.map().table())) {
      Action action = new Action(key, isDelete);
      if (key.rule(isDelete) != Rule.NONE && (isDelete || mayChange(key, event, before, after))) {
        FollowedKey via = followed(action);
        if (via != null) {
          followLogged(action, via, before, after, encoders);
        }
      }
    }
    runDeferred();
  }

  private static boolean mayChange(
      ForeignKey key, RowsEvent event, RowImage before, RowImage after) {
    return key.parts().stream()
        .map(ForeignKey.Part::parentPosition)
        .anyMatch(
            column ->
                column < 0
                    || column >= event.map().columns().size()
                    || after.mayDiffer(before, column));
  }

  private void followLogged(
      Action action,
      FollowedKey via,
      RowImage before,
      RowImage after,
      Function<FollowedKey, BinlogEncoder> encoders) {
    @Nullable String[] from;
    @Nullable String[] to;
    try {
      BinlogEncoder encoder = encoders.apply(via);
      from = encoder.cells(before, before);
      to = action.ofDelete ? null : encoder.cells(before, after);
    } catch (StaleSchema unfit) {
      giveUp(action);
      return;
    }
    String[] value = MinimalRows.whole(from);
    if (value == null) {
      giveUp(action);
    } else {
      pass(
          action,
          via,
          value,
          to == null ? null : requireNonNull(MinimalRows.whole(MinimalRows.over(value, to))));
    }
  }

  /** Null if the action is not this reader's to follow, or has been given up on. */
  private @Nullable FollowedKey followed(Action action) {
    FollowedKey via =
        unfollowed.contains(action) ? null : tables.followed(action.key, reader.position());
    if (via == null) {
      giveUp(action);
    }
    return via != null && reader.sendsTo(via.child()) ? via : null;
  }

  private void giveUp(Action action) {
    if (unfollowed.add(action)) {
      tables.giveUp(action.key, action.ofDelete, reader.position());
    }
  }

  /** A parent's value was deleted, if {@code to} is null, or else changed. */
  private void pass(Action action, FollowedKey via, String[] from, String @Nullable [] to) {
    byte[] term = via.indexed().term(from);
    if (term == null) {
      return;
    }
    boolean setsNull = action.key.rule(action.ofDelete) == Rule.SET_NULL;
    @Nullable String[] cells = new String[from.length];
    List<String> changed = new ArrayList<>();
    for (int i = 0; i < cells.length && !action.deletes(); i++) {
      cells[i] = setsNull ? RowCells.NULL : from[i].equals(requireNonNull(to)[i]) ? null : to[i];
      if (cells[i] != null) {
        changed.add(action.key.parts().get(i).column());
      }
    }
    Step step = new Step(action, via, action.deletes() ? null : cells, changed);
    if (via.indexed().isUnusual(term)) {
      lose(step, "the parent's " + UNUSUAL);
    } else if (action.ofDelete && setsNull) {
      deferred.add(() -> apply(step, term));
      if (deferred.size() > MOST_DEFERRED) {
        runDeferred();
      }
    } else if (!Arrays.equals(from, to)) {
      apply(step, term);
      if (to != null && !setsNull) {
        lookUpMovedRows(step, from, to);
      }
    }
  }

  private void runDeferred() {
    while (!deferred.isEmpty()) {
      deferred.remove().run();
    }
  }

  private void apply(Step step, byte[] term) {
    CapturedTable child = step.via.child();
    IndexedRows rows = indexes.usable(child);
    if (rows == null || rows.hasUnusual(step.via.indexed())) {
      lose(step, rows == null ? "the table's present rows are not known" : "any row's " + UNUSUAL);
      return;
    }
    child.tell(
        task -> {
          task.cascaded(term);
          task.cascaded(step.via.indexed().unusual());
        });
    child.pending().missCascade();
    if (missed.add(child)) {
      tables.passOnStaleness(child);
    }
    if (!OrphanSearch.knowsEveryKey(child)) {
      passOnUnseen(step.action, step.changedColumns);
    }
    // Where two keys act on one column, the outcome depends on InnoDB's order.
    boolean isShared = graph.anotherKeyHas(step.action.key, step.changedColumns);
    List<Action> following = actionsAfter(step.action, step.changedColumns);
    rows.index()
        .takeEachWith(
            term,
            entry -> {
              if (isShared || !child.phase().isFlowing()) {
                lose(step, "another key shares its column");
                return false;
              }
              return change(step, following, rows, entry);
            });
  }

  /**
   * A row that is yet to be read may have moved to a key range that has been read, or away from its
   * lookup.
   */
  private void lookUpMovedRows(Step step, String[] from, String[] to) {
    CapturedTable child = step.via.child();
    if (CascadeGraph.overlap(step.changedColumns, requireNonNull(child.schema()).key())
        && (child.hasBegunReading()
            || child.pending().hasLookup(lookup -> step.via.indexed().mayMiss(lookup, from)))) {
      child
          .pending()
          .suspect(new Lookup(step.via.indexed().columns(), List.of(to)), reader.moment());
    }
  }

  /** Changes one child row, and says whether the others can be changed too. */
  private boolean change(Step step, List<Action> following, IndexedRows rows, IndexEntry entry) {
    CapturedTable child = step.via.child();
    if (child.pending().hasLookups() && child.pending().isLookedUp(child.lookupOf(entry.key()))) {
      child.pending().suspect(child.lookupOf(entry.key()), reader.moment());
      return true;
    }
    String[] before = rows.cells(entry);
    String[] after = step.to == null ? null : step.via.changed(before, step.to);
    try {
      ChangeWriter writer =
          writers.computeIfAbsent(child, table -> orphans.writer(table, reader.moment()));
      writer.send(
          writer.needsValueBefore() ? child.cells().row(before) : EncodedRow.ofKey(entry.key()),
          after == null ? null : child.cells().row(after));
    } catch (TableProblem problem) {
      tables.fire(child, new Event.RowRejected(reader.position(), problem.problem()));
      giveUp(step.action);
      return false;
    }
    for (Action next : following) {
      passOn(step, next, before, after);
    }
    return true;
  }

  private List<Action> actionsAfter(Action action, List<String> changedColumns) {
    List<Action> actions = new ArrayList<>();
    for (ForeignKey next : graph.keysTo(action.key.child())) {
      if (next.rule(action.deletes()) != Rule.NONE
          && (action.deletes() || CascadeGraph.overlap(changedColumns, next.parentColumns()))) {
        actions.add(new Action(next, action.deletes()));
      }
    }
    return actions;
  }

  private void passOn(Step step, Action next, String[] before, String @Nullable [] after) {
    FollowedKey via = followed(next);
    if (via == null) {
      return;
    }
    // Another key may delete this row too, and its children's fate then depends on InnoDB's order.
    boolean mayRace =
        step.action.ofDelete && after != null && graph.keysOf(next.key.parent()).size() > 1;
    if (mayRace || !via.isInParentRows()) {
      giveUp(next);
    } else {
      pass(next, via, via.valueInParent(before), after == null ? null : via.valueInParent(after));
    }
  }

  /** Has the child read again, since its index can't tell what the step does. */
  private void lose(Step step, String why) {
    tables.rowsUnknown(
        List.of(step.via.child().name()),
        reader.position(),
        "%s, and %s can't be followed where %s"
            .formatted(
                RelatedTables.reason(step.action.key.parent()), step.action.key.name(), why));
    passOnUnseen(step.action, step.changedColumns);
  }

  /**
   * An action may have changed rows that the index lacks. If it deleted them, their children are
   * orphans now.
   */
  private void passOnUnseen(Action action, List<String> changedColumns) {
    for (Action next : actionsAfter(action, changedColumns)) {
      FollowedKey via = unseen.add(next) ? followed(next) : null;
      if (via != null && next.ofDelete && via.canTraceOrphans()) {
        via.child().pending().doubt(next.key.name(), reader.moment());
        passOnUnseen(next, next.key.columns());
      } else if (via != null) {
        giveUp(next);
      }
    }
  }
}
