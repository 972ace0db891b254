package io.lakehop.mysql.encode;

/** A row as its topic holds it. */
public record EncodedRow(byte[] key, byte[] value, int zeroDates) {}
