package io.lakehop.lake.decode;

import static java.util.Objects.requireNonNull;

import io.lakehop.iceberg.table.AddedColumns;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * A changelog's schema evolution. It has every column that its MySQL table ever had, followed by
 * Lakehop's own. Rows are never rewritten, so a column whose type changes goes on under a new name,
 * such as {@code price_v2}.
 */
public final class ChangelogColumns {
  private final List<Column> columns = new ArrayList<>();
  private final Map<Integer, List<Column>> byVersion = new HashMap<>();
  private final Map<Integer, List<Copy>> copies = new HashMap<>();
  private final TableSchema schema;

  /** A renamed column's values are also copied to the column of its former name. */
  record Copy(Column from, Column to) {}

  private record Identity(String name, ValueType type) {}

  /** Takes the table's versions, oldest first. */
  public ChangelogColumns(List<TableSchema> versions) {
    this(versions, List.of());
  }

  /** {@code origin} names the columns that tell a merged changelog's shards apart. */
  public ChangelogColumns(List<TableSchema> versions, List<String> origin) {
    Set<String> taken =
        new HashSet<>(
            List.of(
                AddedColumns.OPERATION,
                AddedColumns.POSITION,
                AddedColumns.TIME,
                AddedColumns.BEFORE,
                AddedColumns.PARTITION,
                AddedColumns.OFFSET));
    origin.forEach(name -> AddedColumns.add(columns, name, ValueType.Kind.STRING));
    taken.addAll(origin);
    Map<Identity, Column> known = new HashMap<>();
    Map<Column, Integer> holders = new LinkedHashMap<>();
    for (TableSchema version : versions) {
      List<Column> places = new ArrayList<>();
      for (Column column : version.columns()) {
        Identity identity = new Identity(column.name().toLowerCase(Locale.ROOT), column.type());
        if (!known.containsKey(identity)) {
          boolean retyped =
              known.keySet().stream().anyMatch(other -> other.name.equals(identity.name));
          String name = retyped ? column.name() + "_v" + version.version() : column.name();
          while (!taken.add(name.toLowerCase(Locale.ROOT))) {
            name += "_";
          }
          AddedColumns.add(columns, name, column.type());
          known.put(identity, columns.get(columns.size() - 1));
        }
        places.add(known.get(identity));
        holders.put(known.get(identity), column.id());
      }
      copies.put(version.version(), copies(version, places, holders));
      byVersion.put(version.version(), places);
    }

    AddedColumns.addOfChangelog(columns);
    TableSchema latest = versions.get(versions.size() - 1);
    this.schema = AddedColumns.withOrigin(latest.table(), latest.version(), columns, false);
  }

  /** {@code holders} maps each changelog column to the id of the last MySQL column that fed it. */
  private static List<Copy> copies(
      TableSchema version, List<Column> places, Map<Column, Integer> holders) {
    List<Copy> copies = new ArrayList<>();
    holders.forEach(
        (former, id) -> {
          Column now = version.column(id).orElse(null);
          if (now != null && !places.contains(former) && now.type().equals(former.type())) {
            copies.add(new Copy(places.get(version.columns().indexOf(now)), former));
          }
        });
    return copies;
  }

  List<Copy> copiesIn(int version) {
    return requireNonNull(copies.get(version));
  }

  public TableSchema schema() {
    return schema;
  }

  /** For each column of a version, the changelog's column that holds it. */
  List<Column> of(int version) {
    return requireNonNull(byVersion.get(version));
  }
}
