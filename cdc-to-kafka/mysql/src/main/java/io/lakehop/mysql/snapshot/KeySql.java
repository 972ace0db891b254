package io.lakehop.mysql.snapshot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import io.lakehop.model.error.TableProblem;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState.KeyRange;
import io.lakehop.mysql.connect.MySqlSession;
import io.lakehop.mysql.connect.StreamedRows;
import io.lakehop.mysql.encode.SnapshotEncoder;
import io.lakehop.mysql.mask.BoundCipher;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.MySqlType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Builds the queries that walk a table in key order. Only MySQL ever compares two keys, so its
 * collations hold. A chunk bound is stored as SQL literals of digits or hex, which no value can
 * break out of. The literal of a hashed column is stored encrypted.
 */
public final class KeySql {
  private static final Pattern PLAIN = Pattern.compile("[0-9eE+\\-:. ]+");

  private static final JsonFactory JSON = new JsonFactory();

  private final TableSchema schema;
  private final List<Column> key;
  private final List<String> selections = new ArrayList<>();
  private final int[] boundColumns;
  private final @Nullable BoundCipher cipher;

  public KeySql(TableSchema schema, @Nullable HashKey hashKey) {
    this.cipher = hashKey == null ? null : new BoundCipher(hashKey);
    this.schema = schema;
    this.key = schema.keyColumns();
    selections.addAll(SnapshotEncoder.selections(schema));
    this.boundColumns = new int[key.size()];
    for (int i = 0; i < key.size(); i++) {
      String selection = boundSelection(key.get(i));
      if (!selections.contains(selection)) {
        selections.add(selection);
      }
      boundColumns[i] = selections.indexOf(selection);
    }
  }

  /** Selects a range's rows, followed by whatever {@link #keyCells} needs. */
  String rows(KeyRange range) {
    return select(selections, range);
  }

  /** Whether MySQL can find a row by its key as the topic spells it. */
  public boolean canLookUp() {
    return canLookUp(key);
  }

  /** Whether MySQL can find rows by these columns' values as the topic spells them. */
  public static boolean canLookUp(List<Column> columns) {
    return columns.stream().allMatch(column -> column.mask() == null && isFoundByText(column));
  }

  private static boolean isFoundByText(Column column) {
    return switch (MySqlType.of(column).family()) {
      case FLOAT, DOUBLE, JSON -> false;
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, BIT, DECIMAL, DATE, DATETIME -> true;
      case TIMESTAMP, TIME, TEXT, ENUM, SET, UUID, INET4, INET6, PADDED_BYTES, BYTES -> true;
    };
  }

  /** Selects the rows with these keys or keys that collate equal; with no keys, all rows. */
  public String rowsAmong(List<byte[]> keys) {
    return rowsAmong(key, keys);
  }

  /** Like {@link #rowsAmong(List)}, for JSON objects or arrays of the values of any columns. */
  String rowsAmong(List<Column> columns, List<byte[]> values) {
    String condition =
        values.stream().map(json -> equalTo(columns, json)).collect(Collectors.joining(" OR "));
    return selectAll(selections) + (values.isEmpty() ? "" : " WHERE " + condition);
  }

  private String equalTo(List<Column> columns, byte[] json) {
    StringJoiner all = new StringJoiner(" AND ", "(", ")");
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      for (Column column : columns) {
        parser.nextValue();
        all.add(TableName.quote(column.name()) + " = " + valueOf(column, parser));
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return all.toString();
  }

  private String valueOf(Column column, JsonParser value) throws IOException {
    if (value.currentToken().isBoolean()) {
      return value.getText();
    }
    byte[] text = value.getText().getBytes(UTF_8);
    return switch (MySqlType.of(column).family()) {
      case TEXT, ENUM, SET -> "_utf8mb4 x'" + HexFormat.of().formatHex(text) + "'";
      case PADDED_BYTES, BYTES -> literal(column, value.getBinaryValue());
      case TIMESTAMP -> literal(column, value.getText().replace("Z", "").getBytes(UTF_8));
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, BIT, DECIMAL -> literal(column, text);
      case FLOAT, DOUBLE, DATE, DATETIME, TIME, JSON, UUID, INET4, INET6 -> literal(column, text);
    };
  }

  /** The bound after the first {@code rows} rows of a range; empty if the range has fewer. */
  List<String> boundary(MySqlSession session, KeyRange range, long rows) throws SQLException {
    String query =
        select(key.stream().map(KeySql::boundSelection).toList(), range)
            + " LIMIT 1 OFFSET "
            + (rows - 1);
    StreamedRows row = session.stream(query);
    List<String> bound =
        row.next() ? bound(cells(row, IntStream.range(0, key.size()).toArray())) : List.of();
    row.finish();
    return bound;
  }

  /** Removes MySQL's message from a failure if it could quote the bound of a hashed key. */
  public SQLException withoutBounds(SQLException failure) {
    if (key.stream().allMatch(column -> column.mask() == null)
        || String.valueOf(failure.getSQLState()).startsWith("08")) {
      return failure;
    }
    return new SQLException(
        "error " + failure.getErrorCode(), failure.getSQLState(), failure.getErrorCode());
  }

  byte[][] keyCells(StreamedRows row) {
    return cells(row, boundColumns);
  }

  private static byte[][] cells(StreamedRows row, int[] columns) {
    byte[][] cells = new byte[columns.length][];
    for (int i = 0; i < cells.length; i++) {
      cells[i] = row.cell(columns[i]);
    }
    return cells;
  }

  List<String> bound(byte[][] cells) {
    return IntStream.range(0, cells.length)
        .mapToObj(i -> stored(key.get(i), literal(key.get(i), cells[i])))
        .toList();
  }

  private String stored(Column column, String literal) {
    return column.mask() == null ? literal : requireNonNull(cipher).encrypt(literal);
  }

  private String decrypted(Column column, String stored) {
    return column.mask() == null ? stored : requireNonNull(cipher).decrypt(stored);
  }

  String where(KeyRange range) {
    StringJoiner where = new StringJoiner(" AND ", " WHERE ", "").setEmptyValue("");
    if (!range.after().isEmpty()) {
      where.add(compare(range.after(), 0, ">", ">"));
    }
    if (!range.upTo().isEmpty()) {
      where.add(compare(range.upTo(), 0, "<", "<="));
    }
    return where.toString();
  }

  private String selectAll(List<String> what) {
    return "SELECT " + String.join(", ", what) + " FROM " + schema.table().quoted();
  }

  private String select(List<String> what, KeyRange range) {
    return selectAll(what)
        + where(range)
        + " ORDER BY "
        + schema.key().stream().map(TableName::quote).collect(Collectors.joining(", "));
  }

  /** Spelled out column by column, because MySQL scans the whole index for a row comparison. */
  private String compare(List<String> bound, int from, String strictly, String finalOperator) {
    String name = TableName.quote(key.get(from).name());
    String literal = decrypted(key.get(from), bound.get(from));
    if (from == key.size() - 1) {
      return name + " " + finalOperator + " " + literal;
    }
    return "(%s %s %s OR (%s = %s AND %s))"
        .formatted(
            name,
            strictly,
            literal,
            name,
            literal,
            compare(bound, from + 1, strictly, finalOperator));
  }

  /** ENUM and SET sort by their numbers, and text must come back in its own character set. */
  private static String boundSelection(Column column) {
    String name = TableName.quote(column.name());
    String usual = SnapshotEncoder.selection(column);
    return switch (MySqlType.of(column).family()) {
      case ENUM, SET -> "CAST(" + name + " AS UNSIGNED)";
      case TEXT ->
          requireNonNull(column.charset()).startsWith("utf8")
              ? name
              : "CAST(" + name + " AS BINARY)";
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, BIT, DECIMAL, FLOAT, DOUBLE -> usual;
      case DATE, DATETIME, TIMESTAMP, TIME, JSON, UUID, INET4, INET6, PADDED_BYTES, BYTES -> usual;
    };
  }

  private String literal(Column column, byte @Nullable [] cell) {
    if (cell == null) {
      throw TableProblem.nullKey(schema.table(), column.name());
    }
    String hex = "x'" + HexFormat.of().formatHex(cell) + "'";
    return switch (MySqlType.of(column).family()) {
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, BIT, DECIMAL, ENUM, SET -> plain(cell);
      case FLOAT, DOUBLE -> plain(cell) + (plain(cell).contains("e") ? "" : "e0");
      case DATE, DATETIME, TIMESTAMP, TIME -> "'" + plain(cell) + "'";
      case TEXT -> "_" + column.charset() + " " + hex;
      case JSON, UUID, INET4, INET6 -> "_utf8mb4 " + hex;
      case PADDED_BYTES, BYTES -> "_binary " + hex;
    };
  }

  private static String plain(byte[] cell) {
    String text = new String(cell, ISO_8859_1);
    if (!PLAIN.matcher(text).matches()) {
      throw new IllegalStateException("A key column no longer has its type");
    }
    return text;
  }
}
