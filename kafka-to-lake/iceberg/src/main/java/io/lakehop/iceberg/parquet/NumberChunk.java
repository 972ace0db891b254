package io.lakehop.iceberg.parquet;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.iceberg.shaded.org.apache.parquet.bytes.BytesInput;
import org.apache.iceberg.shaded.org.apache.parquet.column.statistics.Statistics;
import org.apache.iceberg.shaded.org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType;
import org.apache.iceberg.shaded.org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** A column of booleans, or of numbers of four or eight bytes. Each is kept as its bits. */
final class NumberChunk extends ColumnChunk {
  private final PrimitiveTypeName storage;
  private final int width;
  private final int scale;
  private long[] numbers = new long[16];

  NumberChunk(PrimitiveType type, Target target) {
    super(type, target, type.getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN);
    this.storage = type.getPrimitiveTypeName();
    this.width =
        storage == PrimitiveTypeName.INT64 || storage == PrimitiveTypeName.DOUBLE
            ? Long.BYTES
            : Integer.BYTES;
    this.scale =
        type.getLogicalTypeAnnotation() instanceof DecimalLogicalTypeAnnotation decimal
            ? decimal.getScale()
            : -1;
  }

  @Override
  int keep(Object value) {
    if (values == numbers.length) {
      numbers = Arrays.copyOf(numbers, values * 2);
    }
    numbers[values] =
        scale >= 0
            ? unscaled((BigDecimal) value)
            : switch (storage) {
              case INT64 -> (Long) value;
              case INT32 -> (Integer) value;
              case DOUBLE -> Double.doubleToLongBits((Double) value);
              case FLOAT -> Float.floatToIntBits((Float) value);
              default -> (Boolean) value ? 1 : 0;
            };
    return storage == PrimitiveTypeName.BOOLEAN ? 1 : width;
  }

  private long unscaled(BigDecimal value) {
    BigDecimal whole = value.scaleByPowerOfTen(scale);
    return width == Long.BYTES ? whole.longValueExact() : whole.intValueExact();
  }

  @Override
  void clear() {
    numbers = new long[16];
  }

  @Override
  void bound(Statistics<?> statistics) {
    if (storage == PrimitiveTypeName.DOUBLE || storage == PrimitiveTypeName.FLOAT) {
      for (int i = 0; i < values; i++) {
        include(numbers[i], statistics);
      }
      return;
    }
    long least = numbers[0];
    long most = least;
    for (int i = 1; i < values; i++) {
      least = Math.min(least, numbers[i]);
      most = Math.max(most, numbers[i]);
    }
    include(least, statistics);
    include(most, statistics);
  }

  private void include(long bits, Statistics<?> statistics) {
    switch (storage) {
      case INT64 -> statistics.updateStats(bits);
      case INT32 -> statistics.updateStats((int) bits);
      case DOUBLE -> statistics.updateStats(Double.longBitsToDouble(bits));
      case FLOAT -> statistics.updateStats(Float.intBitsToFloat((int) bits));
      default -> statistics.updateStats(bits != 0);
    }
  }

  @Override
  void lookUp(Dictionary known, int[] ids) {
    for (int i = 0; i < values; i++) {
      ids[i] = known.idOf(numbers[i], width);
    }
  }

  @Override
  BytesInput plain() {
    if (storage == PrimitiveTypeName.BOOLEAN) {
      byte[] bits = new byte[(values + 7) / 8];
      for (int i = 0; i < values; i++) {
        bits[i / 8] |= (byte) (numbers[i] << (i % 8));
      }
      return BytesInput.from(bits);
    }
    ByteBuffer bytes = ByteBuffer.allocate(values * width).order(ByteOrder.LITTLE_ENDIAN);
    if (width == Long.BYTES) {
      bytes.asLongBuffer().put(numbers, 0, values);
    } else {
      for (int i = 0; i < values; i++) {
        bytes.putInt((int) numbers[i]);
      }
    }
    return BytesInput.from(bytes.array());
  }
}
