package io.lakehop.load;

import io.lakehop.load.shop.ShopServer;
import io.lakehop.stack.MySqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Looks at a server as root, past the generator. */
record Sql(MySqlServer mysql) {
  ShopServer root() {
    return new ShopServer("127.0.0.1", mysql.port(), "root", mysql.rootPassword());
  }

  void execute(String... statements) throws SQLException {
    try (Connection root = mysql.connect();
        Statement statement = root.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    }
  }

  /** Each row as its cells, joined by a bar. */
  List<String> rows(String sql) throws SQLException {
    try (Connection root = mysql.connect();
        Statement statement = root.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      List<String> rows = new ArrayList<>();
      while (result.next()) {
        StringJoiner row = new StringJoiner("|");
        for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
          row.add(result.getString(i));
        }
        rows.add(row.toString());
      }
      return rows;
    }
  }

  /** Every row of a shop, each after its table's name. */
  List<String> dump(String database) throws SQLException {
    List<String> rows = new ArrayList<>();
    for (String table : List.of("customers", "products", "orders")) {
      rows.addAll(rows("SELECT '%s', t.* FROM %s.%1$s t ORDER BY id".formatted(table, database)));
    }
    return rows;
  }
}
