package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.load.shop.ShopServer;
import io.lakehop.load.shop.ShopShape;
import io.lakehop.load.shop.ShopWorkload;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.TableName;
import io.lakehop.stack.MySqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** Runs SQL on a MySQL or MariaDB server, as root. */
record Database(MySqlServer server) {

  /** Runs statements, separated by semicolons, in a connection of their own. */
  void run(String script) {
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : script.split(";\\s")) {
        if (!sql.isBlank()) {
          statement.execute(sql);
        }
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /**
   * Runs statements as {@link #run} does, but skips those that the server refuses. Returns whether
   * all succeeded.
   */
  boolean attempt(String script) {
    boolean all = true;
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      for (String sql : script.split(";\\s", -1)) {
        try {
          statement.execute(sql);
        } catch (SQLException refused) {
          all = false;
        }
      }
      return all;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Defines the time zone Case/Summer, in which the hour from 01:00 comes twice on 2024-10-27. */
  void defineSummerZone() {
    run(
        "USE mysql; INSERT IGNORE INTO time_zone VALUES (9001, 'N'); INSERT IGNORE INTO time_zone_name VALUES ('Case/Summer', 9001); "
            + "INSERT IGNORE INTO time_zone_transition_type VALUES (9001, 0, 0, 0, 'STD'), (9001, 1, 3600, 1, 'DST'); "
            + "INSERT IGNORE INTO time_zone_transition VALUES (9001, 1711846800, 1), (9001, 1729990800, 0)");
  }

  void create(String database, String script) {
    run("CREATE DATABASE " + database + "; USE " + database + "; " + script);
  }

  /** Returns a query's rows as text, with TIMESTAMPs in UTC. */
  List<List<String>> query(String sql) {
    try (Connection connection = server.connect();
        Statement statement = connection.createStatement()) {
      statement.execute("SET time_zone = '+00:00', sql_mode = ''");
      ResultSet result = statement.executeQuery(sql);
      List<List<String>> rows = new ArrayList<>();
      while (result.next()) {
        List<String> row = new ArrayList<>();
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          byte[] cell = result.getBytes(i);
          row.add(cell == null ? null : new String(cell, UTF_8));
        }
        rows.add(row);
      }
      return rows;
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Makes this server a replica of another, by GTIDs. */
  void replicate(MySqlServer source) {
    run(
        (server.isMariaDb()
                ? "CHANGE MASTER TO MASTER_HOST = '127.0.0.1', MASTER_PORT = %d, MASTER_USER = 'cdc', MASTER_PASSWORD = '%s', MASTER_USE_GTID = slave_pos; START SLAVE"
                : "CHANGE REPLICATION SOURCE TO SOURCE_HOST = '127.0.0.1', SOURCE_PORT = %d, SOURCE_USER = 'cdc', SOURCE_PASSWORD = '%s', SOURCE_AUTO_POSITION = 1, GET_SOURCE_PUBLIC_KEY = 1; START REPLICA")
            .formatted(source.port(), Servers.PASSWORD));
  }

  void awaitReplicaOf(Database source) {
    boolean maria = server.isMariaDb();
    String gtids =
        source.query(maria ? "SELECT @@gtid_binlog_pos" : "SELECT @@gtid_executed").get(0).get(0);
    assertThat(
            query(
                "SELECT %s('%s', 120)"
                    .formatted(maria ? "MASTER_GTID_WAIT" : "WAIT_FOR_EXECUTED_GTID_SET", gtids)))
        .containsExactly(List.of("0"));
  }

  BinlogPosition position() {
    try (Connection connection = server.connect()) {
      return position(connection, server.isMariaDb());
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  static BinlogPosition position(Connection connection, boolean isMariaDb) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet status =
            statement.executeQuery(isMariaDb ? "SHOW MASTER STATUS" : "SHOW BINARY LOG STATUS")) {
      status.next();
      return new BinlogPosition(status.getString(1), status.getLong(2));
    }
  }

  List<TableName> tables(String database) {
    return query("SHOW FULL TABLES FROM " + database + " WHERE table_type = 'BASE TABLE'").stream()
        .map(row -> new TableName(database, row.get(0)))
        .toList();
  }

  ShopWorkload shop(String database) {
    return new ShopWorkload(
        new ShopServer("127.0.0.1", server.port(), "root", server.rootPassword()),
        database,
        7,
        ShopShape.USUAL);
  }
}
