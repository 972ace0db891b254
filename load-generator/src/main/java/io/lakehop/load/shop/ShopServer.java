package io.lakehop.load.shop;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** A MySQL or MariaDB server, and an account on it that may create a database and write to it. */
public record ShopServer(String host, int port, String user, String password, Dialer dialer) {
  /** Opens a connection with these driver options. The benchmark's uses the config's TLS. */
  public interface Dialer {
    Connection connect(ShopServer server, Map<String, String> options) throws SQLException;
  }

  private static final int LOGIN_TIMEOUT_MILLIS = 5_000;
  private static final int STATEMENT_TIMEOUT_MILLIS = 600_000;

  public ShopServer {
    if (!MySqlConfig.isHost(host)) {
      throw LakehopException.usage(
          "The host must be a name or an IP address alone, such as 127.0.0.1, without a port.");
    }
    if (port < 1 || port > 65_535) {
      throw LakehopException.usage("The port must be from 1 to 65535, not " + port + ".");
    }
  }

  /** A server that is reached with the driver's default TLS settings. */
  public ShopServer(String host, int port, String user, String password) {
    this(host, port, user, password, ShopServer::dial);
  }

  public ShopServer through(Dialer other) {
    return new ShopServer(host, port, user, password, other);
  }

  /** The config's server, with its own account unless the options of {@code load} name another. */
  public static ShopServer of(
      MySqlConfig mysql, @Nullable String user, @Nullable String passwordVariable) {
    return new ShopServer(mysql.host(), mysql.port(), mysql.user(), mysql.password().reveal())
        .as(user, passwordVariable);
  }

  public ShopServer as(@Nullable String other, @Nullable String passwordVariable) {
    String account = requireNonNullElse(other, user);
    String named =
        passwordVariable == null
            ? (account.equals(user) ? password : ambientPassword())
            : System.getenv(passwordVariable);
    if (named == null) {
      // The name is left out, because it may be the password itself, given by mistake.
      throw LakehopException.usage(
          "The environment variable that --password-env names is not set. Export the password in a variable, and give that variable's name.");
    }
    return new ShopServer(host, port, account, named);
  }

  public static String ambientPassword() {
    return System.getenv().getOrDefault("MYSQL_PASSWORD", "");
  }

  public String address() {
    return MySqlConfig.address(host, port);
  }

  private Connection dial(Map<String, String> options) throws SQLException {
    Properties properties = MySqlConfig.loginProperties(user, password, options);
    properties.setProperty("socketTimeout", String.valueOf(LOGIN_TIMEOUT_MILLIS));
    return DriverManager.getConnection("jdbc:mysql://" + address(), properties);
  }

  /** The session is in UTC, so that a seed gives the same TIMESTAMP values on every server. */
  public Connection connect() throws SQLException {
    // Together these send a batch of statements in one round trip, and still count each one's rows.
    Connection connection =
        dialer.connect(
            this, Map.of("rewriteBatchedStatements", "true", "allowMultiQueries", "true"));
    try (Statement statement = connection.createStatement()) {
      connection.setNetworkTimeout(Runnable::run, STATEMENT_TIMEOUT_MILLIS);
      statement.execute("SET time_zone = '+00:00'");
      return connection;
    } catch (SQLException e) {
      connection.close();
      throw e;
    }
  }

  @Override
  public String toString() {
    return user + "@" + address();
  }
}
