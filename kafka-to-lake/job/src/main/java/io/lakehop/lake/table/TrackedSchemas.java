package io.lakehop.lake.table;

import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.Sets;
import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.iceberg.table.Keeps;
import io.lakehop.model.config.ChangeTracking;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.model.schema.ValueType.Kind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Turns a mirror's schema versions into those of a lake table that tracks its changes.
 *
 * <p>Rows that MySQL no longer has can't be read again. So in a table that keeps such rows, a
 * column whose new type can't hold its values is retired under a name such as {@code price_v3}, and
 * a new column takes its place. A history also retires dropped columns. A column that is newly
 * masked or excluded is dropped, with all that were retired from it.
 */
final class TrackedSchemas {
  private final Keeps keeps;
  private final List<Column> own = new ArrayList<>();
  private final List<Retired> retired = new ArrayList<>();
  private Map<Integer, Column> present = Map.of();
  private @Nullable TableSchema last;
  private int lastId;

  /**
   * A retired column.
   *
   * @param sources the ids of the MySQL columns whose values it may hold. An online schema change
   *     shows a rename as a drop and an addition
   * @param name the name that it had
   */
  private record Retired(Set<Integer> sources, String name, Column column) {}

  private TrackedSchemas(Keeps keeps, boolean hasChangeColumns) {
    this.keeps = keeps;
    if (hasChangeColumns) {
      add(AddedColumns.OPERATION, Kind.STRING);
      add(AddedColumns.TIME, Kind.TIMESTAMPTZ);
      add(AddedColumns.POSITION, Kind.STRING);
    }
    if (keeps == Keeps.DELETED_ROWS) {
      add(AddedColumns.DELETED_AT, Kind.TIMESTAMPTZ);
    } else if (keeps == Keeps.VERSIONS) {
      add(AddedColumns.VALID_FROM, Kind.TIMESTAMPTZ);
      add(AddedColumns.VALID_TO, Kind.TIMESTAMPTZ);
      add(AddedColumns.OPERATION, Kind.STRING);
      add(AddedColumns.POSITION, Kind.STRING);
      add(AddedColumns.GAP_BEFORE, Kind.BOOLEAN);
    }
  }

  private void add(String name, Kind kind) {
    own.add(Column.added(++lastId, name, ValueType.of(kind)));
  }

  /**
   * Takes and gives the versions oldest first.
   *
   * @throws TableProblem if the latest has a column with the name of one of Lakehop's
   */
  static List<TableSchema> of(List<TableSchema> versions, ChangeTracking tracking) {
    TrackedSchemas lake =
        new TrackedSchemas(Keeps.of(Mode.MIRROR, tracking), tracking.hasChangeColumns());
    for (Column column : lake.own) {
      if (versions.get(versions.size() - 1).column(column.name()).isPresent()) {
        throw new TableProblem(
            ProblemCode.BAD_SETTINGS,
            "It has a column %s, and Lakehop needs that name for its change-columns, deletes or history. Rename or exclude the column, or turn that option off."
                .formatted(column.name()));
      }
    }
    return lake.own.isEmpty() ? versions : versions.stream().map(lake::next).toList();
  }

  private TableSchema next(TableSchema version) {
    TableSchema before = requireNonNullElse(last, version);
    Map<Integer, Column> now = new LinkedHashMap<>();
    for (Column column : version.columns()) {
      Column old = present.get(column.id());
      boolean goesOn =
          old != null
              && old.type().widensTo(column.type())
              && !isMaskedAnew(old, before, column, version);
      now.put(column.id(), column.withId(old != null && goesOn ? old.id() : ++lastId));
    }
    if (keeps != Keeps.NOTHING) {
      retire(before, version, now);
    }
    present = now;
    last = version;
    List<Column> columns = new ArrayList<>(now.values());
    retired.replaceAll(
        each -> new Retired(each.sources, each.name, withFreeName(each.column, version)));
    retired.forEach(each -> columns.add(each.column));
    own.stream().filter(column -> version.column(column.name()).isEmpty()).forEach(columns::add);
    List<String> key = new ArrayList<>(version.key());
    if (keeps == Keeps.VERSIONS) {
      key.add(AddedColumns.VALID_TO);
    }
    return new TableSchema(
        version.table(),
        version.version(),
        List.copyOf(columns),
        List.copyOf(key),
        version.hiddenColumns(),
        version.excluded(),
        version.hashKeyId());
  }

  private static boolean isMaskedAnew(
      Column old, TableSchema before, Column column, TableSchema version) {
    return old.mask() != column.mask()
        || (column.mask() == Mask.HASH && !Objects.equals(before.hashKeyId(), version.hashKeyId()));
  }

  private void retire(TableSchema before, TableSchema version, Map<Integer, Column> now) {
    List<String> concealed =
        version.concealed().stream()
            .filter(name -> before.concealed().stream().noneMatch(name::equalsIgnoreCase))
            .toList();
    boolean addsConcealed =
        concealed.stream()
            .anyMatch(name -> before.sourceNames().stream().noneMatch(name::equalsIgnoreCase));
    Set<Integer> added = Sets.difference(now.keySet(), present.keySet());
    Set<Integer> hidden = new HashSet<>();
    present.forEach(
        (source, old) -> {
          Column column = now.get(source);
          if (column == null
              ? concealed.stream().anyMatch(old.name()::equalsIgnoreCase)
              : isMaskedAnew(old, before, column, version)) {
            hidden.add(source);
          } else if (column != null && column.id() != old.id()) {
            retire(old, before, Set.of(source));
          } else if (column == null && keeps == Keeps.VERSIONS && !addsConcealed) {
            retire(old, before, Set.copyOf(Sets.union(Set.of(source), added)));
          } else if (column == null) {
            hidden.add(source);
          }
        });
    retired.removeIf(
        each ->
            !Collections.disjoint(each.sources, hidden)
                || concealed.stream().anyMatch(each.name::equalsIgnoreCase));
  }

  private void retire(Column old, TableSchema last, Set<Integer> sources) {
    retired.add(
        new Retired(
            sources,
            old.name(),
            Column.added(old.id(), old.name() + "_v" + last.version(), old.type())));
  }

  private static Column withFreeName(Column retired, TableSchema version) {
    String name = retired.name();
    while (version.column(name).isPresent()) {
      name += "_";
    }
    return Column.added(retired.id(), name, retired.type());
  }
}
