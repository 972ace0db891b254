package io.lakehop.cdc.server;

import io.lakehop.cdc.conceal.Concealment;
import io.lakehop.contract.config.ColumnRules;
import io.lakehop.contract.config.Config;
import io.lakehop.contract.config.Spelling;
import io.lakehop.contract.config.TableOptions;
import io.lakehop.contract.error.LakehopException;
import io.lakehop.contract.error.TableProblem;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.Mode;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.ValueType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The server's tables, as they are now. */
public final class Catalog {
  private static final Set<Integer> NO_SUCH_TABLE = Set.of(1049, 1146);
  private static final Set<Integer> DENIED = Set.of(1044, 1142, 1143);
  private static final String OF_TABLE = " WHERE table_schema = ? AND table_name = ?";

  private final MySqlSession session;
  private final Config config;
  private final boolean ignoresCase;

  /** What the statistics say of a table's size. */
  public record Size(long rows, long bytesPerRow) {}

  public Catalog(MySqlSession session, Config config) {
    this.session = session;
    this.config = config;
    this.ignoresCase = !session.variable("lower_case_table_names").equals("0");
    if (!session.variable("information_schema_stats_expiry").isEmpty()) {
      session.execute("SET information_schema_stats_expiry = 0");
    }
  }

  /** One spelling for all the names that this server takes for the same table. */
  public TableName fold(TableName name) {
    return ignoresCase
        ? new TableName(
            name.database().toLowerCase(Locale.ROOT), name.table().toLowerCase(Locale.ROOT))
        : name;
  }

  /** Every table that the user can see, outside the server's own databases. */
  public List<TableName> visibleTables() {
    return session
        .query(
            "SELECT table_schema, table_name FROM information_schema.tables"
                + " WHERE table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') AND table_schema NOT IN"
                + " ('information_schema', 'mysql', 'performance_schema', 'sys')")
        .stream()
        .map(row -> new TableName(row.text(0), row.text(1)))
        .sorted()
        .toList();
  }

  public List<TableName> capturedTables() {
    return visibleTables().stream().filter(config.requireMysql()::captures).toList();
  }

  /**
   * The same, and those that were mirrored before: one that we may no longer see must not pass for
   * that.
   */
  public List<TableName> capturedTables(Collection<TableName> mirrored) {
    return Stream.concat(visibleTables().stream(), mirrored.stream())
        .filter(config.requireMysql()::captures)
        .distinct()
        .sorted()
        .toList();
  }

  /** Whether the server lists the table. It takes no lock. */
  public boolean isListed(TableName table) {
    return !about(table, "SELECT 1 FROM information_schema.tables" + OF_TABLE).isEmpty();
  }

  public Size size(TableName table) {
    return about(
            table, "SELECT table_rows, avg_row_length FROM information_schema.tables" + OF_TABLE)
        .stream()
        .map(row -> new Size(row.number(0), row.number(1)))
        .findFirst()
        .orElse(new Size(0, 0));
  }

  /**
   * Describes a table as its first version, under its column rules, or is empty if there is no such
   * table.
   *
   * @throws TableProblem if it can't be mirrored
   * @throws TableLocked if that can't be told just now
   */
  public Optional<TableSchema> describe(TableName table) {
    if (!awaitDefinition(table)) {
      return Optional.empty();
    }
    List<MySqlSession.Row> kind =
        about(table, "SELECT table_type, engine FROM information_schema.tables" + OF_TABLE);
    if (kind.isEmpty() || kind.get(0).text(0).equals("VIEW")) {
      return Optional.empty();
    }
    if (kind.get(0).text(0).equals("SYSTEM VERSIONED")) {
      throw new TableProblem(
          "It is system-versioned, so its binlog mixes history with rows. Add it to mysql.exclude.");
    }
    TableOptions options = config.optionsFor(table);
    List<Column> columns =
        columns(table, Objects.requireNonNullElse(options.columns().zeroDatesAsText(), List.of()));
    List<Index> indexes = indexes(table);
    // MariaDB keeps a hidden column for each unique index that is too long for a B-tree.
    int hidden =
        session.isMariaDb() && !kind.get(0).text(1).equals("MEMORY")
            ? (int) indexes.stream().filter(index -> index.unique && index.hashed).count()
            : 0;
    List<String> key = key(table, options, columns, indexes);
    if (key.isEmpty() && !kind.get(0).text(1).equalsIgnoreCase("InnoDB")) {
      throw new TableProblem(
          "It has no key, and its engine, %s, can't show its rows as of one moment. Add a key, or run ALTER TABLE %s ENGINE=InnoDB."
              .formatted(kind.get(0).text(1), table.quoted()));
    }
    TableSchema whole = new TableSchema(table, 1, columns, key, hidden);
    return Optional.of(
        options.columns().equals(ColumnRules.NONE)
            ? whole
            : new Concealment(config).apply(whole, expressions(table)));
  }

  private Map<String, String> expressions(TableName table) {
    return about(
            table,
            "SELECT column_name, generation_expression FROM information_schema.columns"
                + OF_TABLE
                + " AND generation_expression <> ''")
        .stream()
        .collect(Collectors.toMap(row -> row.text(0), row -> row.text(1)));
  }

  /** Waits out a DDL statement that is in the binlog but not finished, and tries our privilege. */
  private boolean awaitDefinition(TableName table) {
    try {
      session.queryBriefly("SELECT * FROM " + table.quoted() + " LIMIT 0");
      return true;
    } catch (LakehopException e) {
      if (DENIED.contains(MySqlSession.errorCode(e))) {
        throw new TableProblem(
            "User '%s' may not read all of it. Run: GRANT SELECT ON %s TO %s;"
                .formatted(config.requireMysql().user(), table.quoted(), account()));
      }
      if (NO_SUCH_TABLE.contains(MySqlSession.errorCode(e))) {
        return false;
      }
      if (e.fault() == LakehopException.Fault.OUTAGE) {
        throw e;
      }
      throw new TableProblem(e.getMessage() + ". Repair the table, or add it to mysql.exclude.");
    }
  }

  /** Our account, as GRANT takes it. */
  String account() {
    String account = session.query("SELECT CURRENT_USER()").get(0).text(0);
    int at = account.lastIndexOf('@');
    return TableName.quote(account.substring(0, at))
        + "@"
        + TableName.quote(account.substring(at + 1));
  }

  private List<Column> columns(TableName table, List<String> datesAsText) {
    List<Column> columns = new ArrayList<>();
    for (MySqlSession.Row row :
        about(
            table,
            "SELECT column_name, column_type, character_set_name FROM information_schema.columns"
                + OF_TABLE
                + " ORDER BY ordinal_position")) {
      String name = row.text(0);
      MySqlType type =
          MySqlType.parse(row.text(1))
              .filter(known -> !row.text(2).equals("binary"))
              .orElseThrow(
                  () ->
                      new TableProblem(
                          "Column %s has type %s, which Lakehop can't read from the binlog. Change the type, or add the table to mysql.exclude."
                              .formatted(name, row.text(1))));
      boolean asText =
          type.family().canBeZeroDate() && datesAsText.stream().anyMatch(name::equalsIgnoreCase);
      columns.add(
          new Column(
              columns.size() + 1,
              name,
              asText ? ValueType.of(ValueType.Kind.STRING) : type.valueType(),
              row.text(1),
              row.cells().get(2).orElse(null),
              MySqlType.labels(row.text(1))));
    }
    datesAsText.forEach(name -> named(name, columns, "zero-dates-as-text"));
    return List.copyOf(columns);
  }

  private record Index(
      String name, boolean unique, boolean hashed, boolean total, List<String> columns) {}

  private List<Index> indexes(TableName table) {
    Map<String, List<MySqlSession.Row>> parts =
        about(
                table,
                "SELECT index_name, non_unique, column_name, nullable, index_type"
                    + " FROM information_schema.statistics"
                    + OF_TABLE
                    + " ORDER BY seq_in_index")
            .stream()
            .collect(Collectors.groupingBy(row -> row.text(0), TreeMap::new, Collectors.toList()));
    return parts.values().stream()
        .map(
            rows ->
                new Index(
                    rows.get(0).text(0),
                    rows.get(0).number(1) == 0,
                    rows.get(0).text(4).equals("HASH"),
                    rows.stream().allMatch(row -> row.text(3).isEmpty() && !row.text(2).isEmpty()),
                    rows.stream().map(row -> row.text(2)).toList()))
        .toList();
  }

  /** Whether MySQL can walk the table in key order without sorting it. */
  public boolean isKeyIndexed(TableSchema schema) {
    return indexes(schema.table()).stream()
        .anyMatch(
            index -> !index.hashed && Collections.indexOfSubList(index.columns, schema.key()) == 0);
  }

  private static List<String> key(
      TableName table, TableOptions options, List<Column> columns, List<Index> indexes) {
    List<String> configured = options.key();
    if (configured != null && !configured.isEmpty()) {
      return configured.stream().map(name -> named(name, columns, "key")).distinct().toList();
    }
    return indexes.stream()
        .filter(index -> index.unique && index.total)
        .min(
            Comparator.<Index, Boolean>comparing(index -> !index.name.equals("PRIMARY"))
                .thenComparing(Index::hashed)
                .thenComparing(index -> index.columns.size()))
        .map(Index::columns)
        .or(() -> Optional.of(List.<String>of()).filter(none -> options.mode() == Mode.CHANGELOG))
        .orElseThrow(
            () ->
                new TableProblem(
                    "It has no primary key and no unique NOT NULL index. Add one, or name unique columns in the config with `tables: {%s: {key: [COLUMN]}}`, or set its `mode` to changelog, or add it to mysql.exclude."
                        .formatted(table)));
  }

  private static String named(String name, List<Column> columns, String setting) {
    List<String> names = columns.stream().map(Column::name).toList();
    return names.stream()
        .filter(name::equalsIgnoreCase)
        .findFirst()
        .orElseThrow(
            () ->
                new TableProblem(
                    "Its `%s` in the config names %s, which is not a column. %s"
                        .formatted(setting, name, Spelling.advice(name, names))));
  }

  public List<String> columnNames(TableName table) {
    return about(
            table,
            "SELECT column_name FROM information_schema.columns"
                + OF_TABLE
                + " ORDER BY ordinal_position")
        .stream()
        .map(row -> row.text(0))
        .toList();
  }

  /** The table's CREATE statement, if it exists and we may see it. */
  Optional<String> definition(TableName table) {
    try (Statement statement = session.streaming();
        ResultSet result = statement.executeQuery("SHOW CREATE TABLE " + table.quoted())) {
      return result.next() ? Optional.of(result.getString(2)) : Optional.empty();
    } catch (SQLException e) {
      LakehopException failure = session.explain(e);
      if (failure.fault() == LakehopException.Fault.OUTAGE) {
        throw failure;
      }
      return Optional.empty();
    }
  }

  private List<MySqlSession.Row> about(TableName table, String sql) {
    return session.query(sql, table.database(), table.table());
  }
}
