package io.lakehop.flink;

import java.io.Serializable;
import org.apache.flink.api.common.ExecutionConfig;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeutils.TypeSerializer;
import org.apache.flink.api.java.typeutils.GenericTypeInfo;
import org.apache.flink.core.io.SimpleVersionedSerializerTypeSerializerProxy;

/**
 * The type of a batch that passes between operators and is never stored. Batches are few and hold
 * arrays, so Java's serialization costs little, and it needs no Kryo.
 */
public final class MessageTypeInfo<T extends Serializable> extends GenericTypeInfo<T> {
  private static final long serialVersionUID = 1L;

  public MessageTypeInfo(Class<T> type) {
    super(type);
  }

  @Override
  public TypeSerializer<T> createSerializer(SerializerConfig config) {
    return new SimpleVersionedSerializerTypeSerializerProxy<T>(JavaSerializer::new);
  }

  @Override
  @SuppressWarnings("deprecation") // Parts of Flink 1.20 still call it.
  public TypeSerializer<T> createSerializer(ExecutionConfig config) {
    return createSerializer(config.getSerializerConfig());
  }
}
