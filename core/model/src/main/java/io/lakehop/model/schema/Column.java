package io.lakehop.model.schema;

import java.io.Serializable;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A column in one version of a table's schema.
 *
 * @param id stays the same across versions, and is never given to another column
 * @param mysqlType as MySQL prints it, such as {@code int unsigned}
 * @param charset the MySQL character set of a text column
 * @param labels the members of an ENUM or SET, in order
 * @param mask null if the column's values are sent unmasked
 */
public record Column(
    int id,
    String name,
    ValueType type,
    String mysqlType,
    @Nullable String charset,
    List<String> labels,
    @Nullable Mask mask)
    implements Serializable {
  private static final String NULLABLE = "NULL";
  private static final String ADDED = "added";

  public Column(
      int id,
      String name,
      ValueType type,
      String mysqlType,
      @Nullable String charset,
      List<String> labels) {
    this(id, name, type, mysqlType, charset, labels, null);
  }

  /** A column of a query's result. */
  public static Column computed(int id, String name, ValueType type, boolean nullable) {
    return new Column(id, name, type, nullable ? NULLABLE : "", null, List.of());
  }

  /** A column of a mirror's lake table that the latest records don't have. */
  public static Column added(int id, String name, ValueType type) {
    return new Column(id, name, type, ADDED, null, List.of());
  }

  /** Whether its values are written as a FLOAT's, even if its type has been widened since. */
  public boolean isFloat() {
    return mysqlType.startsWith("float") && mask != Mask.HASH;
  }

  public boolean isAdded() {
    return mysqlType.equals(ADDED);
  }

  /** Whether a key may hold NULL here, as in GROUP BY. Never true for a MySQL column. */
  public boolean mayBeNullInKey() {
    return mysqlType.equals(NULLABLE) || isAdded();
  }

  public static List<Integer> ids(List<Column> columns) {
    return columns.stream().map(Column::id).toList();
  }

  public Column withMask(@Nullable Mask other) {
    return new Column(id, name, type, mysqlType, charset, labels, other);
  }

  public Column with(String otherName, ValueType otherType) {
    return new Column(id, otherName, otherType, mysqlType, charset, labels, mask);
  }

  public Column withId(int newId) {
    return new Column(newId, name, type, mysqlType, charset, labels, mask);
  }
}
