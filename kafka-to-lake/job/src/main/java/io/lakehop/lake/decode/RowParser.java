package io.lakehop.lake.decode;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.SerializedString;
import io.lakehop.iceberg.table.TableLayout;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.StructLike;

/**
 * Parses the JSON keys and rows that Lakehop writes into Iceberg's internal values. It is strict:
 * an object must have exactly the given columns, in order and with their types. Not thread-safe.
 */
public final class RowParser {
  /** The position of a column whose values are left out. */
  static final int NOWHERE = -1;

  private final JsonRecordParser input = new JsonRecordParser();
  private final StreamColumn[] columns;
  private final SerializedString[] names;
  private final int[] positions;
  private final int[] widened;

  /** Each column's value goes to the given position of a row. */
  public RowParser(List<Column> columns, int[] positions) {
    this.columns =
        columns.stream()
            .map(
                column ->
                    new StreamColumn(
                        column.name(),
                        isWidenedFloat(column) ? ValueType.of(ValueType.Kind.FLOAT) : column.type(),
                        StreamColumn.Form.USUAL))
            .toArray(StreamColumn[]::new);
    this.widened =
        IntStream.range(0, positions.length)
            .filter(i -> isWidenedFloat(columns.get(i)) && positions[i] != NOWHERE)
            .map(i -> positions[i])
            .toArray();
    this.names =
        columns.stream()
            .map(column -> new SerializedString(column.name()))
            .toArray(SerializedString[]::new);
    this.positions = positions.clone();
  }

  /** A FLOAT's shortest text would give another value if it were read as a double. */
  private static boolean isWidenedFloat(Column column) {
    return column.isFloat() && column.type().kind() == ValueType.Kind.DOUBLE;
  }

  private static boolean fits(JsonParser parser, JsonToken token, ValueType type)
      throws IOException {
    return switch (type.kind()) {
      case BOOLEAN -> token.isBoolean();
      case INT, LONG, DECIMAL -> token.isNumeric();
      case FLOAT, DOUBLE ->
          token.isNumeric() || List.of("NaN", "Infinity", "-Infinity").contains(parser.getText());
      case DATE, TIMESTAMP, TIMESTAMPTZ, STRING, BINARY -> token == JsonToken.VALUE_STRING;
      case ARRAY, MAP, ROW -> false;
    };
  }

  /** Fills a row. A failure's message quotes no value. */
  public void parse(byte[] json, int from, int to, StructLike row) throws IOException {
    int i = 0;
    boolean isWhole;
    try {
      JsonParser parser = input.open(json, from, to);
      while (i < columns.length && read(parser, i, row)) {
        i++;
      }
      isWhole = i == columns.length && parser.nextToken() != null && input.finish(parser);
    } catch (IOException | BadRecord e) {
      throw lacks(Math.min(i, columns.length - 1));
    }
    if (!isWhole) {
      throw i < columns.length ? lacks(i) : new IOException("it has more than the table's columns");
    }
    for (int position : widened) {
      TableLayout.widen(row, position);
    }
  }

  private boolean read(JsonParser parser, int column, StructLike row)
      throws IOException, BadRecord {
    if (!parser.nextFieldName(names[column])) {
      return false;
    }
    JsonToken token = parser.nextToken();
    if (positions[column] == NOWHERE) {
      return token.isScalarValue();
    }
    boolean isNull = token == JsonToken.VALUE_NULL;
    if (!isNull && !fits(parser, token, columns[column].type())) {
      return false;
    }
    row.set(positions[column], isNull ? null : input.cell(parser, token, columns[column]));
    return true;
  }

  private IOException lacks(int column) {
    return new IOException(
        "it has no " + columns[column].type() + " for column " + columns[column].name());
  }
}
