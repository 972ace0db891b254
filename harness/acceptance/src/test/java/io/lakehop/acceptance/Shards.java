package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.kafka.status.TableStatus;
import io.lakehop.model.schema.TableName;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * A merged mirror under test, whose database is named as the pipeline.
 *
 * @param pattern matches each shard's {@code database.table} in MySQL
 */
record Shards(Mirror mirror, String table, String pattern) {

  /** Asserts that both targets have the rows of every shard, and gives the table's columns. */
  List<String> assertEqual() {
    return assertEqual(Map.of());
  }

  /** {@code renamed} gives the table's name for a column that some shards call otherwise. */
  List<String> assertEqual(Map<String, String> renamed) {
    Contents lake = mirror.spark("SELECT * FROM %s.%s".formatted(mirror.read().name(), table));
    List<String> names = namesOf(lake);
    List<List<String>> rows = new ArrayList<>();
    mirror.servers.forEach(
        (server, mysql) -> {
          for (List<String> shard :
              mysql.query(
                  "SELECT table_schema, table_name FROM information_schema.tables WHERE CONCAT(table_schema, '.', table_name) RLIKE '^%s$'"
                      .formatted(pattern))) {
            Contents own = Contents.expected(mysql, new TableName(shard.get(0), shard.get(1)));
            List<String> columns =
                namesOf(own).stream().map(name -> renamed.getOrDefault(name, name)).toList();
            assertThat(names).as("columns for %s", shard).containsAll(columns);
            for (List<String> row : own.rows()) {
              Map<String, String> cells =
                  new HashMap<>(Map.of("_database", shard.get(0), "_table", shard.get(1)));
              cells.put("_server", server);
              IntStream.range(0, row.size()).forEach(i -> cells.put(columns.get(i), row.get(i)));
              rows.add(names.stream().map(cells::get).toList());
            }
          }
        });
    Contents expected = new Contents(lake.columns(), rows);
    lake.assertEqualTo(expected, table);
    mirror.assertEqualInHive(new TableName(mirror.read().name(), table), expected, table);
    return lake.columns();
  }

  private static List<String> namesOf(Contents contents) {
    return contents.columns().stream()
        .map(column -> column.substring(0, column.lastIndexOf(' ')))
        .toList();
  }

  /** Each shard's {@code _database._table} and its count of rows, in both targets. */
  List<String> counts() {
    return mirror.inBoth(
        "SELECT CONCAT(_database, '.', _table), COUNT(*) FROM @.%s GROUP BY 1 ORDER BY 1"
            .formatted(table));
  }

  TableStatus status() {
    return mirror.status().tables().stream()
        .filter(each -> each.name().isMerged() && each.name().table().equals(table))
        .findFirst()
        .orElseThrow();
  }
}
