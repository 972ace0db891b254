package io.lakehop.hive.files;

import static java.util.Objects.requireNonNullElseGet;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.FieldSchema;

/**
 * The columns of a Hive table's files, in order. Impala and Presto match columns by position, so
 * the first {@code ofTable} are the table's own, in its order, and partition columns come last.
 */
public record FileColumns(List<HiveColumn> all, int ofTable) {
  /** The file columns of a table that Lakehop itself has defined. */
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

  /** Whether a file with these columns reads correctly by position. It may lack the last ones. */
  public boolean fit(List<String> inFile) {
    int shared = Math.min(ofTable, inFile.size());
    return inFile.subList(0, shared).equals(names().subList(0, shared));
  }
}
