package io.lakehop.acceptance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Cases of seeded random values: every width and precision of every type, and every character set.
 */
final class RandomCases {
  private static final int ROWS = 40;

  private final Random random;
  private final StringBuilder updates = new StringBuilder();
  private final Map<String, Supplier<String>> types = new LinkedHashMap<>();

  private RandomCases(long seed) {
    this.random = new Random(seed);
  }

  static List<Case> of(Database mysql, long seed) {
    return List.of(
        new RandomCases(seed).numbers().named("random_numbers", ""),
        new RandomCases(seed).times().named("random_times", ""),
        new RandomCases(seed).texts(mysql).named("random_texts", ""),
        new RandomCases(seed).documents().named("random_json", "mysql8"));
  }

  private Case named(String name, String server) {
    List<String> definitions = List.copyOf(types.keySet());
    String columns =
        IntStream.range(0, definitions.size())
            .mapToObj(i -> "c" + i + " " + definitions.get(i) + " NULL")
            .collect(Collectors.joining(", "));
    String lenient = "SET sql_mode = 'ALLOW_INVALID_DATES';\n";
    return new Case(
        name,
        server,
        ".*",
        Map.of(),
        List.of(),
        Case.scripts(
            name,
            List.of(
                lenient + "CREATE TABLE t (id INT PRIMARY KEY, " + columns + ");\n" + rows(0),
                lenient
                    + rows(ROWS / 2)
                    + "UPDATE t SET id = id + 1000 WHERE id % 9 = 0;\n"
                    + updates)));
  }

  private String rows(int firstId) {
    return IntStream.range(firstId, firstId + ROWS)
        .mapToObj(
            id ->
                types.values().stream()
                    .map(value -> random.nextInt(10) == 0 ? "NULL" : value.get())
                    .collect(Collectors.joining(", ", "(" + id + ", ", ")")))
        .collect(Collectors.joining(", ", "REPLACE INTO t VALUES ", ";\n"));
  }

  private RandomCases numbers() {
    Map.of("TINYINT", 8, "SMALLINT", 16, "MEDIUMINT", 24, "INT", 32, "BIGINT", 64)
        .entrySet()
        .stream()
        .sorted(Map.Entry.comparingByValue())
        .forEach(
            type -> {
              types.put(
                  type.getKey(), () -> Long.toString(random.nextLong() >> (64 - type.getValue())));
              types.put(
                  type.getKey() + " UNSIGNED",
                  () -> new BigInteger(type.getValue(), random).toString());
            });
    for (int bits : List.of(1, 2, 8, 9, 31, 32, 63, 64)) {
      types.put("BIT(" + bits + ")", () -> "b'" + new BigInteger(bits, random).toString(2) + "'");
    }
    for (int precision = 1; precision <= 65; precision++) {
      int scale = random.nextInt(Math.min(precision, 30) + 1);
      int whole = precision - scale;
      types.put("DECIMAL(" + precision + "," + scale + ")", () -> decimal(whole, scale));
    }
    types.put("FLOAT", () -> exponent(Float.intBitsToFloat(random.nextInt() & 0xFF7F_FFFF)));
    types.put("DOUBLE", this::anyDouble);
    return this;
  }

  private String decimal(int whole, int scale) {
    return (random.nextBoolean() ? "-0" : "0")
        + digits(random.nextInt(whole + 1))
        + "."
        + digits(scale)
        + "0";
  }

  private String digits(int count) {
    return random
        .ints(count, -4, 10)
        .mapToObj(digit -> Integer.toString(Math.max(0, digit)))
        .collect(Collectors.joining());
  }

  private String anyDouble() {
    return random.nextBoolean()
        ? exponent(Double.longBitsToDouble(random.nextLong() & 0xFFEF_FFFF_FFFF_FFFFL))
        : (random.nextLong() >> random.nextInt(64)) + "e" + random.nextInt(-35, 18);
  }

  private static String exponent(double value) {
    String text = Double.toString(value);
    return text.contains("E") ? text : text + "e0";
  }

  private RandomCases times() {
    types.put("DATE", () -> "'" + day() + "'");
    types.put("YEAR", () -> Integer.toString(random.nextInt(1901, 2156)));
    for (int digits = 0; digits <= 6; digits++) {
      int precision = digits;
      types.put("DATETIME(" + digits + ")", () -> "'" + day() + " " + clock(24, precision) + "'");
      types.put(
          "TIMESTAMP(" + digits + ")",
          () ->
              "FROM_UNIXTIME("
                  + random.nextInt(1, Integer.MAX_VALUE)
                  + "."
                  + digits(precision)
                  + "0)");
      types.put(
          "TIME(" + digits + ")",
          () ->
              (random.nextBoolean() ? "'-" : "'")
                  + clock(random.nextBoolean() ? 838 : 1, precision)
                  + "'");
    }
    return this;
  }

  private String day() {
    return "%04d-%02d-%02d"
        .formatted(random.nextInt(10_000), random.nextInt(13), random.nextInt(32));
  }

  private String clock(int hours, int precision) {
    return "%02d:%02d:%02d.%s0"
        .formatted(
            random.nextInt(hours), random.nextInt(60), random.nextInt(60), digits(precision));
  }

  private RandomCases texts(Database mysql) {
    for (List<String> charset :
        mysql.query(
            "SELECT character_set_name FROM information_schema.character_sets WHERE character_set_name <> 'binary' ORDER BY 1")) {
      types.put(
          "VARCHAR(40) CHARSET " + charset.get(0),
          () -> "CONVERT(" + text() + " USING " + charset.get(0) + ")");
    }
    for (String type :
        List.of(
            "CHAR(40)",
            "CHAR(200)",
            "VARCHAR(300)",
            "TINYTEXT",
            "MEDIUMTEXT",
            "CHAR(40) CHARSET utf16",
            "CHAR(40) CHARSET utf32")) {
      types.put(type, this::text);
    }
    for (String type :
        List.of("BINARY(9)", "BINARY(255)", "VARBINARY(300)", "TINYBLOB", "LONGBLOB")) {
      types.put(type, () -> "x'" + digits(2 * random.nextInt(9)) + "'");
    }
    types.put(members("ENUM", 300), () -> Integer.toString(random.nextInt(301)));
    types.put(members("SET", 64), () -> new BigInteger(64, random).toString());
    return this;
  }

  private static String members(String type, int count) {
    return IntStream.range(0, count)
        .mapToObj(i -> "'m" + i + "'")
        .collect(Collectors.joining(",", type + "(", ")"));
  }

  private String text() {
    int[] blocks = {
      0, 0x20, 0x80, 0x100, 0x390, 0x410, 0x5D0, 0xE00, 0x2010, 0x3040, 0x4E00, 0xAC00, 0xFF60,
      0x1F600
    };
    StringBuilder text = new StringBuilder();
    random
        .ints(random.nextInt(30), 0, blocks.length)
        .forEach(block -> text.appendCodePoint(blocks[block] + random.nextInt(0x60)));
    return "CONVERT(x'"
        + HexFormat.of().formatHex(text.toString().getBytes(UTF_8))
        + "' USING utf8mb4)";
  }

  private RandomCases documents() {
    types.put("JSON", () -> "JSON_ARRAY(" + json(3) + ", " + json(0) + ", " + json(0) + ")");
    types.put("JSON COMMENT 'a scalar'", () -> "JSON_EXTRACT(JSON_ARRAY(" + json(0) + "), '$[0]')");
    types.put(
        "JSON COMMENT 'the large format'",
        () ->
            "JSON_OBJECT('pad', REPEAT('z', 70000), 'a', "
                + json(1)
                + ", 'b', "
                + random.nextInt()
                + ")");
    updates.append("SET binlog_row_value_options = 'PARTIAL_JSON';\n");
    for (int i = 0; i < ROWS / 2; i++) {
      updates.append(
          "UPDATE t SET c0 = %s, c2 = %s WHERE id %% 4 = %d;\n"
              .formatted(
                  edited("c0", "$[0]", "$[last]", "$[0][1]", "$[0][0][last-1]", "$[5]"),
                  edited("c2", "$.a", "$.b", "$.a[0]", "$.\"é z\"", "$.a.k"),
                  i % 4));
    }
    return this;
  }

  private String edited(String column, String... paths) {
    String path = "'" + paths[random.nextInt(paths.length)] + "'";
    return switch (random.nextInt(4)) {
      case 0 -> "JSON_REMOVE(%s, %s)".formatted(column, path);
      case 1 -> "JSON_REPLACE(%s, %s, %s)".formatted(column, path, json(1));
      case 2 -> "JSON_SET(%s, %s, %s)".formatted(edited(column, paths), path, json(0));
      default -> "JSON_SET(%s, %s, %s)".formatted(column, path, json(2));
    };
  }

  private String json(int depth) {
    if (depth > 0) {
      boolean object = random.nextBoolean();
      return IntStream.range(0, random.nextInt(5))
          .mapToObj(i -> (object ? text() + ", " : "") + json(random.nextInt(depth)))
          .collect(Collectors.joining(", ", object ? "JSON_OBJECT(" : "JSON_ARRAY(", ")"));
    }
    return switch (random.nextInt(12)) {
      case 0 ->
          List.of("NULL", "TRUE", "FALSE", "5e-324", "-0e0", "1e15", "2e23").get(random.nextInt(7));
      case 1 -> Long.toString(random.nextLong() >> random.nextInt(64));
      case 2 -> "CAST(" + new BigInteger(random.nextInt(1, 65), random) + " AS UNSIGNED)";
      case 3, 4, 5 -> anyDouble();
      case 6 -> decimal(20, random.nextInt(12));
      case 7 -> "CAST('" + (random.nextBoolean() ? "-" : "") + clock(838, 6) + "' AS TIME(6))";
      case 8 ->
          "CAST(FROM_UNIXTIME("
              + random.nextInt(1, Integer.MAX_VALUE)
              + ".5) AS "
              + (random.nextBoolean() ? "DATE)" : "DATETIME(1))");
      case 9 -> "x'" + digits(2 * random.nextInt(130)) + "'";
      default -> text();
    };
  }
}
