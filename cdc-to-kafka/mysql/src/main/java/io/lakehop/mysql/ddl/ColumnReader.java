package io.lakehop.mysql.ddl;

import io.lakehop.mysql.binlog.SqlMode;
import io.lakehop.mysql.ddl.ColumnSpec.Attribute;
import io.lakehop.mysql.schema.MySqlType;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads a column's definition in DDL, and gives up on any word that it does not know. */
final class ColumnReader {
  private static final int MAX_FLOAT_PRECISION = 24;

  private static final String[] ENDS_OF_A_DEFAULT =
      Tokens.keywords(
          """
          NOT NULL ON AUTO_INCREMENT UNIQUE PRIMARY KEY COMMENT COLLATE CHECK CONSTRAINT VISIBLE
          INVISIBLE FIRST AFTER REFERENCES COMPRESSED SERIAL WITH WITHOUT PARTITION REMOVE""");

  private final Tokens tokens;
  private final SqlMode mode;
  private final Consumer<Clause> implied;
  private final Set<Attribute> attributes = EnumSet.noneOf(Attribute.class);
  private final List<String> mentions = new ArrayList<>();
  private String sign = "";
  private boolean isTimestamp;
  private @Nullable String charset;
  private @Nullable String after;

  private ColumnReader(Tokens tokens, SqlMode mode, Consumer<Clause> implied) {
    this.tokens = tokens;
    this.mode = mode;
    this.implied = implied;
  }

  /** Starts at the column's type. {@code implied} receives the clauses that constraints imply. */
  static ColumnSpec read(String name, Tokens tokens, SqlMode mode, Consumer<Clause> implied) {
    ColumnReader reader = new ColumnReader(tokens, mode, implied);
    String type = reader.type();
    if (MySqlType.column(name, type, null).isEmpty()) {
      throw new Tokens.Unreadable();
    }
    while (!tokens.atBreak() && !tokens.isAt("PARTITION", "REMOVE")) {
      reader.attribute();
    }
    return new ColumnSpec(
        name, type + reader.sign, reader.charset, reader.attributes, reader.mentions, reader.after);
  }

  private String type() {
    if (!mode.hasUsualTypes()) {
      throw new Tokens.Unreadable();
    }
    if (tokens.take("NATIONAL") || tokens.isAt("NCHAR", "NVARCHAR")) {
      charset = "utf8mb3";
    }
    String written = tokens.next().toLowerCase(Locale.ROOT);
    String name = tokens.take("VARYING") ? "varchar" : canonical(written);
    tokens.take("PRECISION");
    List<String> size = arguments();
    if (written.equals("serial")) {
      sign = " unsigned";
      attributes.addAll(List.of(Attribute.NOT_NULL, Attribute.AUTO_INCREMENT));
    } else if (name.equals("timestamp")) {
      isTimestamp = true;
      // With explicit_defaults_for_timestamp = OFF, a TIMESTAMP is NOT NULL by default.
      attributes.add(Attribute.NOT_NULL);
    }
    return asPrinted(name, size);
  }

  private static String canonical(String type) {
    return switch (type) {
      case "integer" -> "int";
      case "bool", "boolean" -> "tinyint";
      case "serial" -> "bigint";
      case "dec", "numeric", "fixed" -> "decimal";
      case "character", "nchar" -> "char";
      case "nvarchar" -> "varchar";
      default -> type;
    };
  }

  private List<String> arguments() {
    List<String> arguments = new ArrayList<>();
    if (tokens.take("(")) {
      do {
        arguments.add(tokens.next());
      } while (tokens.take(","));
      tokens.expect(")");
    }
    return arguments;
  }

  private String asPrinted(String name, List<String> size) {
    return switch (name) {
      case "tinyint", "smallint", "mediumint", "int", "bigint" -> name;
      case "year" -> size.equals(List.of("2")) ? sized(name, size) : name;
      case "bit", "char", "binary" -> sized(name, size.isEmpty() ? List.of("1") : size);
      case "decimal" ->
          sized(
              name,
              List.of(size.isEmpty() ? "10" : size.get(0), size.size() < 2 ? "0" : size.get(1)));
      case "float" ->
          size.size() != 1
              ? sized(name, size)
              : number(size.get(0)) > MAX_FLOAT_PRECISION ? "double" : name;
      case "real" -> sized(mode.has(SqlMode.Flag.REAL_AS_FLOAT) ? "float" : "double", size);
      case "datetime", "timestamp", "time" -> size.equals(List.of("0")) ? name : sized(name, size);
      case "enum", "set" -> sized(name, size.stream().map(ColumnReader::label).toList());
      case "text", "blob" -> {
        // With a length, the server picks the type.
        if (!size.isEmpty()) {
          throw new Tokens.Unreadable();
        }
        yield name;
      }
      default -> sized(name, size);
    };
  }

  private static String sized(String name, List<String> size) {
    return size.isEmpty() ? name : name + "(" + String.join(",", size) + ")";
  }

  private static int number(String token) {
    if (!token.matches("\\d{1,9}")) {
      throw new Tokens.Unreadable();
    }
    return Integer.parseInt(token);
  }

  /** Gives up on escapes and supplementary characters, which servers print in their own ways. */
  private static String label(String token) {
    if (!(token.startsWith("'") || token.startsWith("\""))
        || token.chars().anyMatch(c -> c < ' ' || c == '\\' || Character.isSurrogate((char) c))) {
      throw new Tokens.Unreadable();
    }
    return "'" + Tokens.unquoted(token).replaceFirst("(?<! ) ++$", "").replace("'", "''") + "'";
  }

  private void attribute() {
    switch (tokens.word()) {
      case "SIGNED", "BINARY", "VISIBLE", "INVISIBLE", "VIRTUAL", "STORED", "PERSISTENT" -> {}
      case "UNSIGNED" -> sign = sign.isEmpty() ? " unsigned" : sign;
      case "ZEROFILL" -> sign = " unsigned zerofill";
      case "CHARACTER", "CHARSET" -> {
        tokens.take("SET");
        charset = ColumnSpec.charset(tokens.name());
      }
      case "COLLATE" -> charset = ColumnSpec.charsetOf(tokens.name()).orElse(charset);
      case "NULL" -> attributes.remove(Attribute.NOT_NULL);
      case "NOT" -> {
        tokens.expect("NULL");
        attributes.add(Attribute.NOT_NULL);
      }
      case "DEFAULT" -> defaultValue();
      case "ON" -> {
        tokens.expect("UPDATE");
        tokens.next();
        if (tokens.isAt("(")) {
          tokens.unit();
        }
      }
      case "GENERATED" -> tokens.expect("ALWAYS");
      case "AS" -> {
        attributes.add(Attribute.GENERATED);
        mentions.addAll(tokens.unit());
      }
      case "AUTO_INCREMENT" ->
          attributes.addAll(List.of(Attribute.NOT_NULL, Attribute.AUTO_INCREMENT));
      case "PRIMARY", "KEY" -> {
        tokens.take("KEY");
        attributes.addAll(List.of(Attribute.NOT_NULL, Attribute.PRIMARY_KEY));
      }
      case "UNIQUE" -> {
        implied.accept(new Clause.Copy());
        tokens.take("KEY");
      }
      case "COMMENT" -> tokens.unit();
      case "CHECK", "SRID", "COLUMN_FORMAT", "STORAGE" -> {
        implied.accept(new Clause.Copy());
        tokens.unit();
      }
      case "REFERENCES" -> reference();
      case "FIRST" -> after = "";
      case "AFTER" -> after = tokens.name();
      default -> throw new Tokens.Unreadable();
    }
  }

  /** Skips a REFERENCES clause, which changes no row of the table that it names. */
  private void reference() {
    implied.accept(new Clause.Copy());
    implied.accept(new Clause.AddForeignKey());
    tokens.table();
    if (tokens.isAt("(")) {
      tokens.unit();
    }
    while (tokens.take("ON", "DELETE") || tokens.take("ON", "UPDATE")) {
      tokens.takeAny("SET", "NO");
      tokens.next();
    }
  }

  private void defaultValue() {
    if (tokens.take("NULL")) {
      if (isTimestamp) {
        attributes.remove(Attribute.NOT_NULL);
      }
      return;
    }
    attributes.add(Attribute.DEFAULT);
    do {
      mentions.addAll(tokens.unit());
    } while (!tokens.atBreak() && !tokens.isAt(ENDS_OF_A_DEFAULT));
  }
}
