package io.lakehop.stack;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** A real MySQL or MariaDB on a free port of 127.0.0.1, with a binlog of full rows. */
public final class MySqlServer implements AutoCloseable {
  /** Which server to run. An installed one comes first, then one fetched into the cache. */
  public enum Flavor {
    /** An installed server of either product, else a downloaded MariaDB, else MySQL. */
    ANY,
    MARIADB,
    MYSQL_8_4
  }

  private final RunningServer<MySqlRecipe> server;

  private MySqlServer(RunningServer<MySqlRecipe> server) {
    this.server = server;
  }

  /**
   * Starts a server whose data and log are kept in {@code dir}, with any data that it has there.
   *
   * @param progress told of each step that takes a while
   * @param serverOptions come last on the server's command line, and so override the defaults
   */
  public static MySqlServer start(
      Flavor flavor, Path dir, Consumer<String> progress, String... serverOptions) {
    return new MySqlServer(
        RunningServer.start(
            "MySQL",
            dir,
            1,
            folder -> MySqlRecipe.prepare(flavor, folder, progress, List.of(serverOptions))));
  }

  /** Says why this machine cannot run a flavor. It may download the server to find out. */
  public static Optional<String> whyUnavailable(Flavor flavor) {
    try {
      new MysqldFinder(Machine.current(), step -> {}).find(flavor);
      return Optional.empty();
    } catch (LakehopException e) {
      return Optional.ofNullable(e.getMessage());
    }
  }

  public int port() {
    return server.ports().get(0);
  }

  public String rootPassword() {
    return server.recipe().password();
  }

  public boolean isMariaDb() {
    return server.recipe().mysqld().isMariaDb();
  }

  /** The version's number alone, such as {@code 8.4.2} or {@code 10.11.6}. */
  public String version() {
    return server.recipe().mysqld().number();
  }

  /** Opens a connection as root, with no database selected. */
  public Connection connect() throws SQLException {
    return server.recipe().connect(port());
  }

  /** Creates {@code user@'%'} with the privileges that CDC needs, outside the binlog. */
  public void createCaptureUser(String user, String password) {
    try (Connection root = connect()) {
      execute(root, "SET sql_log_bin = 0");
      execute(root, "CREATE USER IF NOT EXISTS ?@'%' IDENTIFIED BY ?", user, password);
      execute(root, "ALTER USER ?@'%' IDENTIFIED BY ?", user, password);
      execute(root, "GRANT SELECT, REPLICATION SLAVE, REPLICATION CLIENT ON *.* TO ?@'%'", user);
    } catch (SQLException e) {
      throw LakehopException.setup(
          "Cannot create the user %s on the local MySQL: %s".formatted(user, e.getMessage()), e);
    }
  }

  /** The same with a random password, which it writes to a file that only its owner can read. */
  public void createCaptureUser(String user, Path passwordFile) throws IOException {
    String password = UUID.randomUUID().toString();
    createCaptureUser(user, password);
    FileTrees.writePrivately(passwordFile, password);
  }

  private static void execute(Connection connection, String sql, String... values)
      throws SQLException {
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      for (int i = 0; i < values.length; i++) {
        statement.setString(i + 1, values[i]);
      }
      statement.execute();
    }
  }

  /** The same as {@code kill -9}. */
  public void kill() {
    server.kill();
  }

  @Override
  public void close() {
    server.close();
  }
}
