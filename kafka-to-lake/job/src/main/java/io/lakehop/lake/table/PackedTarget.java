package io.lakehop.lake.table;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.lakehop.iceberg.table.Destination;
import io.lakehop.model.state.SourceSample;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectStreamException;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.commons.lang3.SerializationUtils;
import org.apache.flink.util.InstantiationUtil;
import org.jspecify.annotations.Nullable;

/**
 * A {@link TargetTable} on its way between tasks. It goes with every message about its table, so
 * each side converts it only once.
 */
record PackedTarget(byte[] bytes) implements Serializable {
  private static final Cache<TargetTable, PackedTarget> PACKED =
      CacheBuilder.newBuilder().weakKeys().build();
  private static final Cache<ByteBuffer, TargetTable> UNPACKED =
      CacheBuilder.newBuilder().weakValues().build();

  private record Parts(
      SourceTopic source,
      Destination rows,
      @Nullable Destination deadLetters,
      SourceSample sample,
      Attempt attempt)
      implements Serializable {}

  static PackedTarget of(TargetTable target) {
    return PACKED
        .asMap()
        .computeIfAbsent(
            target,
            same ->
                new PackedTarget(
                    SerializationUtils.serialize(
                        new Parts(
                            target.source(),
                            target.rows(),
                            target.deadLetters(),
                            target.sample(),
                            target.attempt()))));
  }

  private Object readResolve() throws ObjectStreamException {
    TargetTable target = UNPACKED.getIfPresent(ByteBuffer.wrap(bytes));
    if (target == null) {
      try {
        Parts parts =
            InstantiationUtil.deserializeObject(bytes, PackedTarget.class.getClassLoader());
        target =
            new TargetTable(
                parts.source, parts.rows, parts.deadLetters, parts.sample, parts.attempt);
      } catch (IOException | ClassNotFoundException e) {
        throw (ObjectStreamException) new InvalidObjectException("A table's target").initCause(e);
      }
      UNPACKED.put(ByteBuffer.wrap(bytes), target);
      PACKED.put(target, this);
    }
    return target;
  }
}
