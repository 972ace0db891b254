package io.lakehop.mysql.ddl;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A column as DDL defines it.
 *
 * @param type as the server would print it, but for an integer's display width
 * @param charset null for the table's default, or if it holds no text
 * @param mentions the tokens of its default or of the expression that generates it
 * @param after the column that it follows: empty for none, and null if it says nothing
 */
public record ColumnSpec(
    String name,
    String type,
    @Nullable String charset,
    Set<Attribute> attributes,
    List<String> mentions,
    @Nullable String after) {

  /** What bears on the values that its rows get. */
  public enum Attribute {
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

  /** {@code binary} would change the column's type, and {@code DEFAULT} means the database's. */
  static String charset(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    if (lower.equals("binary") || lower.equals("default")) {
      throw new Tokens.Unreadable();
    }
    return lower.equals("utf8") ? "utf8mb3" : lower;
  }

  /** Empty for a collation of MariaDB's that suits several. */
  static Optional<String> charsetOf(String collation) {
    return Optional.of(charset(collation.replaceFirst("_.*", "")))
        .filter(name -> !name.startsWith("uca"));
  }
}
