package io.lakehop.mysql.schema;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A parsed column type, from the text that {@code information_schema} prints. To add a type:
 *
 * <ol>
 *   <li>If the server stores and prints it like an existing {@link Family}, add its name there.
 *       Otherwise add a family, and decide its {@code hasCharset}, {@code isInteger} and {@code
 *       canBeZeroDate}.
 *   <li>Compile. No switch on the family has a default, so the compiler lists the places: {@code
 *       valueType} here, {@code BinlogEncoder}, {@code SnapshotEncoder}, {@code CellHash}, {@code
 *       KeySql}, {@code TypeWidening}, {@code GeneratedColumns}, and {@code MySqlRows} in {@code
 *       cli/verify}.
 *   <li>The compiler can't list two more: {@code ColumnLayout.read}, if the binlog has a new type
 *       number for it ({@code BinlogEncoder.fits} pairs a family with the {@code Storage} of the
 *       same name), and {@code ColumnReader}, if DDL has synonyms or a default size for it.
 *   <li>Add it to a script in {@code src/test/resources/recorded}, run the tests' {@code Recorder}
 *       and then {@code RecordedValuesTest}, and list it in docs/reference/formats.md.
 * </ol>
 *
 * @param size the first number in brackets, or 0
 * @param scale the second number in brackets, or 0
 */
public record MySqlType(Family family, String name, int size, int scale, boolean unsigned) {
  private static final Pattern FORM =
      Pattern.compile("(\\w+)(?:\\((\\d+)(?:,(\\d+))?\\))?( unsigned)?( zerofill)?");
  private static final int MAX_DECIMAL_DIGITS = 38;

  /** A group of types that are stored and printed alike, with their names. */
  public enum Family {
    SMALL_INTEGER("tinyint smallint mediumint"),
    INTEGER("int"),
    BIG_INTEGER("bigint"),
    YEAR("year"),
    BIT("bit"),
    DECIMAL("decimal"),
    FLOAT("float"),
    DOUBLE("double"),
    DATE("date"),
    DATETIME("datetime"),
    TIMESTAMP("timestamp"),
    TIME("time"),
    TEXT("char varchar tinytext text mediumtext longtext"),
    ENUM("enum"),
    SET("set"),
    JSON("json"),
    PADDED_BYTES("binary"),
    BYTES(
        "varbinary tinyblob blob mediumblob longblob vector geometry point linestring polygon"
            + " multipoint multilinestring multipolygon geometrycollection geomcollection"),
    UUID("uuid"),
    INET4("inet4"),
    INET6("inet6");

    private final String names;

    Family(String names) {
      this.names = " " + names + " ";
    }

    public boolean hasCharset() {
      return this == TEXT || this == ENUM || this == SET;
    }

    public boolean canBeZeroDate() {
      return this == DATE || this == DATETIME || this == TIMESTAMP;
    }
  }

  /** Makes a column with id 0. Empty if Lakehop can't read its type from the binlog. */
  public static Optional<Column> column(String name, String type, @Nullable String charset) {
    String usual = "utf8".equals(charset) ? "utf8mb3" : charset;
    return parse(type)
        .filter(known -> !"binary".equals(charset))
        .map(known -> new Column(0, name, known.valueType(), type, usual, labels(type)));
  }

  static Optional<MySqlType> parse(String text) {
    Matcher form =
        FORM.matcher(text.startsWith("enum(") ? "enum" : text.startsWith("set(") ? "set" : text);
    if (!form.matches()) {
      return Optional.empty();
    }
    return Arrays.stream(Family.values())
        .filter(family -> family.names.contains(" " + form.group(1) + " "))
        .findFirst()
        .map(
            family ->
                new MySqlType(
                    family,
                    form.group(1),
                    form.group(2) == null ? 0 : Integer.parseInt(form.group(2)),
                    form.group(3) == null ? 0 : Integer.parseInt(form.group(3)),
                    form.group(4) != null));
  }

  public static MySqlType of(Column column) {
    return parse(column.mysqlType()).orElseThrow();
  }

  public boolean isInteger() {
    return family == Family.SMALL_INTEGER
        || family == Family.INTEGER
        || family == Family.BIG_INTEGER;
  }

  /** MariaDB's YEAR(2), of which SELECT gives two digits. */
  public boolean isTwoDigitYear() {
    return family == Family.YEAR && size == 2;
  }

  /** The type without its display width, and under the name that both products share. */
  MySqlType bare() {
    return isInteger() || (family == Family.YEAR && !isTwoDigitYear())
        ? new MySqlType(family, name, 0, 0, unsigned)
        : new MySqlType(
            family, name.replace("geomcollection", "geometrycollection"), size, scale, unsigned);
  }

  private ValueType valueType() {
    return switch (family) {
      case SMALL_INTEGER, YEAR -> integer(31);
      case INTEGER -> integer(unsigned ? 32 : 31);
      case BIG_INTEGER -> integer(unsigned ? 64 : 63);
      case BIT -> size == 1 ? ValueType.of(ValueType.Kind.BOOLEAN) : integer(size);
      case DECIMAL ->
          size <= MAX_DECIMAL_DIGITS
              ? ValueType.decimal(size, scale)
              : ValueType.of(ValueType.Kind.STRING);
      case FLOAT -> ValueType.of(ValueType.Kind.FLOAT);
      case DOUBLE -> ValueType.of(ValueType.Kind.DOUBLE);
      case DATE -> ValueType.of(ValueType.Kind.DATE);
      case DATETIME -> ValueType.of(ValueType.Kind.TIMESTAMP);
      case TIMESTAMP -> ValueType.of(ValueType.Kind.TIMESTAMPTZ);
      case TIME, TEXT, ENUM, SET, JSON, UUID, INET4, INET6 -> ValueType.of(ValueType.Kind.STRING);
      case PADDED_BYTES, BYTES -> ValueType.of(ValueType.Kind.BINARY);
    };
  }

  private static ValueType integer(int magnitudeBits) {
    if (magnitudeBits == 64) {
      return ValueType.decimal(20, 0);
    }
    return ValueType.of(magnitudeBits < 32 ? ValueType.Kind.INT : ValueType.Kind.LONG);
  }

  /** The members of an ENUM or SET type, with MySQL's escapes undone; none for other types. */
  private static List<String> labels(String text) {
    List<String> labels = new ArrayList<>();
    StringBuilder label = null;
    for (int at = 0; at < text.length(); at++) {
      char c = text.charAt(at);
      if (label == null) {
        label = c == '\'' ? new StringBuilder() : null;
      } else if (c == '\\') {
        char escaped = text.charAt(++at);
        int known = "0nr".indexOf(escaped);
        label.append(known < 0 ? escaped : "\0\n\r".charAt(known));
      } else if (c != '\'') {
        label.append(c);
      } else if (text.charAt(at + 1) == '\'') {
        label.append(text.charAt(++at));
      } else {
        labels.add(label.toString());
        label = null;
      }
    }
    return List.copyOf(labels);
  }
}
