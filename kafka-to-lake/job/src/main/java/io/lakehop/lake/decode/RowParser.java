package io.lakehop.lake.decode;

import io.lakehop.lake.decode.FlatJsonScanner.Token;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.StructLike;

/**
 * Parses the JSON keys and rows that Lakehop writes into Iceberg's internal values. It is strict:
 * an object must have exactly the given columns, in order and with their types. Not thread-safe.
 */
public final class RowParser {
  /** The position of a column whose values are left out. */
  static final int NOWHERE = -1;

  private final FlatJsonScanner object = new FlatJsonScanner();
  private final StreamColumn[] columns;
  private final byte[][] names;
  private final Token[] tokens;
  private final int[] positions;

  /** Each column's value goes to the given position of a row. */
  public RowParser(List<Column> columns, int[] positions) {
    this.columns =
        columns.stream()
            .map(column -> new StreamColumn(column.name(), column.type(), StreamColumn.Form.USUAL))
            .toArray(StreamColumn[]::new);
    this.names =
        columns.stream()
            .map(column -> FlatJsonScanner.quoted(column.name()))
            .toArray(byte[][]::new);
    this.tokens = columns.stream().map(column -> tokenOf(column.type())).toArray(Token[]::new);
    this.positions = positions.clone();
  }

  private static Token tokenOf(ValueType type) {
    return switch (type.kind()) {
      case BOOLEAN -> Token.BOOLEAN;
      case INT, LONG, FLOAT, DOUBLE, DECIMAL -> Token.NUMBER;
      case DATE, TIMESTAMP, TIMESTAMPTZ, STRING, BINARY -> Token.STRING;
    };
  }

  /** Fills a row, whose text values refer to the bytes. A failure's message quotes no value. */
  public void parse(byte[] json, int from, int to, StructLike row) throws IOException {
    if (!object.open(json, from, to)) {
      throw lacks(0);
    }
    for (int i = 0; i < columns.length; i++) {
      Token token =
          object.skipName(names[i]) || columns[i].name().equals(object.name())
              ? object.value()
              : Token.OTHER;
      if (token == Token.STRING && isFloating(columns[i].type()) && object.isNotFinite()) {
        token = Token.NUMBER;
      }
      if (token != Token.NULL
          && (positions[i] == NOWHERE ? token == Token.OTHER : token != tokens[i])) {
        throw lacks(i);
      }
      try {
        if (positions[i] != NOWHERE) {
          row.set(positions[i], token == Token.NULL ? null : object.cell(columns[i]));
        }
      } catch (BadRecord e) {
        throw lacks(i);
      }
    }
    if (!object.isClosed()) {
      throw new IOException("it has more than the table's columns");
    }
  }

  private static boolean isFloating(ValueType type) {
    return type.kind() == ValueType.Kind.FLOAT || type.kind() == ValueType.Kind.DOUBLE;
  }

  private IOException lacks(int column) {
    return new IOException(
        "it has no " + columns[column].type() + " for column " + columns[column].name());
  }
}
