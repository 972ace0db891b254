package io.lakehop.cli.verify;

import io.lakehop.cdc.connect.Connections;
import io.lakehop.cdc.server.Catalog;
import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.cdc.snapshot.RowLimit;
import io.lakehop.contract.config.MySqlConfig;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * All of verify's access to MySQL. Rows come over one connection, under one limit for all tables.
 *
 * @param session for all but rows; it is the caller's to close
 */
record MySqlReader(
    MySqlConfig config,
    MySqlSession session,
    Catalog catalog,
    Connection connection,
    RowLimit limit)
    implements AutoCloseable {
  private static final Map<String, String> BINARY_PROTOCOL =
      Map.of(
          "useServerPrepStmts", "true",
          "emulateUnsupportedPstmts", "false",
          "characterSetResults", "UTF-8",
          "tinyInt1isBit", "false",
          "yearIsDateType", "false");

  static MySqlReader open(MySqlConfig config, MySqlSession session, Catalog catalog)
      throws SQLException {
    Connection connection = Connections.open(config, BINARY_PROTOCOL);
    MySqlSession.neutralize(connection);
    return new MySqlReader(config, session, catalog, connection, new RowLimit(config));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
