package io.lakehop.mysql.ddl;

import static java.util.Objects.requireNonNullElse;

import io.lakehop.model.schema.Column;
import io.lakehop.mysql.ddl.ColumnSpec.Attribute;
import io.lakehop.mysql.schema.MySqlType;
import java.math.BigDecimal;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Works out the value that a new column has in a table's existing rows. It knows only literals that
 * every server stores as they are written, whatever the session's settings.
 */
final class ConstantDefault {
  private static final Pattern INTEGER = Pattern.compile("[+-]?\\d{1,20}");
  private static final Pattern DECIMAL =
      Pattern.compile("[+-]?(\\d{1,65}(\\.\\d{0,30})?|\\.\\d{1,30})");
  private static final Pattern DATE_TIME =
      Pattern.compile(
          "([1-9]\\d{3}-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\\d|2[0-8]))( (?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d)?");
  private static final Pattern TIME = Pattern.compile("\\d\\d:[0-5]\\d:[0-5]\\d");

  private final Column column;
  private final MySqlType type;

  private ConstantDefault(Column column) {
    this.column = column;
    this.type = MySqlType.of(column);
  }

  /** The value as a snapshot's query would print it. Empty if it is not known for certain. */
  static Optional<String> of(ColumnSpec spec, Column column) {
    if (!EnumSet.of(Attribute.NOT_NULL, Attribute.DEFAULT).containsAll(spec.attributes())) {
      return Optional.empty();
    }
    ConstantDefault value = new ConstantDefault(column);
    // Outside strict mode, MySQL takes an empty default of a TEXT or a BLOB for none.
    if (!spec.has(Attribute.NOT_NULL)
        && value.type.name().matches(".*(text|blob)")
        && spec.mentions().equals(List.of("''"))) {
      return Optional.empty();
    }
    return Optional.ofNullable(
        spec.has(Attribute.DEFAULT) ? value.written(spec.mentions()) : value.implicit());
  }

  private @Nullable String implicit() {
    return switch (type.family()) {
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, BIT, DECIMAL, FLOAT, DOUBLE -> number("0");
      case TEXT, SET -> "";
      case BYTES -> isBlob() ? "" : null;
      case ENUM -> label(column.labels().get(0));
      case YEAR, DATE, DATETIME, TIMESTAMP, TIME, JSON, PADDED_BYTES, UUID, INET4, INET6 -> null;
    };
  }

  private @Nullable String written(List<String> tokens) {
    String first = tokens.get(0);
    if (tokens.size() == 1 && first.startsWith("'")) {
      return first.contains("\\") ? null : string(Tokens.unquoted(first));
    }
    String literal = String.join("", tokens).toLowerCase(Locale.ROOT);
    boolean isBit = type.family() == MySqlType.Family.BIT;
    return switch (literal) {
      case "true" -> number("1");
      case "false" -> number("0");
      case "b'1'" -> isBit ? "1" : null;
      case "b'0'" -> isBit ? "0" : null;
      default -> number(literal);
    };
  }

  private @Nullable String number(String literal) {
    if (!DECIMAL.matcher(literal).matches()) {
      return null;
    }
    BigDecimal number = new BigDecimal(literal);
    return switch (type.family()) {
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, BIT ->
          INTEGER.matcher(literal).matches() ? number.toPlainString() : null;
      case DECIMAL ->
          number.scale() <= type.scale() ? number.setScale(type.scale()).toPlainString() : null;
      // A size rounds the value, and the servers differ on whether a zero keeps its sign.
      case FLOAT, DOUBLE ->
          type.size() == 0
                  && number.precision() <= 15
                  && (number.signum() != 0 || !literal.startsWith("-"))
              ? literal
              : null;
      case YEAR, DATE, DATETIME, TIMESTAMP, TIME, TEXT, ENUM, SET, JSON -> null;
      case PADDED_BYTES, BYTES, UUID, INET4, INET6 -> null;
    };
  }

  private @Nullable String string(String text) {
    boolean isAscii = text.chars().allMatch(c -> c >= ' ' && c < 127);
    Matcher date = DATE_TIME.matcher(text);
    String fraction = type.size() == 0 ? "" : "." + "0".repeat(Math.min(6, type.size()));
    return switch (type.family()) {
      case SMALL_INTEGER, INTEGER, BIG_INTEGER, DECIMAL, FLOAT, DOUBLE -> number(text);
      case TEXT -> !text.endsWith(" ") && holds(text, isAscii) ? text : null;
      case BYTES -> isAscii && isBlob() ? text : null;
      case ENUM -> label(text);
      case SET -> text.isEmpty() ? text : label(text);
      case DATE -> date.matches() && date.group(2) == null ? text : null;
      case DATETIME ->
          date.matches()
              ? date.group(1) + requireNonNullElse(date.group(2), " 00:00:00") + fraction
              : null;
      case TIME -> TIME.matcher(text).matches() ? text + fraction : null;
      case YEAR, BIT, TIMESTAMP, JSON, PADDED_BYTES, UUID, INET4, INET6 -> null;
    };
  }

  /** The servers keep a definition in three-byte UTF-8, which can cost a default its emoji. */
  private boolean holds(String text, boolean isAscii) {
    return String.valueOf(column.charset()).startsWith("utf8")
        ? text.chars().noneMatch(c -> c < ' ' || Character.isSurrogate((char) c))
        : isAscii && (text.isEmpty() || String.valueOf(column.charset()).matches("latin1|ascii"));
  }

  /** A collation may take another label for the same. */
  private @Nullable String label(String text) {
    return column.labels().contains(text) && !TypeWidening.mayMergeLabels(column) ? text : null;
  }

  private boolean isBlob() {
    return type.name().matches("varbinary|\\w*blob");
  }
}
