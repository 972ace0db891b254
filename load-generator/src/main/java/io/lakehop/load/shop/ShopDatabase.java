package io.lakehop.load.shop;

import static io.lakehop.model.schema.TableName.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.error.LakehopException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;

/**
 * A database that the generator created, locked against other generators until it is closed. Every
 * connection that writes comes from here.
 *
 * <p>A database counts as the generator's if this call created it, which CREATE DATABASE decides
 * atomically, or if the shop's tables in it carry the generator's comment. The comment holds the
 * database's name, so a table that was copied elsewhere proves nothing. A run that dies before its
 * first table leaves an empty database, which is then refused like anyone else's.
 */
final class ShopDatabase implements AutoCloseable {
  private static final int DATABASE_EXISTS = 1007;
  private static final int SYSTEM_DATABASE = 3552;

  /** Long enough for the server to notice that an earlier run has closed its connection. */
  private static final int LOCK_WAIT_SECONDS = 2;

  private final ShopServer server;
  private final String name;
  private final Connection connection;
  private final List<Connection> writers = new ArrayList<>();

  private ShopDatabase(ShopServer server, String name, Connection connection) {
    this.server = server;
    this.name = name;
    this.connection = connection;
  }

  static ShopDatabase open(ShopServer server, String name, ShopShape shape) throws SQLException {
    ShopDatabase database = new ShopDatabase(server, name, server.connect());
    try {
      database.lock();
      database.claim(shape);
      return database;
    } catch (SQLException | RuntimeException e) {
      database.close();
      throw e;
    }
  }

  /** Opens a connection without autocommit, which is closed with this database. */
  Connection connectWriter() throws SQLException {
    Connection writer = server.connect();
    writers.add(writer);
    execute(writer, "USE " + quote(name));
    writer.setAutoCommit(false);
    return writer;
  }

  long rowCount(ShopTable table) throws SQLException {
    return number("SELECT COUNT(*) FROM " + table.sqlName());
  }

  /** Returns 0 for an empty table. */
  long highestId(ShopTable table) throws SQLException {
    return number("SELECT COALESCE(MAX(id), 0) FROM " + table.sqlName());
  }

  private void lock() throws SQLException {
    // A lock's name has a tighter length limit than a database's.
    UUID digest = UUID.nameUUIDFromBytes(name.toLowerCase(Locale.ROOT).getBytes(UTF_8));
    if (number("SELECT GET_LOCK('lakehop-load-%s', %s)".formatted(digest, LOCK_WAIT_SECONDS))
        != 1) {
      throw LakehopException.setup(
          "Another load generator is writing to %s at %s. Stop it, or name another database."
              .formatted(quote(name), server.address()));
    }
  }

  private void claim(ShopShape shape) throws SQLException {
    boolean created = create();
    execute(connection, "USE " + quote(name));
    String comment = "Sample data of lakehop load in " + name;
    List<ShopTable> missing = new ArrayList<>();
    for (ShopTable table : shape.allTables()) {
      List<String> comments = commentsOf(table);
      if (comments.isEmpty()) {
        missing.add(table);
      } else if (!comments.equals(List.of(comment))) {
        throw notOurs();
      }
    }
    if (!created && missing.size() == shape.allTables().size()) {
      throw notOurs();
    }
    if (shape.isWide()
        && number(
                "SELECT COUNT(*) FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name LIKE 'orders%' AND column_name = 'note' AND data_type = 'varchar'")
            > 0) {
      throw LakehopException.usage(
          "The orders in %s were created without --row-bytes, and have no room for wide rows. Name a database that does not exist yet."
              .formatted(quote(name)));
    }
    for (ShopTable table : missing) {
      try (PreparedStatement statement = connection.prepareStatement(table.create(shape))) {
        statement.setString(1, comment);
        statement.execute();
      }
    }
  }

  private boolean create() throws SQLException {
    try {
      execute(connection, "CREATE DATABASE " + quote(name) + " CHARACTER SET utf8mb4");
      return true;
    } catch (SQLException e) {
      if (e.getErrorCode() == DATABASE_EXISTS || e.getErrorCode() == SYSTEM_DATABASE) {
        return false;
      }
      throw e;
    }
  }

  private List<String> commentsOf(ShopTable table) throws SQLException {
    String sql =
        "SELECT table_comment FROM information_schema.tables"
            + " WHERE table_schema = DATABASE() AND table_name = ?";
    try (PreparedStatement statement = connection.prepareStatement(sql)) {
      statement.setString(1, table.sqlName());
      try (ResultSet rows = statement.executeQuery()) {
        List<String> comments = new ArrayList<>();
        while (rows.next()) {
          comments.add(rows.getString(1));
        }
        return comments;
      }
    }
  }

  private LakehopException notOurs() {
    return LakehopException.setup(
        ("The database %s at %s exists, and is not marked as the load generator's, so nothing was"
                + " written to it. Name a database that does not exist yet.")
            .formatted(quote(name), server.address()));
  }

  private long number(String sql) throws SQLException {
    try (Statement statement = connection.createStatement();
        ResultSet rows = statement.executeQuery(sql)) {
      rows.next();
      return rows.getLong(1);
    }
  }

  private static void execute(Connection connection, String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      // Braces in a name must not be read as JDBC escapes.
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    }
  }

  /** The server rolls back what was not committed. */
  @Override
  public void close() throws SQLException {
    for (Connection writer : writers) {
      writer.abort(Runnable::run);
    }
    connection.close();
  }
}
