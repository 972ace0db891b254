package io.lakehop.cdc.unlogged;

import static java.util.Objects.requireNonNull;

import io.lakehop.cdc.lifecycle.Event;
import io.lakehop.cdc.table.CapturedTable;
import io.lakehop.cdc.table.ForeignKeyCache;
import io.lakehop.cdc.table.IndexedKey;
import io.lakehop.cdc.table.LifecycleRunner;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.OwedWork;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.FollowedKeys;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Hop 1's tables, with the foreign keys between them as of the binlog reader's position. */
public final class RelatedTables {
  private final Function<TableName, @Nullable CapturedTable> byName;
  private final Collection<CapturedTable> all;
  private final LifecycleRunner lifecycle;
  private final ForeignKeyCache foreignKeys;
  private final Map<ForeignKey, FollowedKey> followed = new HashMap<>();
  private final Map<CapturedTable, List<IndexedKey>> indexed = new HashMap<>();
  private @Nullable CascadeGraph graph;
  private long breaks;

  /** {@code all} is a live view. */
  public RelatedTables(
      Function<TableName, @Nullable CapturedTable> byName,
      Collection<CapturedTable> all,
      LifecycleRunner lifecycle,
      ForeignKeyCache foreignKeys) {
    this.byName = byName;
    this.all = all;
    this.lifecycle = lifecycle;
    this.foreignKeys = foreignKeys;
  }

  Collection<CapturedTable> all() {
    return all;
  }

  /** Null unless the table is loading, live or stale. */
  @Nullable CapturedTable flowing(TableName name) {
    CapturedTable table = byName.apply(name);
    return table != null && table.phase().isFlowing() ? table : null;
  }

  /** Those of some tables that flow. */
  public List<CapturedTable> flowing(Collection<TableName> names) {
    return names.stream().map(this::flowing).filter(Objects::nonNull).toList();
  }

  /** The flowing tables that a change to a table can cascade to. */
  public List<CapturedTable> beneath(CapturedTable table) {
    return flowing(graph().from(table.name()).onAnyChange());
  }

  @SuppressWarnings("ReferenceEquality") // Any change to the foreign keys makes a new object.
  CascadeGraph graph() {
    CascadeGraph now = foreignKeys.cascades();
    if (now != graph || breaks != lifecycle.breaks()) {
      graph = now;
      breaks = lifecycle.breaks();
      followed.clear();
      indexed.clear();
      for (CapturedTable child : all) {
        for (ForeignKey key :
            child.phase().isFlowing() ? now.keysOf(child.name()) : List.<ForeignKey>of()) {
          if (obstacle(key, child, now).isEmpty()) {
            FollowedKey found = new FollowedKey(key, child, flowing(key.parent()));
            followed.put(key, found);
            indexed.computeIfAbsent(child, none -> new ArrayList<>()).add(found.indexed());
          }
        }
      }
    }
    return now;
  }

  private static Optional<String> obstacle(
      ForeignKey key, CapturedTable child, CascadeGraph graph) {
    return FollowedKeys.obstacle(key, requireNonNull(child.history().definition()), graph);
  }

  /** Null unless the key's cascades at a position can be worked out from its child's row index. */
  @Nullable FollowedKey followed(ForeignKey key, BinlogPosition position) {
    graph();
    FollowedKey found = followed.get(key);
    return found != null
            && found.child().followsAt(position)
            && foreignKeys.areKnownAt(key.child(), position)
        ? found
        : null;
  }

  /** The foreign keys by which a table's row index must find rows. */
  List<IndexedKey> indexedKeys(CapturedTable table) {
    graph();
    return indexed.getOrDefault(table, List.of()).stream().distinct().toList();
  }

  boolean hasIndexedKeys(CapturedTable table) {
    return indexed.containsKey(table);
  }

  /** Makes each table stale for as long as an ancestor's work may turn up changes to it. */
  public void passOnStaleness() {
    all.forEach(table -> table.pending().inherit(null));
    all.forEach(this::passOnStaleness);
  }

  void passOnStaleness(CapturedTable table) {
    OwedWork.Moment since = table.pending().mayReachChildrenSince();
    if (since != null) {
      beneath(table).forEach(child -> child.pending().inherit(since));
    }
  }

  void fire(CapturedTable table, Event event) {
    lifecycle.fire(table, event);
  }

  /** Has those of some tables that flow read again. */
  public void rowsUnknown(Collection<TableName> names, BinlogPosition position, String reason) {
    flowing(names).forEach(table -> fire(table, new Event.RowsUnknown(position, reason)));
  }

  /** Has a table read again, and all that it can cascade to. */
  public void rowsUnknownFrom(CapturedTable table, BinlogPosition position, String reason) {
    Set<TableName> names = graph().from(table.name()).onAnyChange();
    names.add(table.name());
    rowsUnknown(names, position, reason);
  }

  /** Has all tables read again that a key's action on a delete, or else on an update, can reach. */
  public void giveUp(ForeignKey key, boolean ofDelete, BinlogPosition position) {
    rowsUnknown(
        graph().chainFrom(key, ofDelete).stream().map(ForeignKey::child).distinct().toList(),
        position,
        reason(key.parent()));
  }

  /** Why a table is read again for a cascade. */
  public static String reason(TableName parent) {
    return "a change in " + parent + " may have cascaded to it through a foreign key";
  }
}
