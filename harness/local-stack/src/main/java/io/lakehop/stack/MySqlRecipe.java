package io.lakehop.stack;

import io.lakehop.model.config.MySqlConfig;
import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.MySqlServer.Flavor;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.function.Consumer;

/**
 * How MySQL or MariaDB is started in a folder, and how root reaches it.
 *
 * <p>The server sets up its accounts from a file before it accepts a connection, so root is never
 * without a password. It has no Unix socket, whose path could be no longer than about 100 bytes.
 * Commits reach the operating system but are not synced: they survive a killed server, though not a
 * power cut.
 */
record MySqlRecipe(Path folder, Mysqld mysqld, String password, List<String> serverOptions)
    implements RunningServer.Recipe {
  private static final String ACCOUNTS =
      """
      SET sql_log_bin = 0;
      CREATE USER IF NOT EXISTS root@'%%' IDENTIFIED BY '%1$s';
      ALTER USER root@'%%' IDENTIFIED BY '%1$s';
      GRANT ALL ON *.* TO root@'%%' WITH GRANT OPTION;
      DROP USER IF EXISTS root@localhost;
      """;
  private static final List<String> COMMON_OPTIONS =
      List.of(
          "--bind-address=" + Ports.LOOPBACK,
          "--socket=",
          "--skip-name-resolve",
          "--server-id=1",
          "--log-bin=binlog",
          "--binlog-format=ROW",
          "--binlog-row-image=FULL",
          "--sync-binlog=0",
          "--character-set-server=utf8mb4",
          "--max-allowed-packet=256M",
          "--innodb-buffer-pool-size=512M");
  private static final List<String> MARIADB_OPTIONS = List.of("--innodb-log-file-size=256M");
  private static final List<String> MYSQL_OPTIONS =
      List.of("--collation-server=utf8mb4_0900_ai_ci", "--loose-mysqlx=0");

  static MySqlRecipe prepare(
      Flavor flavor, Path folder, Consumer<String> progress, List<String> serverOptions)
      throws IOException {
    if (folder.toString().contains(":")) {
      throw LakehopException.setup(
          "MySQL cannot run in %s, since it splits paths at a colon. Choose a folder without one."
              .formatted(folder));
    }
    Machine machine = Machine.current();
    Path data = folder.resolve("data");
    Path temporary = Files.createDirectories(folder.resolve("tmp"));
    Mysqld mysqld = findFor(data, flavor, new MysqldFinder(machine, progress));
    if (!Files.exists(data)) {
      new DataFolder(mysqld, serverOptions, machine.cache(), progress).create(data, temporary);
    }
    Path passwordFile = folder.resolve("root-password");
    if (!Files.exists(passwordFile)) {
      FileTrees.writePrivately(passwordFile, UUID.randomUUID().toString().replace("-", ""));
    }
    String password = Files.readString(passwordFile).strip();
    FileTrees.writePrivately(folder.resolve("accounts.sql"), ACCOUNTS.formatted(password));
    progress.accept("Starting %s %s".formatted(mysqld.product(), mysqld.number()));
    return new MySqlRecipe(folder, mysqld, password, serverOptions);
  }

  /** Neither product reads the other's files, so existing data decides the flavor for ANY. */
  private static Mysqld findFor(Path data, Flavor flavor, MysqldFinder finder) {
    if (!Files.exists(data)) {
      return finder.find(flavor);
    }
    boolean mariaDb = DataFolder.isMariaDb(data);
    Mysqld mysqld = finder.find(flavor == Flavor.ANY && mariaDb ? Flavor.MARIADB : flavor);
    if (mysqld.isMariaDb() == mariaDb) {
      return mysqld;
    }
    if (flavor == Flavor.ANY) {
      return finder.find(Flavor.MYSQL_8_4);
    }
    throw LakehopException.setup(
        "%s was not made by %s, which cannot read it. Delete it, or choose another folder."
            .formatted(data, mysqld.product()));
  }

  @Override
  public Command command(List<Integer> ports, Path readyFile) {
    return mysqld
        .isolated(folder.resolve("data"), folder.resolve("tmp"))
        .with("--port=" + ports.get(0), "--pid-file=" + readyFile)
        .with("--init-file=" + folder.resolve("accounts.sql"))
        .with(COMMON_OPTIONS)
        .with(mysqld.isMariaDb() ? MARIADB_OPTIONS : MYSQL_OPTIONS)
        .with(serverOptions);
  }

  @Override
  public boolean serves(List<Integer> ports) {
    try {
      connect(ports.get(0)).close();
      return true;
    } catch (SQLException e) {
      if (String.valueOf(e.getSQLState()).startsWith("08")) {
        return false;
      }
      throw LakehopException.setup(
          "%s in %s refuses root: %s. Check the server options, or delete the folder."
              .formatted(mysqld.product(), folder, e.getMessage()),
          e);
    }
  }

  Connection connect(int port) throws SQLException {
    Properties properties =
        MySqlConfig.loginProperties(
            "root", password, Map.of("maxAllowedPacket", String.valueOf(256 << 20)));
    // On loopback TLS hides nothing, and its handshake makes a connection eight times as slow.
    properties.setProperty(
        "sslMode", serverOptions.contains("--require-secure-transport") ? "REQUIRED" : "DISABLED");

    return DriverManager.getConnection("jdbc:mysql://" + Ports.LOOPBACK + ":" + port, properties);
  }
}
