package io.lakehop.cli.verify;

import io.lakehop.cdc.server.MySqlSession;
import io.lakehop.contract.config.MySqlConfig;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.TableName;
import io.lakehop.contract.wire.TableSchema;
import io.lakehop.contract.wire.ValueType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.format.DateTimeParseException;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a table for comparison. It shares nothing with hop 1's encoders: values come over the
 * binary protocol, through the driver's own conversions and {@code java.time}.
 */
record MySqlRows(Connection connection, TableSchema schema) implements Rows {
  private static final int KEYS_PER_QUERY = 200;

  static Connection connect(MySqlConfig config) throws SQLException {
    Properties properties = config.jdbcProperties();
    properties.setProperty("useServerPrepStmts", "true");
    properties.setProperty("emulateUnsupportedPstmts", "false");
    properties.setProperty("characterSetResults", "UTF-8");
    properties.setProperty("tinyInt1isBit", "false");
    properties.setProperty("yearIsDateType", "false");
    Connection connection = DriverManager.getConnection(config.jdbcUrl(), properties);
    MySqlSession.neutralize(connection);
    return connection;
  }

  @Override
  public void scan(Consumer<Row> each) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(select())) {
      query.setFetchSize(Integer.MIN_VALUE);
      read(query, each);
    }
  }

  /** Gives the rows with these keys, and any others that the key's collation takes for the same. */
  @Override
  public void lookUp(Collection<List<String>> keys, Consumer<Row> each) throws SQLException {
    List<Column> key = schema.keyColumns();
    String match =
        key.stream()
            .map(column -> TableName.quote(column.name()) + " = ?")
            .collect(Collectors.joining(" AND ", "(", ")"));
    List<List<String>> all = List.copyOf(keys);
    for (int from = 0; from < all.size(); from += KEYS_PER_QUERY) {
      List<List<String>> batch = all.subList(from, Math.min(all.size(), from + KEYS_PER_QUERY));
      try (PreparedStatement query =
          connection.prepareStatement(
              select()
                  + " WHERE "
                  + String.join(" OR ", Collections.nCopies(batch.size(), match)))) {
        int parameter = 1;
        for (List<String> values : batch) {
          for (int i = 0; i < key.size(); i++) {
            query.setObject(parameter++, parameter(key.get(i), values.get(i)));
          }
        }
        query.setFetchSize(Integer.MIN_VALUE);
        read(query, each);
      }
    }
  }

  private static Object parameter(Column column, String text) {
    return switch (column.type().kind()) {
      case BOOLEAN -> Boolean.parseBoolean(text) ? 1 : 0;
      case INT, LONG -> Long.parseLong(text);
      case DECIMAL -> new BigDecimal(text);
      case FLOAT -> (double) Float.parseFloat(text);
      case DOUBLE -> Double.parseDouble(text);
      case TIMESTAMP, TIMESTAMPTZ -> text.replace('T', ' ');
      case DATE, STRING -> text;
      case BINARY -> HexFormat.of().parseHex(text);
    };
  }

  private String select() {
    return schema.columns().stream()
        .map(
            column ->
                isTemporal(column)
                    ? "CAST(" + TableName.quote(column.name()) + " AS CHAR)"
                    : TableName.quote(column.name()))
        .collect(Collectors.joining(", ", "SELECT ", " FROM " + schema.table().quoted()));
  }

  private static boolean isTemporal(Column column) {
    return column.mysqlType().startsWith("date") || column.mysqlType().startsWith("time");
  }

  private void read(PreparedStatement query, Consumer<Row> each) throws SQLException {
    List<Column> columns = schema.columns();
    int[] key = schema.keyPositions();
    try (ResultSet result = query.executeQuery()) {
      while (result.next()) {
        @Nullable String[] cells = new String[columns.size()];
        for (int i = 0; i < cells.length; i++) {
          Object value = value(result, i + 1, columns.get(i));
          cells[i] = value == null || result.wasNull() ? null : LakeRows.text(value);
        }
        each.accept(Row.of(cells, key, ""));
      }
    }
  }

  private static @Nullable Object value(ResultSet result, int index, Column column)
      throws SQLException {
    if (column.mysqlType().startsWith("bit")) {
      byte[] bits = result.getBytes(index);
      BigInteger number = new BigInteger(1, bits == null ? new byte[0] : bits);
      return column.type().kind() == ValueType.Kind.BOOLEAN ? number.testBit(0) : number;
    }
    return switch (column.type().kind()) {
      case BOOLEAN, INT, LONG -> result.getLong(index);
      case FLOAT -> result.getFloat(index);
      case DOUBLE -> result.getDouble(index);
      case DECIMAL -> result.getBigDecimal(index);
      case DATE -> possible(result.getString(index), LocalDate::parse);
      case TIMESTAMP, TIMESTAMPTZ ->
          possible(result.getString(index), text -> LocalDateTime.parse(text.replace(' ', 'T')));
      case STRING ->
          column.mysqlType().startsWith("decimal")
              ? result.getBigDecimal(index)
              : result.getString(index);
      case BINARY -> result.getBytes(index);
    };
  }

  private static @Nullable Object possible(@Nullable String date, Function<String, Object> parser) {
    try {
      return date == null ? null : parser.apply(date);
    } catch (DateTimeParseException e) {
      return null;
    }
  }
}
