package io.lakehop.model.merge;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Works out a merged changelog's schema versions. Its rows are never rewritten, so it has one
 * version for each list of columns that a shard has had, and every shard fits. As in any changelog,
 * a column whose type no longer holds the values goes on under a new name.
 */
public final class ChangelogLayouts {
  private ChangelogLayouts() {}

  /** The merged version that a shard's records of one version are read as. */
  public static Optional<TableSchema> of(List<TableSchema> merged, TableSchema own) {
    List<Column> columns = own.columns();
    return merged.stream()
        .filter(
            layout ->
                layout.columns().size() == columns.size()
                    && IntStream.range(0, columns.size())
                        .allMatch(
                            i -> {
                              Column theirs = layout.columns().get(i);
                              return theirs.name().equals(columns.get(i).name())
                                  && holds(theirs, columns.get(i));
                            }))
        .findFirst();
  }

  /** A FLOAT is read in its own way, so a layout says whether its column is one. */
  private static boolean holds(Column theirs, Column own) {
    return theirs.type().holds(own.type()) && theirs.isFloat() == own.isFloat();
  }

  static MergeStep.Columns next(Merge merge, List<ShardSource> due) {
    List<TableSchema> layouts = new ArrayList<>(merge.versions());
    Map<String, ValueType> widest = new HashMap<>();
    due.stream()
        .flatMap(source -> source.schema().columns().stream())
        .forEach(
            column ->
                widest.merge(
                    column.name().toLowerCase(Locale.ROOT),
                    column.type(),
                    (one, other) -> one.join(other).orElse(one)));
    Map<TableName, Map<Integer, Integer>> mappings = new HashMap<>();
    for (ShardSource source : due) {
      Map<Integer, Integer> ids = new HashMap<>();
      for (TableSchema own : source.versions()) {
        TableSchema layout = of(layouts, own).orElse(null);
        if (layout == null) {
          layout =
              new TableSchema(
                  merge.head().table(),
                  merge.head().firstVersion() + layouts.size(),
                  columnsOf(own, ids, layouts, widest),
                  List.of(),
                  0);
          layouts.add(layout);
        }
        for (int i = 0; i < own.columns().size(); i++) {
          ids.put(own.columns().get(i).id(), layout.columns().get(i).id());
        }
      }
      mappings.put(source.table(), Map.of());
    }
    return new MergeStep.Columns(List.copyOf(layouts), false, mappings, Set.of(), Map.of());
  }

  /** A column keeps the id that it had in the shard's last version, which is how a rename shows. */
  private static List<Column> columnsOf(
      TableSchema own,
      Map<Integer, Integer> ids,
      List<TableSchema> layouts,
      Map<String, ValueType> widest) {
    int lastId =
        layouts.stream()
            .flatMap(layout -> layout.columns().stream())
            .mapToInt(Column::id)
            .max()
            .orElse(0);
    Set<Integer> taken =
        own.columns().stream()
            .map(column -> ids.get(column.id()))
            .collect(Collectors.toCollection(HashSet::new));
    List<Column> columns = new ArrayList<>();
    for (Column column : own.columns()) {
      List<Column> namesakes =
          layouts.stream().flatMap(layout -> layout.column(column.name()).stream()).toList();
      ValueType type =
          Stream.concat(
                  namesakes.stream().map(Column::type),
                  Stream.ofNullable(widest.get(column.name().toLowerCase(Locale.ROOT))))
              .filter(wider -> wider.holds(column.type()))
              .findFirst()
              .orElse(column.type());
      Integer id = ids.get(column.id());
      if (id == null) {
        id =
            !namesakes.isEmpty() && taken.add(namesakes.get(0).id())
                ? namesakes.get(0).id()
                : ++lastId;
      }
      columns.add(column.with(column.name(), type).withId(id));
    }
    return List.copyOf(columns);
  }
}
