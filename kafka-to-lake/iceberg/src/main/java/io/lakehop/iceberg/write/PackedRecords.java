package io.lakehop.iceberg.write;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.Serializable;

/** Records in a form that only their writer and its {@code Stager} know. */
public final class PackedRecords implements Serializable {
  public static final PackedRecords NONE = new PackedRecords(new byte[0]);
  private static final long serialVersionUID = 1L;

  private final byte[] bytes;

  /** The array must not change afterwards. */
  public PackedRecords(byte[] bytes) {
    this.bytes = bytes;
  }

  public int size() {
    return bytes.length;
  }

  public DataInputStream open() {
    return new DataInputStream(new ByteArrayInputStream(bytes));
  }
}
