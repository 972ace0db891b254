package io.lakehop.model.config;

import static java.util.stream.Collectors.joining;

import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** An entry under {@code derived}: the query whose result is stored, and the result's key. */
public record DerivedConfig(TableName table, String sql, List<String> key, TableOptions options)
    implements Serializable {
  private static final int LONGEST_QUERY = 100_000;

  /** {@code lake} is null for a command that does not read it. */
  static List<DerivedConfig> readAll(
      Section derived, @Nullable LakeConfig lake, List<StreamConfig> streams) {
    if (lake != null && lake.iceberg() == null && !derived.entries().isEmpty()) {
      throw derived.error("a derived table reads and writes Iceberg tables. Add lake.iceberg.");
    }
    Set<TableName> names =
        streams.stream().map(StreamConfig::table).collect(Collectors.toCollection(HashSet::new));
    List<DerivedConfig> all = new ArrayList<>();
    for (Map.Entry<String, Section> named : derived.entries().entrySet()) {
      Section entry = named.getValue();
      TableName table = entry.checked(TableGlob::parseOne, named.getKey());
      if (!names.add(table)) {
        throw entry.error("a stream or another derived table has this name. Choose another.");
      }
      all.add(read(table, entry));
    }
    return List.copyOf(all);
  }

  private static DerivedConfig read(TableName table, Section entry) {
    entry.allowing("key", "sql", "name", "adopt", "iceberg", "upkeep");
    Section keySection = entry.get("key").required("key: [class]");
    List<String> key = keySection.listOrEmpty(Function.identity());
    if (key.isEmpty()
        || key.stream().map(column -> column.toLowerCase(Locale.ROOT)).distinct().count()
            < key.size()) {
      throw keySection.error(
          "name, once each, the columns that tell the result's rows apart. For a single row, select a constant as its key: `SELECT 1 AS id, ...`.");
    }
    return new DerivedConfig(
        table,
        entry
            .get("sql")
            .required("sql: SELECT class, AVG(score) AS avg_score FROM shop.scores GROUP BY class")
            .value(DerivedConfig::query),
        key,
        TableOptions.read(entry, List.of(Store.ICEBERG), Mode.DERIVED, ColumnRules.NONE)
            .withTargets(List.of(Store.ICEBERG)));
  }

  /** Normalizes line endings, so that changing them does not count as a new query. */
  private static String query(String text) {
    if (text.isEmpty() || text.length() > LONGEST_QUERY) {
      throw new IllegalArgumentException(
          "write one SELECT, of up to " + LONGEST_QUERY + " characters.");
    }
    return text.lines().collect(joining("\n"));
  }
}
