package io.lakehop.lake.decode;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.io.NumberInput;
import io.lakehop.lake.format.BadRecord;
import io.lakehop.lake.format.Utf8;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.process.Quietly;
import io.lakehop.model.schema.ValueType;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.math.BigDecimal;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/**
 * Feeds one record after another to a single Jackson parser, which spares making a parser for each.
 * Not thread-safe.
 */
final class JsonRecordParser extends InputStream {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(StreamReadFeature.USE_FAST_BIG_NUMBER_PARSER)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();
  private static final OutputStream NOWHERE = OutputStream.nullOutputStream();
  private static final VarHandle WORDS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101_0101_0101_0101L;

  private final byte[] time = new byte[32];
  private @Nullable JsonParser parser;
  private boolean isBetweenRecords;
  private boolean isPlainAscii;
  private byte[] bytes = {};
  private int at;
  private int end;

  /** Returns the parser, just inside the record's object. */
  JsonParser open(byte[] json, int from, int to) throws IOException {
    if (parser == null || !isBetweenRecords) {
      Quietly.close(parser);
      parser = JSON.createParser(this);
    }
    isBetweenRecords = false;
    bytes = json;
    at = from;
    end = to;
    isPlainAscii = isPlainAscii();
    if (!(isPlainAscii || Utf8.isValid(json, from, to))
        || parser.nextToken() != JsonToken.START_OBJECT) {
      throw new IOException("it is no JSON object");
    }
    return parser;
  }

  /** Whether the record has only ASCII and no escape, so that its text needs no check. */
  private boolean isPlainAscii() {
    long special = 0;
    int next = at;
    for (; next + Long.BYTES <= end; next += Long.BYTES) {
      long word = (long) WORDS.get(bytes, next);
      special |= word | ((word ^ ('\\' * ONES)) - ONES);
    }
    for (; next < end; next++) {
      special |= bytes[next] == '\\' ? -1 : bytes[next];
    }
    return (special & (ONES << 7)) == 0;
  }

  /** Whether the parser is at the object's end, and only white space follows. */
  boolean finish(JsonParser json) throws IOException {
    if (json.currentToken() != JsonToken.END_OBJECT) {
      return false;
    }
    for (int next = at - json.releaseBuffered(NOWHERE); next < end; next++) {
      if (" \t\r\n".indexOf(bytes[next]) < 0) {
        return false;
      }
    }
    isBetweenRecords = true;
    return true;
  }

  /** The current value, which is no NULL and is not nested, converted to a column's type. */
  Object cell(JsonParser json, JsonToken token, StreamColumn column) throws IOException, BadRecord {
    ValueType type = column.type();
    Object value =
        switch (type.kind()) {
          case STRING -> isPlainAscii ? json.getText() : null;
          case INT -> token == JsonToken.VALUE_NUMBER_INT ? (Object) json.getIntValue() : null;
          case LONG -> token == JsonToken.VALUE_NUMBER_INT ? (Object) json.getLongValue() : null;
          case BOOLEAN -> token.isBoolean() ? (Object) (token == JsonToken.VALUE_TRUE) : null;
          case FLOAT, DOUBLE -> token.isNumeric() ? floating(json, type) : null;
          case DECIMAL -> token.isNumeric() ? decimal(json, type) : null;
          case DATE, TIMESTAMP, TIMESTAMPTZ -> time(json, column);
          case BINARY, ARRAY, MAP, ROW -> null;
        };
    if (value != null) {
      return value;
    }
    String text = json.getText();
    if (!isPlainAscii && Utf8.hasLoneSurrogate(text)) {
      throw new BadRecord("it holds half of a surrogate pair");
    }
    return type.kind() == ValueType.Kind.STRING ? text : ValueParser.parse(column, text);
  }

  private static @Nullable Object floating(JsonParser json, ValueType type) throws IOException {
    char[] text = json.getTextCharacters();
    int from = json.getTextOffset();
    int length = json.getTextLength();
    Number value =
        type.kind() == ValueType.Kind.FLOAT
            ? (Number) NumberInput.parseFloat(text, from, length, true)
            : (Number) NumberInput.parseDouble(text, from, length, true);
    return Double.isInfinite(value.doubleValue()) ? null : value;
  }

  private static @Nullable BigDecimal decimal(JsonParser json, ValueType type) throws IOException {
    BigDecimal value;
    try {
      value = new BigDecimal(json.getTextCharacters(), json.getTextOffset(), json.getTextLength());
    } catch (NumberFormatException hugeExponent) {
      return null;
    }
    return value.scale() >= 0
            && value.scale() <= type.scale()
            && value.precision() - value.scale() <= type.precision() - type.scale()
        ? value.setScale(type.scale())
        : null;
  }

  /** Jackson has no parser for times, so this shares that of CSV and TSV. */
  private @Nullable Object time(JsonParser json, StreamColumn column) throws IOException {
    char[] text = json.getTextCharacters();
    int from = json.getTextOffset();
    int length = json.getTextLength();
    if (length > time.length) {
      return null;
    }
    for (int i = 0; i < length; i++) {
      time[i] = (byte) Math.min(text[from + i], 0x7F);
    }
    return FastValueParser.read(column, time, 0, length);
  }

  @Override
  public int read() {
    return at < end ? bytes[at++] & 0xFF : -1;
  }

  @Override
  public int read(byte[] buffer, int offset, int most) {
    int count = Math.min(most, end - at);
    System.arraycopy(bytes, at, buffer, offset, count);
    at += count;
    return count == 0 ? -1 : count;
  }
}
