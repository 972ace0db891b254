package io.lakehop.mysql.encode;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.lakehop.mysql.binlog.ByteReader;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.function.BiConsumer;

/** Prints MySQL's binary JSON as exactly the text that SELECT gives. */
final class BinaryJson {
  private static final int LARGE_OBJECT = 1;
  private static final int LARGE_ARRAY = 3;
  private static final int LITERAL = 4;
  private static final int INT16 = 5;
  private static final int UINT16 = 6;
  private static final int INT32 = 7;
  private static final int UINT32 = 8;
  private static final int INT64 = 9;
  private static final int UINT64 = 10;
  private static final int DOUBLE = 11;
  private static final int STRING = 12;
  private static final int OPAQUE = 15;
  private static final List<String> LITERALS = List.of("null", "true", "false");
  private static final Base64.Encoder WRAPPED = Base64.getMimeEncoder(76, new byte[] {'\n'});

  private final byte[] bytes;
  private final JsonBuffer out;

  private BinaryJson(byte[] bytes, JsonBuffer out) {
    this.out = out;
    this.bytes = bytes;
  }

  static byte[] print(byte[] bytes, int from, int length) {
    BinaryJson printer = new BinaryJson(bytes, new JsonBuffer());
    if (length == 0) {
      printer.out.ascii("null");
    } else {
      printer.value(bytes[from], from + 1);
    }
    return printer.out.take();
  }

  /** A value within a stored document. */
  record Stored(byte[] bytes, int type, int at) {
    static Stored of(byte[] bytes, int from) {
      return new Stored(bytes, bytes[from], from + 1);
    }

    boolean isObject() {
      return type <= LARGE_OBJECT;
    }

    boolean isArray() {
      return type > LARGE_OBJECT && type <= LARGE_ARRAY;
    }

    /** Visits an object's members with their keys, or an array's elements with empty keys. */
    void forEach(BiConsumer<byte[], Stored> visitor) {
      new BinaryJson(bytes, new JsonBuffer())
          .members(
              type,
              at,
              (index, key, keyLength, memberType, memberAt) ->
                  visitor.accept(
                      Arrays.copyOfRange(bytes, key, key + keyLength),
                      new Stored(bytes, memberType, memberAt)));
    }

    void print(JsonBuffer out) {
      new BinaryJson(bytes, out).value(type, at);
    }
  }

  private interface Members {
    void take(int index, int key, int keyLength, int type, int at);
  }

  private void value(int type, int at) {
    switch (type) {
      case 0, LARGE_OBJECT, 2, LARGE_ARRAY -> container(type, at);
      case LITERAL -> out.ascii(LITERALS.get(bytes[at]));
      case INT16 -> out.number((short) ByteReader.little(bytes, at, 2));
      case UINT16 -> out.number(ByteReader.little(bytes, at, 2));
      case INT32 -> out.number(ByteReader.little(bytes, at, 4) << 32 >> 32);
      case UINT32 -> out.number(ByteReader.little(bytes, at, 4));
      case INT64 -> out.number(ByteReader.little(bytes, at, 8));
      case UINT64 -> out.unsigned(ByteReader.little(bytes, at, 8));
      case DOUBLE -> out.ascii(format(Double.longBitsToDouble(ByteReader.little(bytes, at, 8))));
      case STRING -> out.string(counted(at));
      case OPAQUE -> opaque(bytes[at] & 0xFF, counted(at + 1));
      default -> throw new UnreadableRow("a JSON value is of a kind that Lakehop does not know");
    }
  }

  private void container(int type, int at) {
    boolean isObject = type <= LARGE_OBJECT;
    out.put(isObject ? '{' : '[');
    members(
        type,
        at,
        (index, key, keyLength, memberType, memberAt) -> {
          if (index > 0) {
            out.put(',').put(' ');
          }
          if (isObject) {
            out.string(bytes, key, keyLength).put(':').put(' ');
          }
          value(memberType, memberAt);
        });
    out.put(isObject ? '}' : ']');
  }

  /** A container has a count, a size, an object's key entries, and then the value entries. */
  private void members(int containerType, int at, Members each) {
    boolean isObject = containerType <= LARGE_OBJECT;
    int width = containerType == LARGE_OBJECT || containerType == LARGE_ARRAY ? 4 : 2;
    int count = (int) ByteReader.little(bytes, at, width);
    int keyEntry = at + 2 * width;
    int valueEntry = keyEntry + (isObject ? count * (width + 2) : 0);
    for (int i = 0; i < count; i++) {
      int type = bytes[valueEntry];
      boolean inline = type >= LITERAL && type <= (width == 4 ? UINT32 : UINT16);
      each.take(
          i,
          isObject ? at + (int) ByteReader.little(bytes, keyEntry, width) : 0,
          isObject ? (int) ByteReader.little(bytes, keyEntry + width, 2) : 0,
          type,
          inline ? valueEntry + 1 : at + (int) ByteReader.little(bytes, valueEntry + 1, width));
      keyEntry += width + 2;
      valueEntry += 1 + width;
    }
  }

  /** Reads bytes that follow their length, which is stored seven bits to a byte. */
  private byte[] counted(int from) {
    int at = from;
    int length = 0;
    do {
      length |= (bytes[at] & 0x7F) << (7 * (at - from));
    } while (bytes[at++] < 0);
    return Arrays.copyOfRange(bytes, at, at + length);
  }

  /** Prints an opaque value, which is stored as the MySQL column type of this number. */
  private void opaque(int columnType, byte[] value) {
    switch (columnType) {
      case 246 -> new PackedDecimal(value[0], value[1]).write(value, 2, out);
      case 10 -> PackedTimes.packedDate(ByteReader.little(value, 0, 8), out.put('"')).put('"');
      case 11 -> PackedTimes.packedTime(ByteReader.little(value, 0, 8), 6, out.put('"')).put('"');
      case 7, 12 ->
          PackedTimes.packedDateTime(ByteReader.little(value, 0, 8), 6, out.put('"')).put('"');
      case 253 -> out.string(value);
      default -> out.string("base64:type" + columnType + ":" + WRAPPED.encodeToString(value));
    }
  }

  /** The shortest digits that round-trip, with an exponent only for very large or small values. */
  private static String format(double value) {
    if (value == 0) {
      return Double.toString(value);
    }
    BigDecimal shortest = new BigDecimal(NumberOutput.toString(value, true)).stripTrailingZeros();
    // Java prints two digits where one would do, as in 4.9E-324.
    BigDecimal oneDigit = new BigDecimal(value).round(new MathContext(1)).stripTrailingZeros();
    if (shortest.precision() == 2 && Double.parseDouble(oneDigit.toString()) == value) {
      shortest = oneDigit;
    }
    int digitsBeforePoint = shortest.precision() - shortest.scale();
    if (digitsBeforePoint >= -14 && (digitsBeforePoint <= 15 || shortest.scale() > 0)) {
      return shortest.toPlainString() + (shortest.scale() > 0 ? "" : ".0");
    }
    int exponent = digitsBeforePoint - 1;
    return shortest.scaleByPowerOfTen(-exponent).toPlainString() + "e" + exponent;
  }
}
