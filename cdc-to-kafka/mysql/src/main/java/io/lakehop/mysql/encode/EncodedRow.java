package io.lakehop.mysql.encode;

/** A row's Kafka key and value. {@code zeroDates} counts the impossible dates made NULL. */
public record EncodedRow(byte[] key, byte[] value, int zeroDates) {
  /** A row of which only the key matters. */
  public static EncodedRow ofKey(byte[] key) {
    return new EncodedRow(key, new byte[0], 0);
  }
}
