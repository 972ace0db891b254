package io.lakehop.mysql.schema;

import io.lakehop.model.config.Config;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Comments;
import io.lakehop.model.schema.Mode;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableTraits;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.MySqlSession.Row;
import io.lakehop.mysql.connect.TableLocked;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes a table's definition of what {@code information_schema} says, or refuses the table. */
final class TableDescriber {
  static final String OF_TABLE = "table_schema = ? AND table_name = ?";
  private static final Set<Integer> NO_SUCH_TABLE = Set.of(1049, 1146);

  private final MySqlSession session;
  private final Config config;

  TableDescriber(MySqlSession session, Config config) {
    this.session = session;
    this.config = config;
  }

  Optional<TableDefinition> define(TableName table) {
    return awaitDefinition(table)
        ? define(table, (fields, view, order) -> about(table, fields, view, order))
        : Optional.empty();
  }

  /** Selects one table's rows from a view of {@code information_schema}. */
  private interface Facts {
    List<Row> of(String fields, String view, String order);
  }

  Map<TableName, TableDefinition> defineAll(List<TableName> tables) {
    List<TableName> ready = new ArrayList<>();
    try {
      session.briefly(
          () -> {
            tables.forEach(
                table -> {
                  session.query(probeOf(table));
                  ready.add(table);
                });
            return true;
          });
    } catch (TableLocked | LakehopException e) {
      if (e instanceof LakehopException failure
          && failure.fault() == LakehopException.Fault.OUTAGE) {
        throw e;
      }
    }
    Map<String, Map<String, List<Row>>> byView = new HashMap<>();
    Map<TableName, TableDefinition> found = new HashMap<>();
    for (TableName table : ready) {
      try {
        define(
                table,
                (fields, view, order) ->
                    byView
                        .computeIfAbsent(view, none -> aboutAll(ready, fields, view, order))
                        .getOrDefault(table.table(), List.of()))
            .ifPresent(definition -> found.put(table, definition));
      } catch (TableProblem unfit) {
        // Left out, so that a look of its own tells the problem.

      }
    }
    return found;
  }

  private Map<String, List<Row>> aboutAll(
      List<TableName> tables, String fields, String view, String order) {
    String sql =
        "SELECT %s, table_name FROM information_schema.%s WHERE table_schema = ? AND table_name IN (?%s)"
            .formatted(fields, view, ", ?".repeat(tables.size() - 1));
    return session
        .query(
            order.isEmpty() ? sql : sql + " ORDER BY " + order,
            Stream.concat(
                    Stream.of(tables.get(0).database()), tables.stream().map(TableName::table))
                .toArray(String[]::new))
        .stream()
        .collect(Collectors.groupingBy(row -> row.text(row.cells().size() - 1)));
  }

  private Optional<TableDefinition> define(TableName table, Facts facts) {
    List<Row> kind = facts.of("table_type, engine, table_collation, table_comment", "tables", "");
    if (kind.isEmpty() || kind.get(0).text(0).equals("VIEW")) {
      return Optional.empty();
    }
    if (kind.get(0).text(0).equals("SYSTEM VERSIONED")) {
      throw new TableProblem(
          ProblemCode.UNSUPPORTED_TABLE,
          "It is system-versioned, so its binlog mixes history with rows. Add it to mysql.exclude.");
    }
    String engine = kind.get(0).text(1).toLowerCase(Locale.ROOT);
    StorageEngines.check(table, engine);
    List<Row> columns =
        facts.of(
            "column_name, column_type, character_set_name, is_nullable, generation_expression, extra, column_default, column_comment",
            "columns",
            "ordinal_position");
    List<Index> indexes = indexes(facts);
    // MariaDB keeps a hidden column for each unique index that is too long for a B-tree.
    int hidden =
        session.isMariaDb() && !engine.equals("memory")
            ? (int) indexes.stream().filter(index -> index.unique() && index.hashed()).count()
            : 0;
    Optional<Index> key = key(indexes);
    List<GeneratedColumns.Source> sources =
        columns.stream()
            .map(
                row ->
                    new GeneratedColumns.Source(
                        column(row), row.text(4), row.text(5).contains("VIRTUAL")))
            .toList();
    GeneratedColumns generated = new GeneratedColumns(sources, session.isMariaDb());
    List<Column> all = sources.stream().map(GeneratedColumns.Source::column).toList();
    TableSchema whole =
        new TableSchema(table, 1, all, key.map(Index::columns).orElse(List.of()), hidden);
    TableTraits traits =
        new TableTraits(
            table,
            kind.get(0).text(2).replaceFirst("_.*", "").replaceFirst("^utf8$", "utf8mb3"),
            key.map(Index::name).orElse(""),
            namesOf(columns, row -> row.text(3).equals("NO")),
            namesOf(columns, row -> !row.text(4).isEmpty()),
            namesOf(columns, row -> row.text(5).contains("auto_increment")),
            generated.recomputed(),
            engine,
            engine.equals(StorageEngines.INNODB)
                && sources.stream().allMatch(source -> source.expression().isEmpty())
                && indexes.stream().allMatch(Index::isOrdinary),
            false,
            null,
            comments(kind.get(0), columns));
    Map<String, String> expressions =
        columns.stream()
            .collect(Collectors.toMap(row -> row.text(0), row -> row.text(4) + row.text(6)));
    List<List<String>> unique = indexes.stream().filter(Index::unique).map(Index::columns).toList();
    TableDefinition definition =
        SchemaMapping.configure(config, whole, traits, expressions, unique);
    generated.check(definition.schema());
    definition.schema().keyColumns().forEach(TableDescriber::checkKeyColumn);
    if (definition.schema().key().isEmpty()) {
      checkKeyless(table, kind.get(0).text(1));
    }
    return Optional.of(definition);
  }

  private static Comments comments(Row table, List<Row> columns) {
    return new Comments(
        table.text(3),
        columns.stream()
            .filter(row -> !row.text(7).isEmpty())
            .collect(
                Collectors.toMap(
                    row -> row.text(0).toLowerCase(Locale.ROOT),
                    row -> row.text(7),
                    (one, same) -> one)));
  }

  private static List<String> namesOf(List<Row> columns, Predicate<Row> wanted) {
    return columns.stream().filter(wanted).map(row -> row.text(0)).toList();
  }

  /** Refuses a key type in which two values print alike, since their rows would be merged. */
  private static void checkKeyColumn(Column column) {
    MySqlType type = MySqlType.of(column);
    boolean repeatsALabel = column.labels().stream().distinct().count() < column.labels().size();
    if (type.isTwoDigitYear()
        || repeatsALabel
        || (type.family() == MySqlType.Family.SET && column.labels().contains(""))) {
      throw new TableProblem(
          ProblemCode.NO_KEY,
          "Key column %s is a %s, in which two values can read the same. Change its type, or set another `key` in the config."
              .formatted(column.name(), column.mysqlType()));
    }
  }

  private void checkKeyless(TableName table, String engine) {
    if (config.optionsFor(table).mode() != Mode.CHANGELOG) {
      throw new TableProblem(
          ProblemCode.NO_KEY,
          "It has no primary key and no unique NOT NULL index. Add one, or name unique columns in the config with `tables: {%s: {key: [COLUMN]}}`, or set its `mode` to changelog, or add it to mysql.exclude."
              .formatted(table));
    }
    if (!engine.equalsIgnoreCase(StorageEngines.INNODB)) {
      throw new TableProblem(
          ProblemCode.NO_KEY,
          "It has no key, and its engine, %s, can't show its rows as of one moment. Add a key, or run ALTER TABLE %s ENGINE=InnoDB."
              .formatted(engine, table.quoted()));
    }
  }

  /** Waits for DDL that is logged but unfinished, and checks the grant. False if no such table. */
  private boolean awaitDefinition(TableName table) {
    try {
      session.queryBriefly(probeOf(table));
      return true;
    } catch (LakehopException e) {
      if (MySqlErrors.isDenial(MySqlSession.errorCode(e))) {
        throw new TableProblem(
            ProblemCode.NO_GRANT,
            "User '%s' may not read all of it. Run: GRANT SELECT ON %s TO %s;"
                .formatted(config.requireMysql().user(), table.quoted(), session.account()));
      }
      if (NO_SUCH_TABLE.contains(MySqlSession.errorCode(e))) {
        return false;
      }
      if (e.fault() == LakehopException.Fault.OUTAGE) {
        throw e;
      }
      throw new TableProblem(
          ProblemCode.UNSUPPORTED_TABLE,
          e.getMessage() + ". Repair the table, or add it to mysql.exclude.");
    }
  }

  private static String probeOf(TableName table) {
    return "SELECT * FROM " + table.quoted() + " LIMIT 0";
  }

  private static Column column(Row row) {
    String type = row.text(1) + (row.text(2).equals("binary") ? " CHARACTER SET binary" : "");
    return MySqlType.column(row.text(0), row.text(1), row.cells().get(2).orElse(null))
        .orElseThrow(
            () ->
                new TableProblem(
                    ProblemCode.UNSUPPORTED_TABLE,
                    "Column %s has type %s, which Lakehop can't read from the binlog. Change the type, or add the table to mysql.exclude."
                        .formatted(row.text(0), type)));
  }

  private static List<Index> indexes(Facts facts) {
    Map<String, List<Row>> parts =
        facts
            .of(
                "index_name, non_unique, column_name, nullable, index_type",
                "statistics",
                "seq_in_index")
            .stream()
            .collect(Collectors.groupingBy(row -> row.text(0), TreeMap::new, Collectors.toList()));
    return parts.values().stream().map(Index::of).toList();
  }

  boolean isKeyIndexed(TableSchema schema) {
    return indexes((fields, view, order) -> about(schema.table(), fields, view, order)).stream()
        .anyMatch(
            index ->
                !index.hashed() && Collections.indexOfSubList(index.columns(), schema.key()) == 0);
  }

  private static Optional<Index> key(List<Index> indexes) {
    return indexes.stream()
        .filter(index -> index.unique() && index.notNull())
        .min(
            Comparator.<Index, Boolean>comparing(index -> !index.name().equals(TableTraits.PRIMARY))
                .thenComparing(Index::hashed)
                .thenComparing(index -> index.columns().size()));
  }

  /** Selects a table's rows from a view of {@code information_schema}. The order may be empty. */
  List<Row> about(TableName table, String fields, String view, String order) {
    String sql = "SELECT %s FROM information_schema.%s WHERE %s".formatted(fields, view, OF_TABLE);
    return session.query(
        order.isEmpty() ? sql : sql + " ORDER BY " + order, table.database(), table.table());
  }
}
