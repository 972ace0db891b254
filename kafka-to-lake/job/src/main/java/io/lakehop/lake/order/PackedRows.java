package io.lakehop.lake.order;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.lakehop.iceberg.parquet.Utf8Text;
import io.lakehop.lake.format.Struct;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.util.ByteBuffers;
import org.jspecify.annotations.Nullable;

/**
 * Packs a row of Iceberg's internal values into bytes, which cost the garbage collector far less
 * while they wait. Not thread-safe.
 */
public final class PackedRows {
  private static final byte NULL = 0;
  private static final byte UNSENT = 1;
  private static final byte BOOLEAN = 2;
  private static final byte INT = 3;
  private static final byte LONG = 4;
  private static final byte FLOAT = 5;
  private static final byte DOUBLE = 6;
  private static final byte DECIMAL = 7;
  private static final byte TEXT = 8;
  private static final byte BINARY = 9;
  private static final int FIRST_BYTES = 4 << 10;

  private ByteBuffer out = ByteBuffer.allocate(FIRST_BYTES);

  /** Packs the values at these positions. */
  public byte[] pack(@Nullable Object[] row, int[] positions) {
    out = out.capacity() > 16 * FIRST_BYTES ? ByteBuffer.allocate(FIRST_BYTES) : out.clear();
    for (int position : positions) {
      put(row[position]);
    }
    return Arrays.copyOf(out.array(), out.position());
  }

  private void put(@Nullable Object value) {
    makeRoom(0);
    if (value instanceof Long number) {
      out.put(LONG).putLong(number);
    } else if (value instanceof String text) {
      put(TEXT, text.getBytes(UTF_8));
    } else if (value instanceof Integer number) {
      out.put(INT).putInt(number);
    } else if (value instanceof BigDecimal decimal) {
      put(DECIMAL, decimal.unscaledValue().toByteArray());
      out.put((byte) decimal.scale());
    } else if (value instanceof Double number) {
      out.put(DOUBLE).putDouble(number);
    } else if (value instanceof Float number) {
      out.put(FLOAT).putFloat(number);
    } else if (value instanceof Boolean flag) {
      out.put(BOOLEAN).put((byte) (flag ? 1 : 0));
    } else if (value instanceof ByteBuffer bytes) {
      put(BINARY, ByteBuffers.toByteArray(bytes));
    } else {
      out.put(value == null ? NULL : UNSENT);
    }
  }

  private void put(byte tag, byte[] bytes) {
    makeRoom(bytes.length);
    out.put(tag).putInt(bytes.length).put(bytes);
  }

  private void makeRoom(int bytes) {
    if (out.remaining() < bytes + 2 * Long.BYTES) {
      out = ByteBuffer.allocate(2 * out.position() + bytes + 2 * Long.BYTES).put(out.flip());
    }
  }

  /** Unpacks values into these positions of a row. Text goes on referring to the bytes. */
  public static void unpack(byte[] bytes, int from, int to, int[] positions, StructLike row) {
    ByteBuffer in = ByteBuffer.wrap(bytes, from, to - from);
    for (int position : positions) {
      row.set(position, next(bytes, in));
    }
  }

  private static @Nullable Object next(byte[] bytes, ByteBuffer in) {
    byte tag = in.get();
    int length = tag >= DECIMAL ? in.getInt() : 0;
    int start = in.position();
    in.position(start + length);
    return switch (tag) {
      case LONG -> in.getLong();
      case TEXT -> new Utf8Text(bytes, start, start + length);
      case INT -> in.getInt();
      case DECIMAL -> new BigDecimal(new BigInteger(bytes, start, length), in.get());
      case DOUBLE -> in.getDouble();
      case FLOAT -> in.getFloat();
      case BOOLEAN -> in.get() == 1;
      case BINARY -> ByteBuffer.wrap(Arrays.copyOfRange(bytes, start, start + length));
      case UNSENT -> Struct.UNSENT;
      default -> null;
    };
  }
}
