package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import io.lakehop.model.schema.Column;
import io.lakehop.mysql.mask.HashKey;
import io.lakehop.mysql.schema.MySqlType;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Base64;

/**
 * Replaces a cell's JSON with the hash of its value. Both encoders write the same JSON, so a
 * snapshot and the binlog give the same hash. Trailing zeros of a fraction are removed first, so
 * that columns of different scales do too.
 */
final class CellHash {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  private final MySqlType.Family family;
  private final HashKey key;

  CellHash(Column column, HashKey key) {
    this.family = MySqlType.of(column).family();
    this.key = key;
  }

  /** The cell runs from {@code start} to the end of the buffer. */
  void replace(JsonBuffer out, int start) {
    int quote = out.array()[start] == '"' ? 1 : 0;
    byte[] text = Arrays.copyOfRange(out.array(), start + quote, out.size() - quote);
    byte[] value =
        switch (family) {
          case SMALL_INTEGER, INTEGER, BIG_INTEGER, YEAR, BIT, DATE -> text;
          case DECIMAL, FLOAT, DOUBLE ->
              new BigDecimal(new String(text, US_ASCII))
                  .stripTrailingZeros()
                  .toPlainString()
                  .getBytes(US_ASCII);
          case DATETIME, TIMESTAMP, TIME -> withoutTrailingZeros(text);
          case TEXT, ENUM, SET, JSON, UUID, INET4, INET6 ->
              has(text, '\\') ? unescape(out, start) : text;
          case PADDED_BYTES, BYTES -> Base64.getDecoder().decode(text);
        };
    out.truncate(start).put('"').ascii(key.hash(value)).put('"');
  }

  private static byte[] withoutTrailingZeros(byte[] time) {
    if (!has(time, '.')) {
      return time;
    }
    int end = time.length;
    while (time[end - 1] == '0') {
      end--;
    }
    return Arrays.copyOf(time, time[end - 1] == '.' ? end - 1 : end);
  }

  private static boolean has(byte[] text, char wanted) {
    for (byte each : text) {
      if (each == wanted) {
        return true;
      }
    }
    return false;
  }

  private static byte[] unescape(JsonBuffer out, int start) {
    try (JsonParser parser =
        JSON.createParser(new String(out.array(), start, out.size() - start, UTF_8))) {
      return parser.nextTextValue().getBytes(UTF_8);
    } catch (IOException e) {
      // The cause is left out, since the parser's message would quote the concealed value.
      throw new IllegalStateException("A cell is not JSON");
    }
  }
}
