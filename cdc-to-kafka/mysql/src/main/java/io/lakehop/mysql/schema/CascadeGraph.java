package io.lakehop.mysql.schema;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.model.state.ForeignKey.Rule;
import io.lakehop.model.state.ForeignKeys;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * Tells which tables foreign keys change when a parent's row changes, since the binlog omits
 * cascaded changes. Parents count even if they are not mirrored, and cascades are followed to their
 * end.
 */
public final class CascadeGraph {
  private final UnaryOperator<TableName> fold;
  private final Map<TableName, List<ForeignKey>> byParent = new HashMap<>();
  private final Map<TableName, ForeignKeys> byChild = new TreeMap<>();
  private final Map<TableName, Reach> reaches = new HashMap<>();

  /**
   * The tables that a change to a parent cascades to.
   *
   * @param onUpdate by the position of the changed column, which is -1 if it can't be seen
   */
  public record Reach(Set<TableName> onDelete, Map<Integer, Set<TableName>> onUpdate) {
    private static final Reach NOTHING = new Reach(Set.of(), Map.of());

    public boolean isSomething() {
      return !onDelete.isEmpty() || !onUpdate.isEmpty();
    }

    public Set<TableName> onAnyChange() {
      Set<TableName> all = new TreeSet<>(onDelete);
      onUpdate.values().forEach(all::addAll);
      return all;
    }
  }

  /** The graph as the server has it now. */
  public CascadeGraph(ForeignKeyReader.Catalog catalog, Collection<TableName> captured) {
    this(catalog::fold, captured, new ForeignKeyReader(catalog)::read);
  }

  /** {@code keysOf} is asked once for each captured table and each of their ancestors. */
  public CascadeGraph(
      UnaryOperator<TableName> fold,
      Collection<TableName> captured,
      Function<TableName, ForeignKeys> keysOf) {
    this.fold = fold;
    Deque<TableName> children = new ArrayDeque<>(captured);
    while (!children.isEmpty()) {
      TableName child = fold.apply(children.pop());
      if (!byChild.containsKey(child)) {
        ForeignKeys found = keysOf.apply(child);
        byChild.put(child, found);
        for (ForeignKey key : found.keys()) {
          children.add(key.parent());
          byParent.computeIfAbsent(key.parent(), none -> new ArrayList<>()).add(key);
        }
      }
    }
    byParent.keySet().forEach(parent -> reaches.put(parent, follow(parent)));
  }

  public Reach from(TableName parent) {
    return reaches.getOrDefault(fold.apply(parent), Reach.NOTHING);
  }

  /** The captured tables and their ancestors. */
  public Set<TableName> tables() {
    return byChild.keySet();
  }

  public Set<TableName> parents() {
    return new TreeSet<>(reaches.keySet());
  }

  public List<ForeignKey> keysOf(TableName child) {
    ForeignKeys found = byChild.get(fold.apply(child));
    return found == null ? List.of() : found.keys();
  }

  public List<ForeignKey> keysTo(TableName parent) {
    return byParent.getOrDefault(fold.apply(parent), List.of());
  }

  public boolean isVersioned(TableName table) {
    ForeignKeys found = byChild.get(fold.apply(table));
    return found != null && found.versioned();
  }

  /** An ancestor of a table that the user may not see, so that the cascades into it are unknown. */
  public Optional<TableName> unseenAncestorOf(TableName table) {
    return byChild.values().stream()
        .filter(ForeignKeys::denied)
        .map(ForeignKeys::table)
        .filter(parent -> from(parent).onAnyChange().contains(fold.apply(table)))
        .findFirst();
  }

  /**
   * The keys that act when one key acts on a delete, or else on an update, starting with that key.
   */
  public Set<ForeignKey> chainFrom(ForeignKey key, boolean ofDelete) {
    Set<ForeignKey> deleted = new LinkedHashSet<>();
    Set<ForeignKey> updated = new LinkedHashSet<>();
    follow(key, ofDelete, deleted, updated);
    deleted.addAll(updated);
    return deleted;
  }

  private void follow(
      ForeignKey key, boolean ofDelete, Set<ForeignKey> deleted, Set<ForeignKey> updated) {
    if (key.rule(ofDelete) != Rule.NONE && (ofDelete ? deleted : updated).add(key)) {
      boolean deletes = ofDelete && key.onDelete() == Rule.CASCADE;
      for (ForeignKey next : keysTo(key.child())) {
        if (deletes || overlap(key.columns(), next.parentColumns())) {
          follow(next, deletes, deleted, updated);
        }
      }
    }
  }

  /** Whether another cascading key of a key's child has one of some columns. */
  public boolean anotherKeyHas(ForeignKey key, List<String> columns) {
    return keysOf(key.child()).stream()
        .anyMatch(other -> !other.equals(key) && overlap(columns, other.columns()));
  }

  /** Whether two lists of a table's columns have one in common. */
  public static boolean overlap(List<String> some, List<String> others) {
    return some.stream().anyMatch(name -> others.stream().anyMatch(name::equalsIgnoreCase));
  }

  private Reach follow(TableName parent) {
    Set<TableName> onDelete = new TreeSet<>();
    Map<Integer, Set<TableName>> onUpdate = new HashMap<>();
    for (ForeignKey key : keysTo(parent)) {
      chainFrom(key, true).forEach(reached -> onDelete.add(reached.child()));
      for (ForeignKey reached : chainFrom(key, false)) {
        key.parts()
            .forEach(
                part ->
                    onUpdate
                        .computeIfAbsent(part.parentPosition(), none -> new TreeSet<>())
                        .add(reached.child()));
      }
    }
    // A system-versioned table logs its deletes as updates of a hidden column.
    if (isVersioned(parent) && !onDelete.isEmpty()) {
      onUpdate.computeIfAbsent(-1, none -> new TreeSet<>()).addAll(onDelete);
    }
    return new Reach(onDelete, onUpdate);
  }
}
