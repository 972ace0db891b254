package io.lakehop.contract.config;

import io.lakehop.contract.wire.TableName;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import java.util.Set;

/**
 * The {@code mysql} section.
 *
 * @param serverId the id that the binlog connection registers under
 * @param snapshotConnections how many chunks are read at once
 * @param autoResyncRows a larger table is read again only when someone asks
 */
public record MySqlConfig(
    String host,
    int port,
    String user,
    Secret password,
    List<TableGlob> tables,
    List<TableGlob> exclude,
    long serverId,
    int snapshotConnections,
    int chunkRows,
    long autoResyncRows)
    implements Serializable {
  private static final Set<String> SYSTEM_DATABASES =
      Set.of("information_schema", "mysql", "performance_schema", "sys");

  public boolean captures(TableName table) {
    return !SYSTEM_DATABASES.contains(table.database())
        && tables.stream().anyMatch(glob -> glob.matches(table))
        && exclude.stream().noneMatch(glob -> glob.matches(table));
  }

  public String address() {
    return (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
  }

  public String jdbcUrl() {
    return "jdbc:mysql://" + address() + "/";
  }

  /** Connects. Only the login has a time limit, since a query may rightly take long. */
  public Connection connect() throws SQLException {
    Properties properties = jdbcProperties();
    properties.setProperty("socketTimeout", "8000");
    Connection connection = DriverManager.getConnection(jdbcUrl(), properties);
    connection.setNetworkTimeout(Runnable::run, 0);
    return connection;
  }

  public Properties jdbcProperties() {
    Properties properties = new Properties();
    properties.setProperty("user", user);
    properties.setProperty("password", password.reveal());
    properties.setProperty("characterEncoding", "UTF-8");
    properties.setProperty("connectTimeout", "5000");
    properties.setProperty("allowPublicKeyRetrieval", "true");
    properties.setProperty("maxAllowedPacket", Integer.toString(1 << 30));
    return properties;
  }
}
