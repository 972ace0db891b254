package io.lakehop.lake.decode;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.io.JsonStringEncoder;
import io.lakehop.model.config.StreamColumn;
import io.lakehop.model.text.JsonText;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Scans the bytes of a JSON object that has no nested values, without allocating for its tokens. It
 * gives up on anything else, valid or not. Not thread-safe.
 */
final class FlatJsonScanner {
  private static final JsonFactory ESCAPES =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  private static final byte[] NULL = "null".getBytes(UTF_8);
  private static final byte[] TRUE = "true".getBytes(UTF_8);
  private static final byte[] FALSE = "false".getBytes(UTF_8);
  private static final int LONGEST_TOKEN = 1000;

  /** The kind of a value. {@code OTHER} means that the scanner has given up. */
  enum Token {
    NULL,
    BOOLEAN,
    NUMBER,
    STRING,
    OTHER
  }

  private byte[] bytes = {};
  private int at;
  private int end;
  private int from;
  private int to;
  private @Nullable String unescaped;
  private boolean closed;

  /** A name in quotes, as {@link #skipName} takes it. */
  static byte[] quoted(String name) {
    return ('"' + new String(JsonStringEncoder.getInstance().quoteAsString(name)) + '"')
        .getBytes(UTF_8);
  }

  /** Moves to the first name of an object. */
  boolean open(byte[] json, int start, int stop) {
    bytes = json;
    at = start;
    end = stop;
    closed = false;
    return skip('{');
  }

  /** Whether the last value ended both the object and the input. */
  boolean isClosed() {
    return closed;
  }

  private boolean skip(char wanted) {
    skipSpace();
    if (at == end || bytes[at] != wanted) {
      return false;
    }
    at++;
    skipSpace();
    return true;
  }

  private void skipSpace() {
    while (at < end
        && bytes[at] <= ' '
        && (bytes[at] == ' ' || bytes[at] == '\n' || bytes[at] == '\r' || bytes[at] == '\t')) {
      at++;
    }
  }

  /** Skips the next name if it has exactly these bytes. */
  boolean skipName(byte[] quoted) {
    if (quoted.length > end - at
        || !Arrays.equals(bytes, at, at + quoted.length, quoted, 0, quoted.length)) {
      return false;
    }
    at += quoted.length;
    return true;
  }

  /** Reads the next name. Returns null if there is no valid one. */
  @Nullable String name() {
    return string() && to - from <= LONGEST_TOKEN ? text() : null;
  }

  /** Moves over the value that follows a name, and on to the next name or to the end. */
  Token value() {
    if (!skip(':') || at == end) {
      return Token.OTHER;
    }
    from = at;
    unescaped = null;
    Token token;
    if (bytes[at] == '"') {
      token = string() ? Token.STRING : Token.OTHER;
    } else {
      token =
          bytes[at] <= '9'
              ? number()
              : skipName(NULL)
                  ? Token.NULL
                  : skipName(TRUE) || skipName(FALSE) ? Token.BOOLEAN : Token.OTHER;
      to = at;
    }
    if (token == Token.OTHER || skip(',')) {
      return token;
    }
    closed = skip('}') && at == end;
    return closed ? token : Token.OTHER;
  }

  private Token number() {
    int stop = endOfNumber(bytes, at, end);
    if (stop < 0 || stop - at > LONGEST_TOKEN) {
      return Token.OTHER;
    }
    at = stop;
    return Token.NUMBER;
  }

  /** The index after the JSON number at {@code start}, or -1 if there is none. */
  static int endOfNumber(byte[] json, int start, int stop) {
    int first = start < stop && json[start] == '-' ? start + 1 : start;
    int next = first < stop && json[first] == '0' ? first + 1 : endOfDigits(json, first, stop);
    if (next >= 0 && next < stop && json[next] == '.') {
      next = endOfDigits(json, next + 1, stop);
    }
    if (next >= 0 && next + 1 < stop && (json[next] | ' ') == 'e') {
      next =
          endOfDigits(
              json, json[next + 1] == '+' || json[next + 1] == '-' ? next + 2 : next + 1, stop);
    }
    return next;
  }

  private static int endOfDigits(byte[] json, int start, int stop) {
    int next = start;
    while (next < stop && (char) (json[next] - '0') <= 9) {
      next++;
    }
    return next == start ? -1 : next;
  }

  private boolean string() {
    if (at == end || bytes[at] != '"') {
      return false;
    }
    from = at + 1;
    boolean escapes = false;
    for (int next = JsonText.skipOrdinary(bytes, from, end);
        next < end;
        next = JsonText.skipOrdinary(bytes, next, end)) {
      byte found = bytes[next];
      if (found == '"') {
        to = next;
        at = next + 1;
        unescaped = escapes ? unescape() : null;
        return !escapes || unescaped != null;
      }
      escapes |= found == '\\';
      next =
          found == '\\'
              ? next + 2
              : found < 0 ? Utf8.skip(bytes, next, end) : found < ' ' ? -1 : next + 1;
      if (next < 0) {
        break;
      }
    }
    return false;
  }

  private @Nullable String unescape() {
    try (JsonParser parser =
        ESCAPES.createParser(new String(bytes, from - 1, to - from + 2, UTF_8))) {
      String text = parser.nextTextValue();
      return JsonDecoder.hasLoneSurrogate(text) ? null : text;
    } catch (IOException wrongEscape) {
      return null;
    }
  }

  private String text() {
    return unescaped == null ? new String(bytes, from, to - from, UTF_8) : unescaped;
  }

  /** Whether the last value spells NaN or an infinity, which a derived table's query can give. */
  boolean isNotFinite() {
    return List.of("NaN", "Infinity", "-Infinity").contains(text());
  }

  /** The last value, converted to a column's type. */
  Object cell(StreamColumn column) throws BadRecord {
    Object plain = unescaped == null ? FastValueParser.read(column, bytes, from, to) : null;
    return plain == null ? ValueParser.parse(column, text()) : plain;
  }
}
