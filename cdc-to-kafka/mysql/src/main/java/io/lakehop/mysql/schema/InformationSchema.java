package io.lakehop.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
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
import io.lakehop.mysql.connect.StreamedRows;
import io.lakehop.mysql.connect.TableLocked;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Reads the server's tables and definitions as they are now, which may be ahead of the binlog. */
public final class InformationSchema implements ForeignKeyReader.Catalog {
  private static final Set<Integer> NO_SUCH_TABLE = Set.of(1049, 1146);

  private static final String OF_TABLE = "table_schema = ? AND table_name = ?";
  private static final String IS_TABLE =
      "table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') AND table_schema NOT IN"
          + " ('information_schema', 'mysql', 'performance_schema', 'sys')";

  private final MySqlSession session;
  private final Config config;
  private final boolean ignoresCase;

  /** The server's estimate of a table's size. */
  public record Size(long rows, long bytesPerRow) {}

  public InformationSchema(MySqlSession session, Config config) {
    this.session = session;
    this.config = config;
    this.ignoresCase = !session.variable("lower_case_table_names").equals("0");
    if (!session.variable("information_schema_stats_expiry").isEmpty()) {
      session.applySetting("SET information_schema_stats_expiry = 0");
    }
  }

  public boolean ignoresCase() {
    return ignoresCase;
  }

  /** Replaces the time zone SYSTEM with UTC, if the server runs in UTC. */
  public String zone(String ofSession) {
    // Europe/London reports GMT in winter, so only UTC is sure to have no daylight saving time.
    return ofSession.equals("SYSTEM") && session.variable("system_time_zone").equals("UTC")
        ? "UTC"
        : ofSession;
  }

  public boolean copiesForEachAlter() {
    return Stream.of("old_alter_table", "alter_algorithm")
        .map(session::variable)
        .anyMatch(Set.of("ON", "COPY")::contains);
  }

  /** Maps all spellings that this server takes for one table to the same name. */
  @Override
  public TableName fold(TableName name) {
    return ignoresCase
        ? new TableName(
            name.database().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT))
        : name;
  }

  /** Every table that the user can see, outside the server's own databases. */
  public List<TableName> visibleTables() {
    return tablesWhere(IS_TABLE).sorted().toList();
  }

  private Stream<TableName> tablesWhere(String condition, String... parameters) {
    String sql =
        "SELECT table_schema, table_name FROM information_schema.tables WHERE " + condition;
    return session.query(sql, parameters).stream()
        .map(row -> new TableName(row.text(0), row.text(1)));
  }

  /** The named tables that the config selects and the user can see. It does not list all tables. */
  public List<TableName> capturedAmong(Collection<TableName> names, Collection<TableName> known) {
    return names.stream()
        .distinct()
        .filter(name -> ignoresCase || config.requireMysql().captures(name))
        .flatMap(name -> listed(name).stream())
        .filter(config.requireMysql()::captures)
        .filter(table -> !isShadow(table, known, other -> known.contains(other) || isListed(other)))
        .toList();
  }

  /** The server's own spelling of a table's name. */
  private Optional<TableName> listed(TableName table) {
    return tablesWhere(OF_TABLE + " AND " + IS_TABLE, table.database(), table.table())
        .filter(found -> fold(found).equals(fold(table)))
        .findFirst();
  }

  public List<TableName> capturedTables() {
    return capturedTables(List.of(), List.of());
  }

  /**
   * The selected tables that are visible or already mirrored. A mirrored table that the user can no
   * longer see stays in, so that it is not mistaken for one that the config no longer selects.
   */
  public List<TableName> capturedTables(
      Collection<TableName> mirrored, Collection<TableName> known) {
    List<TableName> visible = visibleTables();
    Set<TableName> shadows = Set.copyOf(shadows(visible, known));
    return Stream.concat(
            visible.stream().filter(table -> !shadows.contains(table)), mirrored.stream())
        .filter(config.requireMysql()::captures)
        .distinct()
        .sorted()
        .toList();
  }

  /**
   * The working tables of online schema changes that a glob in the config happens to match.
   *
   * @param known the tables that hop 1 has seen, whether or not they still exist
   */
  public List<TableName> shadows(List<TableName> visible, Collection<TableName> known) {
    Set<TableName> all = new HashSet<>(visible);
    all.addAll(known);
    return visible.stream().filter(table -> isShadow(table, known, all::contains)).toList();
  }

  private boolean isShadow(
      TableName table, Collection<TableName> known, Predicate<TableName> exists) {
    MySqlConfig mysql = config.requireMysql();
    return mysql.captures(table)
        && !mysql.names(table)
        && ShadowTables.originalOf(table, exists).isPresent()
        && !known.contains(table);
  }

  /** Whether the server lists the table. It takes no lock. */
  public boolean isListed(TableName table) {
    return !about(table, "1", "tables", "").isEmpty();
  }

  /** The storage engine in lower case. Empty for a view, and for a table that is not listed. */
  public Optional<String> engine(TableName table) {
    return about(table, "engine", "tables", "").stream()
        .flatMap(row -> row.cells().get(0).stream())
        .map(name -> name.toLowerCase(Locale.ROOT))
        .findFirst();
  }

  public List<TableName> viewsAndMergeTables() {
    String condition = "(table_type = 'VIEW' OR LOWER(engine) = ?) AND table_schema <> 'sys'";
    return tablesWhere(condition, StorageEngines.MERGE).toList();
  }

  public Size size(TableName table) {
    return about(table, "table_rows, avg_row_length", "tables", "").stream()
        .map(row -> new Size(row.number(0), row.number(1)))
        .findFirst()
        .orElse(new Size(0, 0));
  }

  /**
   * A table's schema as version 1, under its column rules. Empty if there is no such table.
   *
   * @throws TableProblem if the table can't be mirrored
   * @throws TableLocked if its definition can't be read now
   */
  public Optional<TableSchema> describe(TableName table) {
    return define(table).map(TableDefinition::schema);
  }

  /** Like {@link #describe}, with the table's traits. */
  public Optional<TableDefinition> define(TableName table) {
    return awaitDefinition(table)
        ? define(table, (fields, view, order) -> about(table, fields, view, order))
        : Optional.empty();
  }

  /** Selects one table's rows from a view of {@code information_schema}. */
  private interface Facts {
    List<Row> of(String fields, String view, String order);
  }

  /**
   * The definitions of tables of one database, in one query for each and three more. It leaves out
   * a table that has any problem, and all from the first that is locked or denied.
   */
  public Map<TableName, TableDefinition> defineAll(List<TableName> tables) {
    List<TableName> ready = new ArrayList<>();
    try {
      session.briefly(
          () -> {
            tables.forEach(
                table -> {
                  session.query("SELECT * FROM " + table.quoted() + " LIMIT 0");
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
        found.remove(table);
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
    definition.schema().keyColumns().forEach(InformationSchema::checkKeyColumn);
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
      session.queryBriefly("SELECT * FROM " + table.quoted() + " LIMIT 0");
      return true;
    } catch (LakehopException e) {
      if (MySqlErrors.isDenial(MySqlSession.errorCode(e))) {
        throw new TableProblem(
            ProblemCode.NO_GRANT,
            "User '%s' may not read all of it. Run: GRANT SELECT ON %s TO %s;"
                .formatted(config.requireMysql().user(), table.quoted(), account()));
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

  public String account() {
    return session.account();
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

  /** Whether MySQL can walk the table in key order without sorting it. */
  public boolean isKeyIndexed(TableSchema schema) {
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

  public List<String> columnNames(TableName table) {
    return columnFacts(table).stream().map(ForeignKeyReader.ColumnFacts::name).toList();
  }

  @Override
  public List<ForeignKeyReader.ColumnFacts> columnFacts(TableName table) {
    return about(
            table,
            "column_name, column_type, collation_name, generation_expression",
            "columns",
            "ordinal_position")
        .stream()
        .map(
            row ->
                new ForeignKeyReader.ColumnFacts(
                    row.text(0), row.text(1), row.text(2), row.text(3)))
        .toList();
  }

  /** Whether the server logs the rows that foreign keys change, as MySQL does from 9.6 on. */
  public boolean logsCascades() {
    return session.variable("innodb_native_foreign_keys").equals("OFF");
  }

  /** The CREATE statement: empty text if there is no such table, and absent if access is denied. */
  @Override
  public Optional<String> createStatement(TableName table) {
    try {
      StreamedRows result = session.stream("SHOW CREATE TABLE " + table.quoted());
      Optional<String> text =
          Optional.ofNullable(result.next() ? result.cell(1) : null)
              .map(bytes -> new String(bytes, UTF_8));
      result.finish();
      return text;
    } catch (SQLException e) {
      LakehopException failure = session.explain(e);
      if (failure.fault() == LakehopException.Fault.OUTAGE) {
        throw failure;
      }
      if (MySqlSession.timedOut(failure)) {
        throw LakehopException.outage(
            ProblemCode.MYSQL_AWAY,
            "DDL has kept the foreign keys of %s from being read for 30 seconds.".formatted(table),
            e);
      }
      return MySqlErrors.isDenial(e.getErrorCode()) ? Optional.empty() : Optional.of("");
    }
  }

  /** Selects a table's rows from a view of {@code information_schema}. The order may be empty. */
  private List<Row> about(TableName table, String fields, String view, String order) {
    String sql = "SELECT %s FROM information_schema.%s WHERE %s".formatted(fields, view, OF_TABLE);
    return session.query(
        order.isEmpty() ? sql : sql + " ORDER BY " + order, table.database(), table.table());
  }
}
