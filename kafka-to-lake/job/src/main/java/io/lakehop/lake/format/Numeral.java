package io.lakehop.lake.format;

/** A JSON number that is no {@code long}, as it was written. */
public record Numeral(String text) {}
