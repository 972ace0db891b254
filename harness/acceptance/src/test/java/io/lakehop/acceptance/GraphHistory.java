package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.lakehop.kafka.protocol.RowHeaders;
import io.lakehop.model.position.BinlogPosition;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** A {@link RandomGraph} in a database of its own, with every state that its tables have had. */
final class GraphHistory implements AutoCloseable {
  private static final ObjectMapper JSON =
      new ObjectMapper().enable(DeserializationFeature.USE_BIG_INTEGER_FOR_INTS);

  final String database;
  private final RandomGraph graph;
  private final Database mysql;
  private final Connection connection;
  private final List<Transaction> transactions = new ArrayList<>();
  private final Map<String, Integer> firstRows = new HashMap<>();

  /**
   * Statements that the binlog has from a position on, and the changelogs' rows before and after
   * them.
   */
  private record Transaction(
      String sql,
      BinlogPosition from,
      Map<String, Set<Map<String, String>>> before,
      Map<String, Set<Map<String, String>>> after) {}

  GraphHistory(Database mysql, String database, RandomGraph graph) throws SQLException {
    this.mysql = mysql;
    this.database = database;
    this.graph = graph;
    this.connection = mysql.server().connect();
    run("CREATE DATABASE %1$s; USE %1$s; ".formatted(database) + String.join("; ", graph.create()));
    for (String table : mirrored()) {
      firstRows.put(table, rows(table).size());
    }
  }

  List<String> mirrored() {
    return graph.tables().stream().filter(table -> !table.equals("hidden")).toList();
  }

  private void run(String script) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      for (String sql : script.split("; ", -1)) {
        try {
          statement.execute(sql);
        } catch (SQLException refused) {
          // Only a foreign key may refuse a statement.
          if (!"23000".equals(refused.getSQLState())
              && !refused.getMessage().toLowerCase(Locale.ROOT).contains("foreign key")) {
            throw new SQLException(sql, refused);
          }
        }
      }
    }
  }

  /** Runs a random transaction, and keeps no record of it. */
  void write() throws SQLException {
    run(graph.next(false));
  }

  /** Runs a random transaction or DDL, and records the states around it. */
  void advance() throws SQLException {
    String sql = graph.next(true);
    Map<String, Set<Map<String, String>>> before =
        transactions.isEmpty() ? changelogs() : transactions.get(transactions.size() - 1).after;
    BinlogPosition from = Database.position(connection, mysql.server().isMariaDb());
    run(sql);
    transactions.add(new Transaction(sql, from, before, changelogs()));
  }

  private Map<String, Set<Map<String, String>>> changelogs() throws SQLException {
    Map<String, Set<Map<String, String>>> states = new HashMap<>();
    for (String table : mirrored().stream().filter(name -> name.startsWith("log_")).toList()) {
      states.put(table, rows(table));
    }
    return states;
  }

  private Set<Map<String, String>> rows(String table) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery("SELECT * FROM " + table)) {
      Set<Map<String, String>> rows = new HashSet<>();
      while (result.next()) {
        Map<String, String> row = new TreeMap<>();
        for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
          Object value = result.getObject(column);
          if (value != null) {
            row.put(
                result.getMetaData().getColumnName(column),
                value instanceof byte[] bytes
                    ? Base64.getEncoder().encodeToString(bytes)
                    : value.toString());
          }
        }
        rows.add(row);
      }
      return rows;
    }
  }

  /** A row as a reader of the topic sees it, which takes a missing field for NULL. */
  private static Map<String, String> row(byte[] json) throws IOException {
    Map<String, String> row = new TreeMap<>();
    JSON.readTree(json).properties().stream()
        .filter(field -> !field.getValue().isNull())
        .forEach(field -> row.put(field.getKey(), field.getValue().asText()));
    return row;
  }

  /** Asserts that a topic's latest records are MySQL's rows, under their present columns. */
  void assertHasLatestRows(String table, List<ConsumerRecord<byte[], byte[]>> records)
      throws SQLException, IOException {
    Map<String, Map<String, String>> latest = new HashMap<>();
    for (ConsumerRecord<byte[], byte[]> record : records) {
      String key = new String(record.key(), UTF_8);
      if (record.value() == null) {
        latest.remove(key);
      } else {
        latest.put(key, row(record.value()));
      }
    }
    assertThat(latest.values())
        .as("%s.%s", database, table)
        .containsExactlyInAnyOrderElementsOf(rows(table));
  }

  int firstRows(String table) {
    return firstRows.get(table);
  }

  /**
   * Asserts that each transaction's records lead from the state before it to the one after, and
   * returns their number.
   */
  int assertHasEachChange(String table, List<ConsumerRecord<byte[], byte[]>> records)
      throws IOException {
    TreeMap<BinlogPosition, List<ConsumerRecord<byte[], byte[]>>> byTransaction = new TreeMap<>();
    transactions.forEach(transaction -> byTransaction.put(transaction.from, new ArrayList<>()));
    for (ConsumerRecord<byte[], byte[]> record : records) {
      String[] position = RowHeaders.text(record.headers(), RowHeaders.POSITION).split(":");
      if (!RowHeaders.text(record.headers(), RowHeaders.OPERATION).equals("r")) {
        byTransaction
            .floorEntry(new BinlogPosition(position[0], Long.parseLong(position[1])))
            .getValue()
            .add(record);
      }
    }
    for (int i = 0; i < transactions.size(); i++) {
      Transaction transaction = transactions.get(i);
      boolean isLogged =
          i + 1 == transactions.size() || !transactions.get(i + 1).from.equals(transaction.from);
      Set<Map<String, String>> state = new HashSet<>(transaction.before.get(table));
      String what = "%s.%s in %s".formatted(database, table, transaction.sql);
      for (ConsumerRecord<byte[], byte[]> record :
          isLogged
              ? byTransaction.get(transaction.from)
              : List.<ConsumerRecord<byte[], byte[]>>of()) {
        byte[] before = RowHeaders.bytes(record.headers(), RowHeaders.BEFORE);
        if (before != null) {
          assertThat(state).as("the row before a change of %s", what).contains(row(before));
          state.remove(row(before));
        }
        if (record.value() != null) {
          assertThat(state.add(row(record.value()))).as("a new row of %s", what).isTrue();
        }
      }
      assertThat(state)
          .as("%s", what)
          .isEqualTo(
              (transaction.sql.startsWith("ALTER") ? transaction.before : transaction.after)
                  .get(table));
    }
    return byTransaction.values().stream().mapToInt(List::size).sum();
  }

  @Override
  public void close() throws SQLException {
    try (connection) {
      run("SET foreign_key_checks = 0; DROP DATABASE " + database);
    }
  }
}
