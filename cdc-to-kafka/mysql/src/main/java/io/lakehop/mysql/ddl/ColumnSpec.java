package io.lakehop.mysql.ddl;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column as DDL defines it.
 *
 * @param type as the server would print it, but without an integer's display width
 * @param charset null for the table's default, or if the column holds no text
 * @param mentions the tokens of its default or of its generating expression
 * @param after the column named by AFTER; empty for FIRST, and null for neither
 */
record ColumnSpec(
    String name,
    String type,
    @Nullable String charset,
    Set<Attribute> attributes,
    List<String> mentions,
    @Nullable String after) {

  /** The attributes that affect which values the table's rows get. */
  enum Attribute {
    NOT_NULL,
    /** A default that is not NULL. */
    DEFAULT,
    GENERATED,
    AUTO_INCREMENT,
    PRIMARY_KEY
  }

  boolean has(Attribute attribute) {
    return attributes.contains(attribute);
  }

  /** Gives up on {@code binary}, which changes the type, and on the database's {@code DEFAULT}. */
  static String charset(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (lower.equals("binary") || lower.equals("default")) {
      throw new Tokens.Unreadable();
    }
    return lower.equals("utf8") ? "utf8mb3" : lower;
  }

  /** Empty for MariaDB's {@code uca} collations, which suit several character sets. */
  static Optional<String> charsetOf(String collation) {
    return Optional.of(charset(collation.replaceFirst("_.*", "")))
        .filter(name -> !name.startsWith("uca"));
  }
}
