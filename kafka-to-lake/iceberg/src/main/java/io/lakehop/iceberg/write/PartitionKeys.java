package io.lakehop.iceberg.write;

import io.lakehop.iceberg.parquet.Utf8Text;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.types.Types;
import org.jspecify.annotations.Nullable;

/**
 * Computes each row's partition. That costs as much as writing a narrow row, and rows mostly come
 * in time order. So it is redone only when a source value, or a timestamp's hour, has changed.
 */
final class PartitionKeys {
  private static final long MICROS_PER_HOUR = Duration.ofHours(1).toNanos() / 1000;

  private final PartitionKey key;
  private final int[] sources;
  private final boolean[] byHour;
  private final @Nullable Object[] last;
  private boolean hasLast;

  PartitionKeys(PartitionSpec spec, Schema schema) {
    List<org.apache.iceberg.PartitionField> fields = spec.fields();
    this.key = new PartitionKey(spec, schema);
    // A nested source column gets -1: Lakehop writes only NULL there.
    this.sources =
        fields.stream()
            .mapToInt(field -> schema.columns().indexOf(schema.findField(field.sourceId())))
            .toArray();
    this.byHour = new boolean[sources.length];
    this.last = new Object[sources.length];
    for (int i = 0; i < sources.length; i++) {
      byHour[i] =
          schema.findType(fields.get(i).sourceId()) instanceof Types.TimestampType
              && Set.of("year", "month", "day", "hour")
                  .contains(fields.get(i).transform().toString());
    }
  }

  /** The last row's partition. The object is reused. */
  PartitionKey key() {
    return key;
  }

  /** Moves to the next row, and returns whether its partition may differ from the last row's. */
  boolean next(StructLike row) {
    boolean changed = !hasLast;
    for (int i = 0; i < sources.length; i++) {
      Object cell = sources[i] < 0 ? null : row.get(sources[i], Object.class);
      Object value = cell == null ? null : Utf8Text.decoded(cell);
      if (value != cell) {
        // The key reads the row. It outlives the record's bytes, and Iceberg compares Strings.
        row.set(sources[i], value);
      } else if (byHour[i] && value instanceof Long micros) {
        // Iceberg rounds times before 1970 in a way of its own.
        value = micros < 0 ? micros : micros / MICROS_PER_HOUR;
      }
      changed |= !Objects.equals(value, last[i]);
      last[i] = value;
    }
    if (changed) {
      key.partition(row);
    }
    hasLast = true;
    return changed;
  }
}
