package io.lakehop.mysql.connect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.Causes;
import io.lakehop.model.error.LakehopException;
import io.lakehop.model.error.MySqlErrors;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;

/** A JDBC connection whose results depend on neither the server's defaults nor its time zone. */
public final class MySqlSession implements AutoCloseable {
  private static final Set<Integer> TIMED_OUT = Set.of(1205, 1969, 3024);

  private final MySqlConfig config;
  private volatile Connection connection;
  private final boolean mariaDb;
  private final String positionQuery;
  private final List<String> settings = new ArrayList<>();

  private MySqlSession(MySqlConfig config, Connection connection) throws SQLException {
    this.config = config;
    this.connection = connection;
    var server = connection.getMetaData();
    this.mariaDb = isMariaDb(connection);
    boolean renamed =
        !mariaDb
            && server.getDatabaseMajorVersion() * 100 + server.getDatabaseMinorVersion() >= 802;
    this.positionQuery = renamed ? "SHOW BINARY LOG STATUS" : "SHOW MASTER STATUS";
    neutralize(connection);
  }

  /** Overrides the server's defaults that would change a result or cut a long read short. */
  public static void neutralize(Connection connection) throws SQLException {
    connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "SET time_zone = '+00:00', sql_mode = 'ALLOW_INVALID_DATES', sql_quote_show_create = 1, autocommit = 1,"
              + " character_set_results = utf8mb4, sql_select_limit = 18446744073709551615,"
              + " sql_big_selects = 1, lock_wait_timeout = 30, net_write_timeout = 3600, wait_timeout = 2000000, "
              + (isMariaDb(connection) ? "max_statement_time = 0" : "max_execution_time = 0"));
    }
  }

  private static boolean isMariaDb(Connection connection) throws SQLException {
    return connection.getMetaData().getDatabaseProductVersion().contains("MariaDB");
  }

  public static MySqlSession open(MySqlConfig config) {
    try {
      Connection connection = Connections.open(config, Map.of());
      try {
        return new MySqlSession(config, connection);
      } catch (SQLException | RuntimeException e) {
        connection.close();
        throw e;
      }
    } catch (SQLException e) {
      throw MySqlErrors.explain(e, config.address(), config.user());
    }
  }

  /** A row of text. Columns count from 0. */
  public record Row(List<Optional<String>> cells) {
    /** The cell, or empty text for NULL. */
    public String text(int column) {
      return cells.get(column).orElse("");
    }

    /** The cell, or 0 for NULL. */
    public long number(int column) {
      return cells.get(column).map(Long::parseLong).orElse(0L);
    }
  }

  public List<Row> query(String sql, String... parameters) {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < parameters.length; i++) {
        statement.setString(i + 1, parameters[i]);
      }
      List<Row> rows = new ArrayList<>();
      try (ResultSet result = statement.executeQuery()) {
        int width = result.getMetaData().getColumnCount();
        while (result.next()) {
          List<Optional<String>> cells = new ArrayList<>(width);
          for (int column = 1; column <= width; column++) {
            cells.add(
                Optional.ofNullable(result.getBytes(column))
                    .map(bytes -> new String(bytes, UTF_8)));
          }
          rows.add(new Row(cells));
        }
      }
      return rows;
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Each row's cells by their columns' names, in lower case. NULL is empty text. */
  public List<Map<String, String>> queryByName(String sql) {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<Map<String, String>> rows = new ArrayList<>();
      while (result.next()) {
        Map<String, String> row = new HashMap<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          row.put(
              result.getMetaData().getColumnLabel(column).toLowerCase(Locale.ROOT),
              requireNonNullElse(result.getString(column), ""));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** The values of these status variables, omitting any that the server lacks. */
  public Map<String, String> status(String... names) {
    Map<String, String> values = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    query(
            "SHOW STATUS WHERE variable_name IN ("
                + String.join(",", Collections.nCopies(names.length, "?"))
                + ")",
            names)
        .forEach(row -> values.put(row.text(0), row.text(1)));
    return values;
  }

  /** Runs a SET now, and again after each {@link #replaceConnection}. */
  public void applySetting(String setting) {
    settings.add(setting);
    execute(setting);
  }

  /** Takes over another session's connection, since some grants reach only new connections. */
  public void replaceConnection(MySqlSession fresh) {
    close();
    connection = fresh.connection;
    settings.forEach(this::execute);
  }

  public void execute(String sql) {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /** Makes two minutes of silence a failure. Use it for a session of short queries only. */
  public MySqlSession withNetworkTimeout() {
    try {
      connection.setNetworkTimeout(Runnable::run, (int) Duration.ofMinutes(2).toMillis());
      return this;
    } catch (SQLException e) {
      throw explain(e);
    }
  }

  /**
   * Runs a query that waits at most a second for a table's lock, and 30 seconds for its result.
   *
   * @throws TableLocked if either limit is exceeded
   */
  public List<Row> queryBriefly(String sql) {
    return briefly(() -> query(sql));
  }

  /** The same for each of several queries. */
  public <T> T briefly(Supplier<T> queries) {
    String limit = mariaDb ? "max_statement_time = " : "max_execution_time = ";
    execute("SET lock_wait_timeout = 1, " + limit + (mariaDb ? 30 : 30_000));
    try {
      return queries.get();
    } catch (LakehopException e) {
      throw timedOut(e) ? new TableLocked() : e;
    } finally {
      execute("SET lock_wait_timeout = 30, " + limit + 0);
    }
  }

  /** Whether a query failed only because it exceeded a lock or statement timeout. */
  public static boolean timedOut(Throwable failure) {
    return TIMED_OUT.contains(errorCode(failure));
  }

  public StreamedRows stream(String sql) throws SQLException {
    return new StreamedRows(connection, sql);
  }

  /** A global variable, or empty text if this server has none of that name. */
  public String variable(String name) {
    return query("SHOW GLOBAL VARIABLES LIKE ?", name).stream()
        .map(row -> row.text(1))
        .findFirst()
        .orElse("");
  }

  /** Identifies this server among all that the host name could lead to. */
  public String identity() {
    return mariaDb
        ? "server_id " + variable("server_id")
        : "server_uuid " + variable("server_uuid");
  }

  /** The end of the binlog. */
  public BinlogPosition position() {
    List<Row> status = query(positionQuery);
    if (status.isEmpty()) {
      throw LakehopException.setup(
          "MySQL at " + config.address() + " has its binlog off. Start it with log_bin.");
    }
    return new BinlogPosition(status.get(0).text(0), status.get(0).number(1));
  }

  /** The server's binlog_do_db or binlog_ignore_db setting, if it has one. */
  public Optional<String> binlogFilter() {
    Row status = query(positionQuery).get(0);
    return !status.text(2).isEmpty()
        ? Optional.of("binlog_do_db = " + status.text(2))
        : Optional.of(status.text(3))
            .filter(names -> !names.isEmpty())
            .map(names -> "binlog_ignore_db = " + names);
  }

  /** The current account, quoted for a GRANT statement. */
  public String account() {
    String account = query("SELECT CURRENT_USER()").get(0).text(0);
    int at = account.lastIndexOf('@');
    return TableName.quote(account.substring(0, at))
        + "@"
        + TableName.quote(account.substring(at + 1));
  }

  /** The end of each binlog file that the server still has. */
  public List<BinlogPosition> binlogFiles() {
    return query("SHOW BINARY LOGS").stream()
        .map(row -> new BinlogPosition(row.text(0), row.number(1)))
        .toList();
  }

  /** The server's clock, in epoch milliseconds. */
  public long now() {
    return query("SELECT CAST(UNIX_TIMESTAMP(NOW(3)) * 1000 AS UNSIGNED)").get(0).number(0);
  }

  public boolean isMariaDb() {
    return mariaDb;
  }

  public LakehopException explain(SQLException failure) {
    return MySqlErrors.explain(failure, config.address(), config.user());
  }

  /** MySQL's error number for a failure, or 0. */
  public static int errorCode(Throwable failure) {
    return Causes.find(failure, SQLException.class).map(SQLException::getErrorCode).orElse(0);
  }

  /** Drops the connection at once. Any thread may call it, also during a query. */
  @Override
  public void close() {
    try {
      connection.abort(Runnable::run);
    } catch (SQLException e) {
      throw explain(e);
    }
  }
}
