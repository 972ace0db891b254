package io.lakehop.mysql.encode;

/** A row's Kafka key and value. {@code zeroDates} counts the impossible dates made NULL. */
public record EncodedRow(byte[] key, byte[] value, int zeroDates) {}
