package io.lakehop.verify.compare;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.lakehop.model.config.RowFilter;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.MySqlType;
import io.lakehop.mysql.snapshot.ChunkSplitter;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Reads a MySQL table for comparison. It shares no code with hop 1's encoders, so that their faults
 * show: values come over the binary protocol, through the driver and {@code java.time}.
 */
final class MySqlRows implements RowSource {
  private static final int KEYS_PER_QUERY = 200;

  private final MySqlReader reader;
  private final TableSchema schema;
  private final @Nullable HashKey hashKey;

  private final @Nullable RowFilter filter;

  MySqlRows(MySqlReader reader, TableSchema schema, @Nullable RowFilter filter) {
    this.filter = filter;
    this.reader = reader;
    this.schema = schema;
    this.hashKey = HashKey.of(schema, reader.config());
  }

  TableSchema schema() {
    return schema;
  }

  /** Under a rate limit it reads chunks of about a second, so that DDL is not held up for long. */
  @Override
  public void scan(Consumer<TextRow> each) throws SQLException {
    MySqlReader.Link link = reader.forScan(schema.table());
    long rate = reader.config().rowsPerSecond();
    if (rate == 0 || !reader.catalog().isKeyIndexed(schema)) {
      query(link, "", List.of(), each);
      return;
    }
    ChunkSplitter chunks = new ChunkSplitter(link.session(), schema, hashKey, rate);
    while (chunks.hasNext()) {
      query(link, chunks.next(), List.of(), each);
    }
  }

  private void query(
      MySqlReader.Link link, String where, List<Object> parameters, Consumer<TextRow> each) {
    try (PreparedStatement query = link.rows().prepareStatement(select() + where)) {
      for (int i = 0; i < parameters.size(); i++) {
        query.setObject(i + 1, parameters.get(i));
      }
      query.setFetchSize(Integer.MIN_VALUE);
      try (ResultSet result = query.executeQuery()) {
        read(result, each);
      }
    } catch (SQLException e) {
      throw link.session().explain(e);
    }
  }

  /** Gives the rows with these keys, and any whose key is equal under the column's collation. */
  @Override
  public void lookUp(Collection<List<String>> keys, Consumer<TextRow> each) throws SQLException {
    List<Column> key = schema.keyColumns();
    // MySQL can't look up a row by a masked key's hash.
    if (!keys.isEmpty() && key.stream().anyMatch(column -> column.mask() != null)) {
      query(reader.primary(), "", List.of(), each);
      return;
    }
    String match =
        key.stream()
            .map(column -> TableName.quote(column.name()) + " = ?")
            .collect(Collectors.joining(" AND ", "(", ")"));
    List<List<String>> all = List.copyOf(keys);
    for (int from = 0; from < all.size(); from += KEYS_PER_QUERY) {
      List<List<String>> batch = all.subList(from, Math.min(all.size(), from + KEYS_PER_QUERY));
      List<Object> parameters = new ArrayList<>();
      for (List<String> values : batch) {
        for (int i = 0; i < key.size(); i++) {
          parameters.add(parameter(key.get(i), values.get(i)));
        }
      }
      String anyKey = String.join(" OR ", Collections.nCopies(batch.size(), match));
      query(reader.primary(), " WHERE " + anyKey, parameters, each);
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
      case DATE, STRING, ARRAY, MAP, ROW -> text;
      case BINARY -> HexFormat.of().parseHex(text);
    };
  }

  private String select() {
    return schema.columns().stream()
        .map(MySqlRows::expression)
        .collect(Collectors.joining(", ", "SELECT ", " FROM " + schema.table().quoted()));
  }

  private static String expression(Column column) {
    String name = TableName.quote(column.name());
    boolean temporal =
        column.mysqlType().startsWith("date") || column.mysqlType().startsWith("time");
    return column.mask() == Mask.NULL ? "NULL" : temporal ? "CAST(" + name + " AS CHAR)" : name;
  }

  private void read(ResultSet result, Consumer<TextRow> each) throws SQLException {
    List<Column> columns = schema.columns();
    int[] key = schema.keyPositions();
    int[] tested = filter == null ? new int[0] : filter.positions();
    @Nullable String[] values = new String[tested.length];
    while (result.next()) {
      reader.limit().take(() -> {});
      @Nullable String[] cells = new String[columns.size()];
      for (int i = 0; i < cells.length; i++) {
        Column column = columns.get(i);
        Object value =
            column.mask() == null ? value(result, i + 1, column) : masked(result, i + 1, column);
        cells[i] = value == null || result.wasNull() ? null : IcebergRows.text(value);
      }
      for (int i = 0; i < tested.length; i++) {
        values[i] = cells[tested[i]];
      }
      if (filter == null || filter.keeps(values)) {
        each.accept(TextRow.of(cells, key, ""));
      }
    }
  }

  private @Nullable String masked(ResultSet result, int index, Column column) throws SQLException {
    byte[] bytes = result.getBytes(index);
    if (bytes == null) {
      return null;
    }
    String text =
        switch (MySqlType.of(column).family()) {
          case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, DECIMAL ->
              plain(result.getBigDecimal(index));
          case BIT -> new BigInteger(1, bytes).toString();
          case FLOAT -> plain(new BigDecimal(NumberOutput.toString(result.getFloat(index), true)));
          case DOUBLE ->
              plain(new BigDecimal(NumberOutput.toString(result.getDouble(index), true)));
          case DATE, DATETIME, TIMESTAMP, TIME ->
              result.getString(index).replaceFirst("(?:\\.0+|(\\.\\d*[1-9])0+)$", "$1");
          case TEXT, ENUM, SET, JSON, UUID, INET4, INET6 -> result.getString(index);
          case PADDED_BYTES, BYTES -> null;
        };
    return requireNonNull(hashKey).hash(text == null ? bytes : text.getBytes(UTF_8));
  }

  private static String plain(BigDecimal number) {
    return number.stripTrailingZeros().toPlainString();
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
      case DATE -> nullIfInvalid(result.getString(index), MySqlRows::date);
      case TIMESTAMP, TIMESTAMPTZ -> nullIfInvalid(result.getString(index), MySqlRows::dateTime);
      case STRING ->
          column.mysqlType().startsWith("decimal")
              ? result.getBigDecimal(index)
              : result.getString(index);
      case BINARY -> result.getBytes(index);
      case ARRAY, MAP, ROW -> throw new IllegalArgumentException("MySQL has no nested types");
    };
  }

  private static @Nullable Object nullIfInvalid(
      @Nullable String date, Function<String, Object> parser) {
    try {
      return date == null ? null : parser.apply(date);
    } catch (DateTimeException e) {
      return null;
    }
  }

  /**
   * MySQL's digits stand at fixed places. A formatter would take a fifth of a comparison's time.
   */
  private static LocalDate date(String text) {
    return LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10));
  }

  private static LocalDateTime dateTime(String text) {
    int nanos = 0;
    for (int at = 20; at < 29; at++) {
      nanos = nanos * 10 + (at < text.length() ? digits(text, at, at + 1) : 0);
    }
    return date(text)
        .atTime(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19), nanos);
  }

  private static int digits(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }
}
