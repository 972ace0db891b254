package io.lakehop.verify.compare;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.mysql.connect.Connections;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.schema.InformationSchema;
import io.lakehop.mysql.snapshot.RowRateLimiter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;

/**
 * Verify's connections to MySQL. All tables' rows share one connection and one rate limit.
 *
 * @param session for every query but those of rows; the caller closes it
 */
record MySqlReader(
    MySqlConfig config,
    MySqlSession session,
    InformationSchema catalog,
    Connection connection,
    RowRateLimiter limit)
    implements AutoCloseable {
  private static final Map<String, String> BINARY_PROTOCOL =
      Map.of(
          "useServerPrepStmts", "true",
          "emulateUnsupportedPstmts", "false",
          "characterSetResults", "UTF-8",
          "tinyInt1isBit", "false",
          "yearIsDateType", "false");

  static MySqlReader open(MySqlConfig config, MySqlSession session, InformationSchema catalog)
      throws SQLException {
    Connection connection = Connections.open(config, BINARY_PROTOCOL);
    MySqlSession.neutralize(connection);
    return new MySqlReader(config, session, catalog, connection, new RowRateLimiter(config));
  }

  @Override
  public void close() throws SQLException {
    connection.close();
  }
}
