package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.process.Quietly;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/**
 * The only writer of some tables, which records their state after each of its transactions. The
 * server computes each state, and its own listing of the binlog says where each transaction ends.
 * So the record stays right beside other writers, and when the server dies during a commit.
 *
 * <p>The states are numbered from 0, in which the tables are new and empty. Thread-safe.
 */
final class MySqlHistory implements AutoCloseable {
  /** Each table begins with these columns. They are all that is recorded of a changelog. */
  static final List<String> FIXED_COLUMNS = List.of("id int", "balance long");

  final String database;
  final List<String> tables;
  private final List<String> changelogs;
  private final Pattern ownEvent;
  private final List<Entry> entries = new ArrayList<>();
  private final NavigableMap<BinlogPosition, Integer> numbers = new TreeMap<>();
  private Database mysql;
  private Connection connection;
  private volatile boolean closed;

  /**
   * A table's columns and rows.
   *
   * @param columns each as its name, a space, and Iceberg's name for its type
   * @param digest the sum of {@link #digestOf} over the rows
   */
  record State(List<String> columns, long rows, long digest) {
    static long digestOf(Stream<Object> cells) {
      CRC32 crc = new CRC32();
      crc.update(cells.map(String::valueOf).collect(Collectors.joining("|")).getBytes(UTF_8));
      return crc.getValue();
    }
  }

  /** {@code reloaded} is the table that Lakehop may stop following for a while, or null. */
  private record Entry(Map<String, State> states, String reloaded) {}

  private interface Query<T> {
    T ask(Statement statement) throws SQLException;
  }

  /** Creates the tables, and the database if it is missing. */
  MySqlHistory(Database mysql, String database, List<String> mirrors, List<String> changelogs) {
    this.mysql = mysql;
    this.database = database;
    this.tables = Stream.concat(mirrors.stream(), changelogs.stream()).toList();
    this.changelogs = changelogs;
    this.ownEvent =
        Pattern.compile("(\\(|TABLE )%s\\.(%s)\\b".formatted(database, String.join("|", tables)));
    mysql.run("CREATE DATABASE IF NOT EXISTS " + database);
    BinlogPosition before = mysql.position();
    for (String table : tables) {
      mysql.run(
          "CREATE TABLE %s.%s (id INT PRIMARY KEY, balance BIGINT NOT NULL)"
              .formatted(database, table));
    }
    record(ask(statement -> ownEnds(statement, before)).get(tables.size() - 1), null);
  }

  /**
   * Runs one transaction or one DDL statement, in which {@code @.} stands for the database. It is
   * not repeated if the server dies meanwhile.
   */
  void run(String... statements) {
    run(null, List.of(statements));
  }

  /** Runs DDL for which Lakehop may read a table again. */
  void runReloading(String table, String ddl) {
    run(table, List.of(ddl));
  }

  private synchronized void run(String reloaded, List<String> statements) {
    BinlogPosition before = ask(MySqlHistory::files).last();
    try (Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql.replace("@.", database + "."));
      }
    } catch (SQLException e) {
      dropConnection(e);
    }
    List<BinlogPosition> ends = ask(statement -> ownEnds(statement, before));
    assertThat(ends).as("the transactions of %s", statements).hasSizeLessThan(2);
    ends.forEach(end -> record(end, reloaded));
  }

  private void record(BinlogPosition end, String reloaded) {
    Map<String, State> states = new HashMap<>();
    tables.forEach(table -> states.put(table, ask(statement -> read(statement, table))));
    numbers.put(end, entries.size());
    entries.add(new Entry(states, reloaded));
  }

  /**
   * Goes on in a replica that has applied every transaction. The name of its binlog must be longer
   * than that of the first server's, so that its positions come later.
   */
  synchronized void moveTo(Database replica) {
    disconnect();
    mysql = replica;
    List<BinlogPosition> ends = ask(statement -> ownEnds(statement, new BinlogPosition("", 0)));
    List<BinlogPosition> recorded = ends.subList(tables.size() - 1, ends.size());
    assertThat(recorded).as("the replica's transactions").hasSameSizeAs(entries);
    assertThat(recorded.get(0)).isGreaterThan(numbers.lastKey());
    for (int number = 0; number < recorded.size(); number++) {
      numbers.put(recorded.get(number), number);
    }
  }

  boolean isChangelog(String table) {
    return changelogs.contains(table);
  }

  synchronized int latest() {
    return entries.size() - 1;
  }

  /** The number of the state at a position. */
  synchronized int numberAt(BinlogPosition position) {
    return numbers.floorEntry(position).getValue();
  }

  synchronized State state(String table, int number) {
    return entries.get(number).states.get(table);
  }

  /** Whether DDL after one state, and up to another, may have had a table read again. */
  synchronized boolean wasReloaded(String table, int after, int upTo) {
    return entries.subList(after + 1, Math.max(after, upTo) + 1).stream()
        .anyMatch(entry -> table.equals(entry.reloaded));
  }

  /** A table's present columns, as a {@link State} lists them. */
  synchronized List<String> columns(String table) {
    return ask(statement -> columns(statement, table));
  }

  private List<String> columns(Statement statement, String table) throws SQLException {
    ResultSetMetaData found =
        statement
            .executeQuery("SELECT * FROM %s.%s LIMIT 0".formatted(database, table))
            .getMetaData();
    List<String> columns = new ArrayList<>();
    for (int i = 1; i <= found.getColumnCount(); i++) {
      String type =
          switch (found.getColumnTypeName(i)) {
            case "INT" -> "int";
            case "BIGINT" -> "long";
            case "VARCHAR" -> "string";
            case "DECIMAL" -> "decimal(%d, %d)".formatted(found.getPrecision(i), found.getScale(i));
            default -> throw new AssertionError(found.getColumnTypeName(i));
          };
      columns.add(found.getColumnName(i) + " " + type);
    }
    return columns;
  }

  private State read(Statement statement, String table) throws SQLException {
    List<String> columns = isChangelog(table) ? FIXED_COLUMNS : columns(statement, table);
    String cells =
        columns.stream()
            .map(column -> "IFNULL(%s, 'null')".formatted(column.split(" ")[0]))
            .collect(Collectors.joining(", "));
    ResultSet sums =
        statement.executeQuery(
            "SELECT COUNT(*), SUM(CRC32(CONCAT_WS('|', %s))) FROM %s.%s"
                .formatted(cells, database, table));
    sums.next();
    return new State(columns, sums.getLong(1), sums.getLong(2));
  }

  /** The end of each binlog file. */
  private static TreeSet<BinlogPosition> files(Statement statement) throws SQLException {
    TreeSet<BinlogPosition> ends = new TreeSet<>();
    for (ResultSet files = statement.executeQuery("SHOW BINARY LOGS"); files.next(); ) {
      ends.add(new BinlogPosition(files.getString(1), files.getLong(2)));
    }
    return ends;
  }

  /** Where the transactions end that have changed these tables since a position. */
  private List<BinlogPosition> ownEnds(Statement statement, BinlogPosition since)
      throws SQLException {
    List<BinlogPosition> ends = new ArrayList<>();
    for (BinlogPosition file : files(statement).tailSet(since, false)) {
      ResultSet events =
          statement.executeQuery(
              "SHOW BINLOG EVENTS IN '%s' FROM %d"
                  .formatted(file.file(), file.file().equals(since.file()) ? since.offset() : 4));
      boolean isOwn = false;
      while (events.next()) {
        String type = events.getString("Event_type");
        if (type.equals("Table_map") || type.equals("Query")) {
          isOwn |= ownEvent.matcher(events.getString("Info")).find();
        }
        if (isOwn && (type.equals("Xid") || type.equals("Query"))) {
          ends.add(new BinlogPosition(file.file(), events.getLong("End_log_pos")));
          isOwn = false;
        }
      }
    }
    return ends;
  }

  /** Waits for a server that is away. */
  private <T> T ask(Query<T> query) {
    long deadline = System.nanoTime() + Run.PATIENCE.toNanos();
    while (true) {
      try {
        connection = connection == null ? mysql.server().connect() : connection;
        try (Statement statement = connection.createStatement()) {
          return query.ask(statement);
        }
      } catch (SQLException e) {
        dropConnection(e);
        if (closed || System.nanoTime() - deadline > 0) {
          throw new IllegalStateException("MySQL has not come back", e);
        }
        LockSupport.parkNanos(Duration.ofMillis(100).toNanos());
      }
    }
  }

  /** Throws any failure but a lost connection. */
  private void dropConnection(SQLException failure) {
    disconnect();
    if (!String.valueOf(failure.getSQLState()).startsWith("08")) {
      throw new IllegalStateException(failure);
    }
  }

  private synchronized void disconnect() {
    Quietly.close(connection);
    connection = null;
  }

  /** Also ends another thread's wait for the server. */
  @Override
  public void close() {
    closed = true;
    disconnect();
  }
}
