package io.lakehop.acceptance;

import io.lakehop.model.schema.TableName;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Seeded random statements for a database's current tables. Some statements don't fit, and the
 * server refuses them.
 */
final class RandomSql {
  private static final List<String> NAMES = List.of("a", "b", "c", "d", "Mixed", "x y", "change");
  private static final List<String> KEY_TYPES =
      List.of(
          "INT",
          "BIGINT",
          "INT UNSIGNED",
          "VARCHAR(12)",
          "VARCHAR(30) CHARSET latin1",
          "DECIMAL(12,0)");
  private static final List<List<String>> KINDS =
      List.of(
          List.of(
              "TINYINT",
              "BOOL",
              "SMALLINT UNSIGNED",
              "MEDIUMINT",
              "INTEGER(7)",
              "INT UNSIGNED",
              "BIGINT",
              "BIGINT UNSIGNED",
              "INT(5) ZEROFILL"),
          List.of(
              "DECIMAL(4,1)",
              "NUMERIC(9,1)",
              "DECIMAL(9,3)",
              "DECIMAL",
              "DECIMAL(50,1)",
              "FLOAT",
              "FLOAT(30)",
              "DOUBLE PRECISION",
              "REAL"),
          List.of(
              "CHAR(3)",
              "CHAR(20)",
              "VARCHAR(4)",
              "VARCHAR(300)",
              "VARCHAR(20) CHARACTER SET latin1",
              "VARCHAR(20) COLLATE utf8mb4_bin",
              "VARCHAR(20)",
              "CHAR(20) COLLATE latin1_general_cs",
              "NVARCHAR(9)",
              "TINYTEXT",
              "TEXT",
              "MEDIUMTEXT CHARSET gbk",
              "TEXT(70)"),
          List.of(
              "DATE",
              "DATETIME",
              "DATETIME(4)",
              "TIMESTAMP",
              "TIMESTAMP(2)",
              "TIME",
              "TIME(3)",
              "YEAR"),
          List.of(
              "ENUM('p','q')",
              "ENUM('p','q','it''s ')",
              "ENUM('q','é','p')",
              "ENUM('P','p','q') COLLATE utf8mb4_bin",
              "SET('p','q')",
              "SET('p','q','r')",
              "SET('q','p')"),
          List.of(
              "BINARY(3)",
              "BINARY(6)",
              "VARBINARY(4)",
              "VARBINARY(40)",
              "BLOB",
              "BIT",
              "BIT(9)",
              "BIT(40)",
              "JSON"));
  private static final List<List<String>> VALUES =
      List.of(
          List.of("0", "1", "-7", "200", "70000", "3000000000", "-9000000000"),
          List.of("0.5", "-12.125", "0.1", "123456.789"),
          List.of("''", "'p'", "'trail  '", "'é名'", "'12'", "'a longer text than most'"),
          List.of(
              "'2024-03-10 02:30:00.123456'",
              "'1999-12-31 23:59:59'",
              "'0000-00-00'",
              "'2001-01-01'",
              "'2001-02-00'",
              "FROM_UNIXTIME(1729989000)",
              "'2024-10-27 01:30:00'"),
          List.of("'p'", "'q'", "'p,q'", "3"),
          List.of("1", "x'00ff'", "'[1, 2]'", "'7'"));

  private static final List<String> MODES =
      List.of(
          "",
          "",
          "",
          "STRICT_ALL_TABLES",
          "STRICT_TRANS_TABLES",
          "TRADITIONAL",
          "ANSI",
          "NO_ZERO_DATE,NO_ZERO_IN_DATE",
          "PAD_CHAR_TO_FULL_LENGTH",
          "STRICT_ALL_TABLES,PAD_CHAR_TO_FULL_LENGTH",
          "NO_BACKSLASH_ESCAPES,NO_AUTO_VALUE_ON_ZERO",
          "ALLOW_INVALID_DATES,NO_UNSIGNED_SUBTRACTION");
  private static final List<String> MARIADB_MODES =
      List.of(
          "MSSQL",
          "MSSQL",
          "ORACLE",
          "MAXDB",
          "EMPTY_STRING_IS_NULL",
          "TIME_ROUND_FRACTIONAL,SIMULTANEOUS_ASSIGNMENT");
  private static final List<String> ZONES =
      List.of("+00:00", "+09:00", "SYSTEM", "Case/Summer", "Case/Summer");
  private static final List<String> STORED =
      List.of(
          "INT AS (LENGTH(%s))",
          "DATE AS (DATE(%s))",
          "INT AS (%s = 'P')",
          "VARCHAR(99) AS (CONCAT(%s, '|'))",
          "DOUBLE AS (%s / 3)");

  private final Random random;
  private final Database mysql;
  private final String database;

  private record Field(String name, int kind, boolean isKey, boolean isGenerated) {}

  RandomSql(Random random, Database mysql, String database) {
    this.random = random;
    this.mysql = mysql;
    this.database = database;
  }

  <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private String sometimes(String text) {
    return random.nextInt(4) == 0 ? text : "";
  }

  /** The statement that starts a session in some zone. */
  String zone() {
    return "SET time_zone = '" + any(ZONES) + "'; ";
  }

  /** A statement in a session of some zone and sql_mode, with its names quoted as that allows. */
  String inSomeSession(String statement) {
    String mode = any(mysql.server().isMariaDb() && random.nextInt(4) == 0 ? MARIADB_MODES : MODES);
    String quoted = mode.equals("MSSQL") ? "[$1]" : mode.matches("ANSI|ORACLE") ? "\"$1\"" : "`$1`";
    return zone() + "SET sql_mode = '" + mode + "'; " + statement.replaceAll("`([^`]*)`", quoted);
  }

  String spelled(String table) {
    return any(List.of(
            "%2$s",
            "`%2$s`",
            "`%2$s`",
            "%s.%s",
            "`%s` . `%s`",
            "/* u */ %2$s",
            "/*!40101 %2$s */",
            mysql.server().isMariaDb() ? ".%2$s" : "%2$s"))
        .formatted(database, table);
  }

  private String engine() {
    return "ENGINE = "
        + any(List.of("InnoDB", "MyISAM", mysql.server().isMariaDb() ? "Aria" : "InnoDB"));
  }

  private String name() {
    return TableName.quote(any(NAMES));
  }

  String create(String table) {
    return NAMES.stream()
        .filter(any -> random.nextBoolean())
        .map(name -> ", " + TableName.quote(name) + " " + any(any(KINDS)) + " NULL")
        .collect(
            Collectors.joining(
                "",
                "CREATE TABLE " + table + " (id INT PRIMARY KEY",
                ")" + sometimes(" CHARSET latin1") + sometimes(" " + engine())));
  }

  private List<Field> fields(String table) {
    return mysql
        .query(
            "SELECT column_name, data_type, column_key, extra FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s' ORDER BY ordinal_position"
                .formatted(database, table))
        .stream()
        .map(
            row ->
                new Field(
                    TableName.quote(row.get(0)),
                    kind(row.get(1)),
                    row.get(2).equals("PRI"),
                    row.get(3).matches("(VIRTUAL|STORED).*")))
        .toList();
  }

  private static int kind(String type) {
    List<String> kinds =
        List.of(
            ".*int",
            "decimal|float|double",
            ".*char|(tiny|medium)?text",
            "date.*|time.*|year",
            "enum|set",
            ".*");
    return IntStream.range(0, kinds.size())
        .filter(kind -> type.matches(kinds.get(kind)))
        .findFirst()
        .orElseThrow();
  }

  private String value(Field field) {
    if (field.isKey) {
      return Integer.toString(random.nextInt(1, 13));
    }
    return random.nextInt(6) == 0 ? "NULL" : any(VALUES.get(field.kind));
  }

  String insert(String table) {
    List<Field> fields = fields(table).stream().filter(field -> !field.isGenerated).toList();
    return "REPLACE INTO %s (%s) VALUES %s"
        .formatted(
            table,
            fields.stream().map(Field::name).collect(Collectors.joining(", ")),
            IntStream.range(0, 4)
                .mapToObj(
                    row ->
                        fields.stream()
                            .map(this::value)
                            .collect(Collectors.joining(", ", "(", ")")))
                .collect(Collectors.joining(", ")));
  }

  String write(String table) {
    List<Field> fields = fields(table);
    Field key = any(fields.stream().filter(Field::isKey).toList());
    Field changed = any(fields);
    String where = " WHERE %s %% 4 = %d".formatted(key.name, random.nextInt(4));
    return switch (random.nextInt(4)) {
      case 0 -> "DELETE FROM " + table + where;
      case 1 -> "UPDATE IGNORE " + table + " SET " + changed.name + " = " + value(changed) + where;
      default -> insert(table);
    };
  }

  String alter(String table) {
    List<Field> fields = fields(table);
    return IntStream.range(0, any(List.of(1, 1, 2, 3)))
        .mapToObj(i -> clause(fields))
        .collect(
            Collectors.joining(
                ", ", "ALTER TABLE " + spelled(table) + " ", sometimes(", ALGORITHM = COPY")));
  }

  /** A random ALTER clause that keeps the key's columns, in types that can be a key. */
  private String clause(List<Field> fields) {
    Field field = any(fields);
    String place =
        sometimes(" FIRST").isEmpty() ? sometimes(" AFTER " + any(fields).name) : " FIRST";
    String ifExists = mysql.server().isMariaDb() ? sometimes("IF EXISTS ") : "";
    String same = field.isKey ? any(KEY_TYPES) + " NOT NULL" : definition(field.kind);
    return switch (random.nextInt(23)) {
      case 0, 1, 2, 3 ->
          "ADD "
              + sometimes("COLUMN ")
              + ifExists.replace("IF", "IF NOT")
              + name()
              + " "
              + definition(random.nextInt(KINDS.size()))
              + place;
      case 4, 5 -> field.isKey ? "COMMENT 'kept'" : "DROP " + ifExists + field.name;
      case 6, 7, 8 -> "RENAME COLUMN " + field.name + " TO " + name();
      case 9, 10, 11, 12 -> "MODIFY " + ifExists + field.name + " " + same + place;
      case 13 -> "CHANGE " + field.name + " " + name() + " " + same + place;
      case 14 ->
          field.isKey
              ? "FORCE"
              : "MODIFY " + field.name + " " + definition(random.nextInt(KINDS.size()));
      case 15 ->
          any(List.of("DEFAULT CHARSET = ", "CONVERT TO CHARACTER SET "))
              + any(List.of("latin1", "utf8mb4", "utf8", "utf8mb4 COLLATE utf8mb4_bin"));
      case 16 -> newKey(fields);
      case 17 -> "ALTER " + name() + " SET DEFAULT 1";
      case 18, 19 -> "ADD " + name() + " " + any(STORED).formatted(field.name) + " STORED";
      // One that depends on the zone would block the table.
      case 20 -> "ADD " + name() + " INT AS (" + field.name + " IS NULL) VIRTUAL";
      case 21 -> engine();
      default -> "ADD " + sometimes("UNIQUE ") + "INDEX (" + field.name + ")";
    };
  }

  private String newKey(List<Field> fields) {
    List<String> key =
        new ArrayList<>(
            fields.stream()
                .filter(field -> (field.isKey || field.kind == 0) && !field.isGenerated)
                .map(Field::name)
                .toList());
    Collections.shuffle(key, random);
    return "DROP PRIMARY KEY, ADD PRIMARY KEY ("
        + String.join(", ", key.subList(0, Math.min(key.size(), random.nextInt(1, 3))))
        + ")";
  }

  private String definition(int kind) {
    return any(KINDS.get(kind))
        + any(List.of("", "", " NULL", " NULL DEFAULT NULL", " NOT NULL"))
        + sometimes(sometimes(" DEFAULT " + any(VALUES.get(kind))))
        + sometimes(" COMMENT 'FIRST, NOT NULL'");
  }
}
