package io.lakehop.stack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.abort;

import io.lakehop.model.error.LakehopException;
import io.lakehop.stack.MySqlServer.Flavor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@Tag("servers")
class MySqlServerTest {
  @TempDir Path dir;

  @ParameterizedTest
  @EnumSource(names = {"MARIADB", "MYSQL_8_4"})
  void isReadyForCaptureInALongPathWithSpaces(Flavor flavor) throws Exception {
    MySqlServer.whyUnavailable(flavor).ifPresent(reason -> abort(reason));
    Path awkward = dir.resolve("it's a long path ".repeat(8) + "indeed");

    try (MySqlServer server = MySqlServer.start(flavor, awkward, step -> {});
        Connection root = server.connect()) {
      server.createCaptureUser("cdc", "it's \\ secret");

      assertThat(server.isMariaDb()).isEqualTo(flavor == Flavor.MARIADB);
      assertThat(query(root, "SELECT VERSION()").get(0)).startsWith(server.version());
      assertThat(
              query(
                  root,
                  "SELECT @@log_bin, @@binlog_format, @@binlog_row_image,"
                      + " @@character_set_server, @@character_set_client, @@max_allowed_packet"))
          .containsExactly("1", "ROW", "FULL", "utf8mb4", "utf8mb4", "268435456");
      assertThat(query(root, "SELECT user FROM mysql.user WHERE host <> 'localhost'"))
          .containsExactlyInAnyOrder("root", "cdc");
      assertThat(query(root, "SELECT user FROM mysql.user WHERE host = 'localhost'"))
          .as("the server's own locked accounts")
          .isSubsetOf("mariadb.sys", "mysql.sys", "mysql.session", "mysql.infoschema");
      assertThatThrownBy(() -> logIn(server, "root", "")).hasMessageContaining("Access denied");
      try (Connection cdc = logIn(server, "cdc", "it's \\ secret")) {
        assertThat(query(cdc, "SHOW GRANTS"))
            .singleElement()
            .asString()
            .matches("GRANT SELECT, REPLICATION SLAVE, (REPLICATION CLIENT|BINLOG MONITOR) ON .*");
      }
      assertThat(Files.getPosixFilePermissions(awkward.resolve("root-password")))
          .isEqualTo(PosixFilePermissions.fromString("rw-------"));
    }
  }

  @Test
  void keepsItsDataPasswordAndPortAcrossARestartWithOtherOptions() throws Exception {
    String password;
    int port;
    try (MySqlServer server = start();
        Connection root = server.connect();
        Statement statement = root.createStatement()) {
      statement.execute("CREATE DATABASE kept");
      statement.execute("CREATE TABLE kept.t AS SELECT 'ünï 🛒' AS text");
      password = server.rootPassword();
      port = server.port();
    }

    try (MySqlServer server = start("--skip-log-bin", "--default-time-zone=+05:30");
        Connection root = server.connect()) {
      assertThat(query(root, "SELECT text FROM kept.t")).containsExactly("ünï 🛒");
      assertThat(query(root, "SELECT @@log_bin, @@time_zone")).containsExactly("0", "+05:30");
      assertThat(server.rootPassword()).isEqualTo(password);
      assertThat(server.port()).isEqualTo(port);
    }
  }

  @Test
  void aServerThatDiesWhileStartingShowsItsLogAndFreesItsFolder() {
    assertThatThrownBy(() -> start("--no-such-option=1"))
        .isInstanceOf(LakehopException.class)
        .hasMessageContainingAll("MySQL stopped while starting", "server.log", "no-such-option");

    try (MySqlServer server = start()) {
      assertThat(server.port()).isPositive();
    }
  }

  @Test
  void refusesAFolderThatAnotherServerIsUsing() throws Exception {
    try (MySqlServer first = start();
        Connection root = first.connect()) {
      assertThatThrownBy(this::start).hasMessageContaining("already running in");
      assertThat(root.isValid(0)).isTrue();
    }
  }

  @Test
  void refusesAFolderWithAColon() {
    assertThatThrownBy(() -> MySqlServer.start(Flavor.ANY, dir.resolve("12:30"), step -> {}))
        .hasMessageContainingAll("12:30", "colon");
  }

  private MySqlServer start(String... options) {
    return MySqlServer.start(Flavor.ANY, dir, step -> {}, options);
  }

  private static Connection logIn(MySqlServer server, String user, String password)
      throws SQLException {
    return DriverManager.getConnection("jdbc:mysql://127.0.0.1:" + server.port(), user, password);
  }

  private static List<String> query(Connection connection, String sql) throws SQLException {
    List<String> cells = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      while (rows.next()) {
        for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
          cells.add(rows.getString(i));
        }
      }
    }
    return cells;
  }
}
