package io.lakehop.iceberg.parquet;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;

/** A growing byte array, with parquet's little-endian numbers. */
final class PageBuffer {
  private static final VarHandle INT =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final VarHandle LONG =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);

  byte[] bytes = new byte[64];
  int size;

  void clear() {
    size = 0;
  }

  /** Adds {@code count} bytes, and returns the index of the first. */
  int extend(int count) {
    if (count > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, count), size * 2));
    }
    size += count;
    return size - count;
  }

  void putByte(int value) {
    int at = extend(1);
    bytes[at] = (byte) value;
  }

  void putInt(int value) {
    setInt(extend(Integer.BYTES), value);
  }

  void setInt(int at, int value) {
    INT.set(bytes, at, value);
  }

  void setLong(int at, long value) {
    LONG.set(bytes, at, value);
  }

  long getLong(int at) {
    return longAt(bytes, at);
  }

  static long longAt(byte[] bytes, int at) {
    return (long) LONG.get(bytes, at);
  }

  static int intAt(byte[] bytes, int at) {
    return (int) INT.get(bytes, at);
  }

  void put(byte[] source, int from, int length) {
    int at = extend(length);
    System.arraycopy(source, from, bytes, at, length);
  }

  BytesInput view() {
    return BytesInput.from(bytes, 0, size);
  }
}
