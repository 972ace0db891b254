package io.lakehop.hive.files;

import static java.util.Objects.requireNonNullElseGet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.FieldSchema;

/**
 * The columns of a Hive table's files, in their order. Impala and Presto match them to the table's
 * by position, so the table's own come first and as it has them, and its partition columns last.
 *
 * @param ofTable how many of them the table has
 */
public record FileColumns(List<HiveColumn> all, int ofTable) {
  /** For a table that has the columns which Lakehop would give it. */
  public static FileColumns of(HiveLayout layout) {
    return of(layout, HiveDefinition.of(layout, Set.of()));
  }

  public static FileColumns of(HiveLayout layout, HiveDefinition table) {
    Map<String, HiveColumn> rest = new LinkedHashMap<>();
    layout.columns().forEach(column -> rest.put(column.name(), column));
    List<HiveColumn> all = new ArrayList<>();
    for (FieldSchema field : table.columns()) {
      all.add(requireNonNullElseGet(rest.remove(field.getName()), () -> HiveColumn.unused(field)));
    }
    all.addAll(rest.values());
    return new FileColumns(List.copyOf(all), table.columns().size());
  }

  public List<String> names() {
    return all.stream().map(HiveColumn::name).toList();
  }

  /**
   * Whether a file with those columns reads rightly by position. What it lacks at its end is NULL.
   */
  public boolean fit(List<String> inFile) {
    int shared = Math.min(ofTable, inFile.size());
    return inFile.subList(0, shared).equals(names().subList(0, shared));
  }
}
