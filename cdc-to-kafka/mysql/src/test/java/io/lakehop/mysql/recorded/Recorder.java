package io.lakehop.mysql.recorded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.config.Config;
import io.lakehop.model.position.BinlogPosition;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.mysql.Fixtures;
import io.lakehop.mysql.binlog.BinlogScan;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.StreamedRows;
import io.lakehop.mysql.encode.SnapshotEncoder;
import io.lakehop.mysql.schema.InformationSchema;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.TreeMap;

/**
 * Runs SQL scripts on a real server, and saves its binlog and its own SELECT of each table, for the
 * tests of this package to replay. To cover a new type, add a table or a column to {@code
 * src/test/resources/recorded/types.sql} and record that script again on both products. A script
 * whose name begins with {@code mysql-} or {@code mariadb-} is for that product alone. Each
 * statement ends with a semicolon at the end of a line.
 *
 * <p>Use a throwaway server, since the scripts drop the database {@code recorded} and change global
 * settings. {@code lakehop demo --servers-only} starts a MariaDB that will do, and writes its port
 * and root's password to its folder. Start any other with {@code --log-bin=binlog
 * --binlog-format=ROW --server-id=1}, so that no host name gets into the recording, and MySQL 8.4
 * also with {@code --gtid-mode=ON --enforce-gtid-consistency}. Then, from the repository's root:
 *
 * <pre>
 * mvn -q test-compile dependency:build-classpath -pl cdc-to-kafka/mysql -am -Dmdep.outputFile=target/classpath
 * cd cdc-to-kafka/mysql
 * MYSQL_PWD=... java -cp target/classes:target/test-classes:$(cat target/classpath) \
 *     io.lakehop.mysql.recorded.Recorder 127.0.0.1 PORT root src/test/resources/recorded/types.sql
 * </pre>
 */
public final class Recorder {
  private final Config config;
  private final MySqlSession session;

  private Recorder(Config config, MySqlSession session) {
    this.config = config;
    this.session = session;
  }

  /** Takes a host, a port, a user with all privileges, and the scripts. */
  public static void main(String[] arguments) throws IOException, SQLException {
    if (arguments.length < 4) {
      throw new IllegalArgumentException(
          "Give HOST PORT USER SCRIPT..., and the password in MYSQL_PWD. Use a throwaway server.");
    }
    Config config =
        Fixtures.config(
            "host: '%s', port: %s, user: '%s', password: '${MYSQL_PWD}'"
                .formatted(arguments[0], arguments[1], arguments[2]),
            "");
    for (String argument : List.of(arguments).subList(3, arguments.length)) {
      Path script = Path.of(argument).toAbsolutePath();
      String name = script.getFileName().toString().replace(".sql", "");
      try (MySqlSession session = MySqlSession.open(config.requireMysql())) {
        if (!name.startsWith(session.isMariaDb() ? "mysql-" : "mariadb-")) {
          new Recorder(config, session)
              .record(
                  (session.isMariaDb() ? "mariadb/" : "mysql/") + name, Files.readString(script))
              .save(script.getParent());
        }
      }
    }
  }

  private Recording record(String name, String script) throws SQLException {
    session.execute("DROP DATABASE IF EXISTS " + Recording.DATABASE);
    session.execute("CREATE DATABASE " + Recording.DATABASE + " CHARACTER SET utf8mb4");
    session.execute("USE " + Recording.DATABASE);
    session.execute("FLUSH BINARY LOGS");
    BinlogPosition start = BinlogPosition.startOf(session.position().file());
    long startMillis = session.now();
    for (String statement : script.replaceAll("(?m)^--.*", "").strip().split("(?m);$")) {
      session.execute(statement.strip());
    }
    BinlogPosition end = session.position();
    List<byte[]> events = new ArrayList<>();
    BinlogScan.first(
        config.requireMysql(),
        start,
        end,
        event -> {
          events.add(event);
          return null;
        });
    String gtids = session.isMariaDb() ? "gtid_binlog_state" : "gtid_executed";
    Recording recording =
        new Recording(
            name,
            events,
            new Recording.Facts(
                session.variable("version"),
                start,
                end,
                startMillis,
                session.now(),
                session.query("SELECT @@global." + gtids).get(0).text(0),
                tables(),
                new TreeMap<>()));
    // A first replay collects the server's answers about characters and labels.
    new Replay(recording, Replay.startOf(recording), recording.serverText(session::query))
        .play(events);
    return recording;
  }

  private List<Recording.Table> tables() throws SQLException {
    InformationSchema catalog = new InformationSchema(session, config);
    List<Recording.Table> tables = new ArrayList<>();
    for (TableName table : catalog.visibleTables()) {
      if (table.database().equals(Recording.DATABASE)) {
        TableSchema schema = catalog.describe(table).orElseThrow();
        tables.add(
            new Recording.Table(
                table.table(),
                schema.key(),
                schema.hiddenColumns(),
                schema.columns().stream()
                    .map(
                        column ->
                            Arrays.asList(column.name(), column.mysqlType(), column.charset()))
                    .toList(),
                rows(schema)));
      }
    }
    return tables;
  }

  private List<List<String>> rows(TableSchema schema) throws SQLException {
    StreamedRows result =
        session.stream(
            "SELECT %s FROM %s"
                .formatted(
                    String.join(", ", SnapshotEncoder.selections(schema)),
                    schema.table().quoted()));
    List<List<String>> rows = new ArrayList<>();
    while (result.next()) {
      List<String> cells = new ArrayList<>();
      for (Column column : schema.columns()) {
        byte[] cell = result.cell(cells.size());
        boolean isBinary = column.type().kind() == ValueType.Kind.BINARY;
        cells.add(
            cell == null
                ? null
                : Recording.shorten(
                    isBinary ? HexFormat.of().formatHex(cell) : new String(cell, UTF_8)));
      }
      rows.add(cells);
    }
    result.finish();
    return rows;
  }
}
