package io.lakehop.mysql.schema;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.ForeignKey;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * Decides whether a foreign key's cascades can be worked out from the child's rows as they are
 * sent. Each obstacle is a clause that can follow "because".
 */
public final class FollowedKeys {
  private FollowedKeys() {}

  /** Why the children of a parent row that the binlog shows can't be found. */
  public static Optional<String> obstacle(
      ForeignKey key, TableDefinition child, CascadeGraph graph) {
    if (key.obstacle() != null) {
      return Optional.of(key.obstacle());
    }
    if (graph.isVersioned(key.parent())) {
      return Optional.of(key.parent() + " is system-versioned");
    }
    if (child.traits().where() != null) {
      return Optional.of(key.child() + " has a `where`");
    }
    if (!child.hasUniqueKey()) {
      return Optional.of(key.child() + " has no unique key");
    }
    for (ForeignKey.Part part : key.parts()) {
      Column column = child.schema().column(part.column()).orElse(null);
      if (column == null
          || column.mask() == Mask.NULL
          || (column.mask() != null && part.equality() != ForeignKey.Equality.EXACT)) {
        return Optional.of("column " + part.column() + " is excluded or masked");
      }
    }
    return Optional.empty();
  }

  /**
   * Why a cascade that changed a parent row can't be passed on, if the key has no other obstacle.
   */
  public static Optional<String> obstacleThrough(
      ForeignKey key, TableSchema parent, TableSchema child) {
    for (ForeignKey.Part part : key.parts()) {
      Mask mask = child.column(part.column()).orElseThrow().mask();
      if (parent.column(part.parentColumn()).filter(column -> column.mask() == mask).isEmpty()) {
        return Optional.of(
            "column %s has another rule than %s of %s"
                .formatted(part.column(), part.parentColumn(), key.parent()));
      }
    }
    return Optional.empty();
  }

  /**
   * The first obstacle on any path by which a cascade comes to a key, or at the key itself.
   *
   * @param mirrored gives a table's definition, if the table is mirrored
   */
  public static Optional<String> obstacleOnTheWay(
      ForeignKey key, CascadeGraph graph, Function<TableName, Optional<TableDefinition>> mirrored) {
    Deque<ForeignKey> open = new ArrayDeque<>(List.of(key));
    Set<ForeignKey> seen = new HashSet<>(open);
    while (!open.isEmpty()) {
      ForeignKey next = open.pop();
      TableDefinition child = mirrored.apply(next.child()).orElseThrow();
      List<ForeignKey> above =
          graph.keysOf(next.parent()).stream()
              .filter(
                  up ->
                      graph.chainFrom(up, true).contains(next)
                          || graph.chainFrom(up, false).contains(next))
              .toList();
      Optional<String> found = obstacle(next, child, graph);
      if (found.isEmpty() && !above.isEmpty()) {
        found =
            mirrored
                .apply(next.parent())
                .map(parent -> obstacleThrough(next, parent.schema(), child.schema()))
                .orElse(
                    Optional.of(
                        "cascades pass through " + next.parent() + ", which is not mirrored"));
      }
      if (found.isPresent()) {
        return next.equals(key)
            ? found
            : found.map(
                why ->
                    "cascades come through foreign key %s of %s, where %s"
                        .formatted(next.name(), next.child(), why));
      }
      above.stream().filter(seen::add).forEach(open::add);
    }
    return Optional.empty();
  }
}
