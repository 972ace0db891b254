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
import java.util.UUID;

/**
 * Replaces a cell's JSON by the hash of its value. Both encoders have written the same text by
 * then, so a value has one hash by either way. What a column's width adds is taken off first, so
 * that it also has one hash in all tables.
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

  /** The cell is all that the buffer has from {@code start} on. */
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
      // The parser's message would quote the value.
      throw new IllegalStateException("A cell is not JSON");
    }
  }
}
