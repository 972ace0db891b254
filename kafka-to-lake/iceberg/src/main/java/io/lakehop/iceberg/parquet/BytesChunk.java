package io.lakehop.iceberg.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.model.config.Target;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.io.api.Binary;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** A column of text, binary values, fixed-length decimals, or Hive's INT96 timestamps. */
final class BytesChunk extends ColumnChunk {
  private static final long MICROS_PER_DAY = 86_400_000_000L;
  private static final int JULIAN_DAY_OF_1970 = 2_440_588;
  private static final int LONG_DIGITS = 18;

  private final PrimitiveTypeName storage;
  private final int prefix;
  private final int scale;
  private PageBuffer plain = new PageBuffer();
  private int[] ends = new int[16];

  BytesChunk(PrimitiveType type, Target target) {
    super(type, target, type.getPrimitiveTypeName() == PrimitiveTypeName.BINARY);
    this.storage = type.getPrimitiveTypeName();
    this.prefix = storage == PrimitiveTypeName.BINARY ? Integer.BYTES : 0;
    this.scale =
        type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
            ? decimal.getScale()
            : 0;
  }

  @Override
  int keep(Object value) {
    if (values == ends.length) {
      ends = Arrays.copyOf(ends, values * 2);
    }
    int start = plain.size;
    if (value instanceof Utf8Text text) {
      keep(text.bytes, text.from, text.length);
    } else if (storage == PrimitiveTypeName.INT96) {
      long micros = (Long) value;
      plain.setLong(plain.extend(Long.BYTES), nanosOfDay(micros));
      plain.putInt(julianDay(micros));
    } else if (storage == PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY) {
      keepDecimal(((BigDecimal) value).scaleByPowerOfTen(scale), type.getTypeLength());
    } else if (value instanceof ByteBuffer binary) {
      plain.putInt(binary.remaining());
      int at = plain.extend(binary.remaining());
      binary.get(binary.position(), plain.bytes, at, binary.remaining());
    } else {
      byte[] utf8 = ((CharSequence) value).toString().getBytes(UTF_8);
      keep(utf8, 0, utf8.length);
    }
    ends[values] = plain.size;
    return plain.size - start;
  }

  static long nanosOfDay(long micros) {
    return Math.floorMod(micros, MICROS_PER_DAY) * 1000;
  }

  static int julianDay(long micros) {
    return (int) Math.floorDiv(micros, MICROS_PER_DAY) + JULIAN_DAY_OF_1970;
  }

  private void keep(byte[] bytes, int from, int length) {
    int at = plain.extend(Integer.BYTES + length);
    plain.setInt(at, length);
    System.arraycopy(bytes, from, plain.bytes, at + Integer.BYTES, length);
  }

  /** Big-endian, in two's complement. */
  private void keepDecimal(BigDecimal whole, int length) {
    int at = plain.extend(length);
    if (whole.scale() == 0 && whole.precision() <= LONG_DIGITS) {
      long rest = whole.longValue();
      for (int i = length - 1; i >= 0; i--, rest >>= Byte.SIZE) {
        plain.bytes[at + i] = (byte) rest;
      }
      if (rest != plain.bytes[at] >> Byte.SIZE) {
        throw new ArithmeticException("a value does not fit column " + type.getName());
      }
    } else {
      byte[] bytes = whole.toBigIntegerExact().toByteArray();
      Arrays.fill(plain.bytes, at, at + length - bytes.length, (byte) (bytes[0] >> Byte.SIZE));
      System.arraycopy(bytes, 0, plain.bytes, at + length - bytes.length, bytes.length);
    }
  }

  private int start(int value) {
    return value == 0 ? 0 : ends[value - 1];
  }

  @Override
  void bound(Statistics<?> statistics) {
    int least = 0;
    int most = 0;
    for (int i = 1; i < values; i++) {
      if (compare(i, least) < 0) {
        least = i;
      } else if (compare(i, most) > 0) {
        most = i;
      }
    }
    for (int value : least == most ? List.of(least) : List.of(least, most)) {
      statistics.updateStats(
          Binary.fromConstantByteArray(
              Arrays.copyOfRange(plain.bytes, start(value) + prefix, ends[value])));
    }
  }

  /** Parquet orders text by its unsigned bytes, and the types of fixed length as signed numbers. */
  private int compare(int one, int other) {
    byte[] bytes = plain.bytes;
    int oneAt = start(one) + prefix;
    int otherAt = start(other) + prefix;
    if (oneAt < ends[one] && otherAt < ends[other] && bytes[oneAt] != bytes[otherAt]) {
      return prefix == 0
          ? bytes[oneAt] - bytes[otherAt]
          : (bytes[oneAt] & 0xFF) - (bytes[otherAt] & 0xFF);
    }
    return Arrays.compareUnsigned(bytes, oneAt, ends[one], bytes, otherAt, ends[other]);
  }

  @Override
  void lookUp(Dictionary known, int[] ids) {
    for (int i = 0; i < values; i++) {
      ids[i] = known.idOf(plain, start(i), ends[i]);
    }
  }

  @Override
  BytesInput plain() {
    return plain.view();
  }

  @Override
  void clear() {
    plain = new PageBuffer();
    ends = new int[16];
  }
}
