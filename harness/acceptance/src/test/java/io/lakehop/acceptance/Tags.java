package io.lakehop.acceptance;

import io.lakehop.iceberg.catalog.Lake;
import io.lakehop.lake.table.Lakes;
import io.lakehop.model.config.Config;
import io.lakehop.model.config.Store;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.Table;

/** The tags of a pipeline's Iceberg tables, whose database is named as the pipeline. */
record Tags(Mirror mirror) {
  <T> T in(String table, Function<Table, T> work) {
    Config config = mirror.read();
    try (Lake lake = Lakes.open(config)) {
      return work.apply(lake.find(lake.place(Store.ICEBERG, config.name(), table)).orElseThrow());
    }
  }

  /** Those of the tables that have the tag. */
  List<String> among(String tag, List<String> tables) {
    return tables.stream()
        .filter(name -> in(name, table -> table.refs().containsKey(tag)))
        .toList();
  }

  /** A value in the summary of the tag's snapshot. */
  String summary(String table, String tag, String key) {
    return in(table, found -> found.snapshot(tag).summary().get(key));
  }

  Instant expiry(String table, String tag) {
    return in(
        table,
        found ->
            Instant.ofEpochMilli(
                found.snapshot(tag).timestampMillis() + found.refs().get(tag).maxRefAgeMs()));
  }

  /** The table's rows at the tag, as Spark reads them. */
  List<String> rows(String table, String tag) {
    return mirror
        .spark(
            "SELECT * FROM %s.%s VERSION AS OF '%s' ORDER BY 1"
                .formatted(mirror.read().name(), table, tag))
        .lines();
  }
}
