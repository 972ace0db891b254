package io.lakehop.cdc.preflight;

import io.lakehop.model.schema.TableName;
import io.lakehop.model.state.ForeignKey;
import io.lakehop.mysql.schema.CascadeGraph;
import io.lakehop.mysql.schema.FollowedKeys;
import io.lakehop.mysql.schema.TableDefinition;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How hop 1 will learn what one foreign key does to a table.
 *
 * @param isLogged whether the server logs the cascades itself
 * @param needsIndex whether hop 1 keeps a row index for the key, as it may despite an obstacle
 *     above
 * @param obstacle why they can't be worked out from the row index; null if they can
 * @param sharedColumns its columns that an update can change, and that another cascading key has
 *     too
 */
public record CascadeForecast(
    ForeignKey key,
    boolean isLogged,
    boolean needsIndex,
    @Nullable String obstacle,
    List<String> sharedColumns) {
  /**
   * {@code mirrored} gives a table's definition, if the table is mirrored, as the key's child must
   * be.
   */
  static CascadeForecast of(
      ForeignKey key,
      boolean isLogged,
      CascadeGraph graph,
      Function<TableName, Optional<TableDefinition>> mirrored) {
    boolean updates =
        key.onDelete() == ForeignKey.Rule.SET_NULL || key.onUpdate() != ForeignKey.Rule.NONE;
    List<String> shared =
        key.columns().stream()
            .filter(column -> updates && graph.anotherKeyHas(key, List.of(column)))
            .toList();
    return new CascadeForecast(
        key,
        isLogged,
        !isLogged
            && FollowedKeys.obstacle(key, mirrored.apply(key.child()).orElseThrow(), graph)
                .isEmpty(),
        FollowedKeys.obstacleOnTheWay(key, graph, mirrored).orElse(null),
        shared);
  }

  /**
   * The note for {@code check}.
   *
   * @param tableObstacle why no key of the table can be followed, if none can
   * @param cost says what a cascade costs that is not followed
   */
  String note(Optional<String> tableObstacle, String cost) {
    String name =
        "Foreign key %s (%s) to %s"
            .formatted(key.name(), String.join(", ", key.columns()), key.parent());
    if (isLogged) {
      return name + " needs nothing: MySQL logs its cascades.";
    }
    String why = obstacle == null ? tableObstacle.orElse(null) : obstacle;
    if (why != null) {
      return "%s is not followed by key, because %s. The binlog leaves out its cascades, so any delete or key update there may change this table. %s"
          .formatted(name, why, cost);
    }
    List<String> limits = new ArrayList<>();
    if (key.parts().stream().anyMatch(part -> part.equality() != ForeignKey.Equality.EXACT)) {
      limits.add("its text in every row is printable ASCII with no trailing space");
    }
    if (!sharedColumns.isEmpty()) {
      limits.add(
          "no cascade changes %s, which another foreign key shares"
              .formatted(String.join(" or ", sharedColumns)));
    }
    return name
        + " is followed by key"
        + (limits.isEmpty() ? "" : ", as long as " + String.join(" and ", limits))
        + ".";
  }
}
