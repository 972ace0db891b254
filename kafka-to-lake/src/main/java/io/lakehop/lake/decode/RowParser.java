package io.lakehop.lake.decode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParseException;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import io.lakehop.contract.kafka.KafkaClients;
import io.lakehop.contract.wire.Column;
import io.lakehop.contract.wire.ValueType;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import org.apache.iceberg.StructLike;

/** Reads JSON objects of known columns into Iceberg's internal values. It guesses nothing. */
public final class RowParser {
  /** The position of a column whose values are left out. */
  static final int NOWHERE = -1;

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(KafkaClients.MAX_RECORD_BYTES)
                  .build())
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .build();
  private static final long MICROS_PER_DAY = Duration.ofDays(1).toNanos() / 1000;

  private final Column[] columns;
  private final int[] positions;

  /** Each column's value goes to the given position of a row. */
  public RowParser(List<Column> columns, int[] positions) {
    this.columns = columns.toArray(Column[]::new);
    this.positions = positions.clone();
  }

  /**
   * Fills a row.
   *
   * @throws IOException if the JSON is not exactly these columns, in order; its message has no
   *     value
   */
  public void parse(byte[] json, StructLike row) throws IOException {
    int column = 0;
    try (JsonParser parser = JSON.createParser(json)) {
      parser.nextToken();
      for (; column < columns.length; column++) {
        if (!columns[column].name().equals(parser.nextFieldName())) {
          throw new JsonParseException("another field");
        }
        boolean isNull = parser.nextToken() == JsonToken.VALUE_NULL;
        if (positions[column] != NOWHERE) {
          row.set(positions[column], isNull ? null : value(parser, columns[column].type()));
        }
      }
      if (parser.nextToken() != JsonToken.END_OBJECT) {
        throw new JsonParseException("more fields");
      }
    } catch (IOException | ArithmeticException | DateTimeException | IllegalArgumentException e) {
      throw new IOException(
          column < columns.length
              ? "it has no " + columns[column].type() + " for column " + columns[column].name()
              : "it has more than the table's columns");
    }
  }

  private static Object value(JsonParser parser, ValueType type) throws IOException {
    return switch (type.kind()) {
      case BOOLEAN -> parser.getBooleanValue();
      case INT -> parser.getIntValue();
      case LONG -> parser.getLongValue();
      case FLOAT -> parser.getFloatValue();
      case DOUBLE -> parser.getDoubleValue();
      case DECIMAL -> decimal(parser.getDecimalValue(), type);
      case DATE -> (int) day(text(parser));
      case TIMESTAMP, TIMESTAMPTZ -> micros(text(parser));
      case STRING -> text(parser);
      case BINARY -> ByteBuffer.wrap(parser.getBinaryValue());
    };
  }

  private static String text(JsonParser parser) throws IOException {
    if (parser.currentToken() != JsonToken.VALUE_STRING) {
      throw new JsonParseException("not text");
    }
    return parser.getText();
  }

  private static BigDecimal decimal(BigDecimal value, ValueType type) {
    if (value.scale() != type.scale() || value.precision() > type.precision()) {
      throw new ArithmeticException("does not fit");
    }
    return value;
  }

  private static long day(String text) {
    return LocalDate.of(digits(text, 0, 4), digits(text, 5, 7), digits(text, 8, 10)).toEpochDay();
  }

  private static long micros(String text) {
    long micros =
        LocalTime.of(digits(text, 11, 13), digits(text, 14, 16), digits(text, 17, 19)).toNanoOfDay()
            / 1000;
    int end = text.endsWith("Z") ? text.length() - 1 : text.length();
    int weight = 100_000;
    for (int at = 20; at < end; at++, weight /= 10) {
      micros += (long) digits(text, at, at + 1) * weight;
    }
    return day(text) * MICROS_PER_DAY + micros;
  }

  private static int digits(String text, int from, int to) {
    if (to > text.length()) {
      throw new NumberFormatException("too short");
    }
    return Integer.parseUnsignedInt(text, from, to, 10);
  }
}
