package io.lakehop.mysql.schema;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.config.Config;
import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.error.ProblemCode;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.StreamedRows;
import io.lakehop.mysql.connect.TableLocked;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Reads the server's tables and definitions as they are now, which may be ahead of the binlog. */
public final class InformationSchema implements ForeignKeyReader.Catalog {
  private static final String IS_TABLE =
      "table_type IN ('BASE TABLE', 'SYSTEM VERSIONED') AND table_schema NOT IN"
          + " ('information_schema', 'mysql', 'performance_schema', 'sys')";

  private final MySqlSession session;
  private final Config config;
  private final TableDescriber definitions;
  private final boolean ignoresCase;

  /** The server's estimate of a table's size. */
  public record Size(long rows, long bytesPerRow) {}

  public InformationSchema(MySqlSession session, Config config) {
    this.session = session;
    this.config = config;
    this.definitions = new TableDescriber(session, config);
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
    return tablesWhere(
            TableDescriber.OF_TABLE + " AND " + IS_TABLE, table.database(), table.table())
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
    return !definitions.about(table, "1", "tables", "").isEmpty();
  }

  /** The storage engine in lower case. Empty for a view, and for a table that is not listed. */
  public Optional<String> engine(TableName table) {
    return definitions.about(table, "engine", "tables", "").stream()
        .flatMap(row -> row.cells().get(0).stream())
        .map(name -> name.toLowerCase(Locale.ROOT))
        .findFirst();
  }

  public List<TableName> viewsAndMergeTables() {
    String condition = "(table_type = 'VIEW' OR LOWER(engine) = ?) AND table_schema <> 'sys'";
    return tablesWhere(condition, StorageEngines.MERGE).toList();
  }

  public Size size(TableName table) {
    return definitions.about(table, "table_rows, avg_row_length", "tables", "").stream()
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
    return definitions.define(table);
  }

  /**
   * The definitions of tables of one database, in one query for each and three more. It leaves out
   * a table that has any problem, and all from the first that is locked or denied.
   */
  public Map<TableName, TableDefinition> defineAll(List<TableName> tables) {
    return definitions.defineAll(tables);
  }

  /** Whether MySQL can walk the table in key order without sorting it. */
  public boolean isKeyIndexed(TableSchema schema) {
    return definitions.isKeyIndexed(schema);
  }

  public String account() {
    return session.account();
  }

  public List<String> columnNames(TableName table) {
    return columnFacts(table).stream().map(ForeignKeyReader.ColumnFacts::name).toList();
  }

  @Override
  public List<ForeignKeyReader.ColumnFacts> columnFacts(TableName table) {
    return definitions
        .about(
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
}
