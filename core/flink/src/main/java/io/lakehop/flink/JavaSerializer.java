package io.lakehop.flink;

import java.io.IOException;
import java.io.Serializable;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.util.InstantiationUtil;

/** Java serialization for values that pass between two parts of one running job. */
final class JavaSerializer<V extends Serializable> implements SimpleVersionedSerializer<V> {
  @Override
  public int getVersion() {
    return 1;
  }

  @Override
  public byte[] serialize(V value) throws IOException {
    return InstantiationUtil.serializeObject(value);
  }

  @Override
  public V deserialize(int version, byte[] bytes) throws IOException {
    try {
      return InstantiationUtil.deserializeObject(bytes, getClass().getClassLoader());
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }
}
