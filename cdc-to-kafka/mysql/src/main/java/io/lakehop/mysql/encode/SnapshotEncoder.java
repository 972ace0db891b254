package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.Objects.requireNonNull;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.mysql.connect.TextRow;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.MySqlType;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Encodes the rows of a snapshot query as JSON, from the bytes of MySQL's text protocol. Most cells
 * are copied unchanged. An instance serves one schema and one thread.
 */
public final class SnapshotEncoder {
  private final RowWriter writer;
  private final CellWriter[] cells;
  private final int[] legacyKeys;

  private interface CellWriter {
    void write(byte[] text, JsonBuffer out);
  }

  public SnapshotEncoder(TableSchema schema, int maxRowBytes, @Nullable HashKey hashKey) {
    this.writer = new RowWriter(schema, maxRowBytes, hashKey);
    this.cells = schema.columns().stream().map(SnapshotEncoder::compile).toArray(CellWriter[]::new);
    this.legacyKeys = legacyKeys(schema).mapToInt(schema.columns()::indexOf).toArray();
  }

  /** Selects each column, then whether each legacy-charset key converts to Unicode and back. */
  public static List<String> selections(TableSchema schema) {
    return Stream.concat(
            schema.columns().stream().map(SnapshotEncoder::selection),
            legacyKeys(schema)
                .map(
                    column ->
                        "HEX(%1$s) = HEX(CONVERT(CONVERT(%1$s USING utf8mb4) USING %2$s))"
                            .formatted(
                                TableName.quote(column.name()),
                                TableName.quote(requireNonNull(column.charset())))))
        .toList();
  }

  /** Leaves out latin1, in which every byte has its own Unicode character. */
  private static Stream<Column> legacyKeys(TableSchema schema) {
    return schema.keyColumns().stream()
        .filter(column -> MySqlType.of(column).family() == MySqlType.Family.TEXT)
        .filter(column -> !requireNonNull(column.charset()).matches("utf8.*|latin1"));
  }

  /** What to select for a column. MySQL prints a FLOAT to six digits unless it is made a DOUBLE. */
  public static String selection(Column column) {
    if (column.mask() == Mask.NULL) {
      return "NULL";
    }
    String name = TableName.quote(column.name());
    return switch (MySqlType.of(column).family()) {
      case FLOAT, DOUBLE -> name + " * 1e0";
      case BIT -> "CAST(" + name + " AS UNSIGNED)";
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, DECIMAL, DATE, DATETIME, TIMESTAMP, TIME ->
          name;
      case TEXT, ENUM, SET, JSON, UUID, INET4, INET6, PADDED_BYTES, BYTES -> name;
    };
  }

  /** The {@link RowCells cell} for a value of a column, as a snapshot's query would print it. */
  public static String cell(
      TableName table, Column column, byte[] text, @Nullable HashKey hashKey) {
    SnapshotEncoder encoder =
        new SnapshotEncoder(
            new TableSchema(table, 1, List.of(column), List.of(), 0), Integer.MAX_VALUE, hashKey);
    return RowCells.split(encoder.encode(any -> text).value(), 1)[0];
  }

  /** Encodes the current row, whose first columns are the schema's {@link #selections}. */
  public EncodedRow encode(TextRow row) {
    writer.beginRow();
    for (int column = 0; column < cells.length; column++) {
      byte[] text = row.cell(column);
      if (text == null) {
        writer.nullCell(column);
      } else {
        cells[column].write(text, writer.beginCell(column, text.length));
        writer.endCell(column);
      }
    }
    for (int i = 0; i < legacyKeys.length; i++) {
      if (requireNonNull(row.cell(cells.length + i))[0] != '1') {
        throw writer.lossyKey(legacyKeys[i]);
      }
    }
    return writer.row();
  }

  private static CellWriter compile(Column column) {
    return switch (MySqlType.of(column).family()) {
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, BIT, DECIMAL -> number(column.type().kind());
      case FLOAT -> (text, out) -> out.floating((float) parse(text));
      case DOUBLE -> (text, out) -> out.floating(parse(text));
      case DATE, DATETIME, TIMESTAMP -> (text, out) -> out.put('"').put(text).put('"');
      case TIME, TEXT, ENUM, SET, JSON, UUID, INET4, INET6 -> (text, out) -> out.string(text);
      case PADDED_BYTES, BYTES -> (bytes, out) -> out.base64(bytes);
    };
  }

  private static CellWriter number(ValueType.Kind kind) {
    return switch (kind) {
      case BOOLEAN -> (text, out) -> out.ascii(text[0] == '1' ? "true" : "false");
      case STRING -> (text, out) -> withoutZeroFill(text, out.put('"')).put('"');
      default -> SnapshotEncoder::withoutZeroFill;
    };
  }

  private static JsonBuffer withoutZeroFill(byte[] text, JsonBuffer out) {
    int from = 0;
    while (from + 1 < text.length && text[from] == '0' && text[from + 1] != '.') {
      from++;
    }
    return out.put(text, from, text.length - from);
  }

  private static double parse(byte[] text) {
    try {
      return Double.parseDouble(new String(text, ISO_8859_1));
    } catch (NumberFormatException e) {
      // The cause is left out: it quotes the value, which a rename may have made a concealed one.
      throw new IllegalStateException("A column no longer has its type");
    }
  }
}
