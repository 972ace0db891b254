package io.lakehop.acceptance;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableName;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * A table or a query's result as text, with values spelled as {@link Spark} answers.
 *
 * @param columns each column as its name, a space, and Spark's name for its type
 */
record Contents(List<String> columns, List<List<String>> rows) {

  /**
   * What a MySQL column must be in the lake. The mapping is written out again here, so that it is
   * independent of the product's.
   */
  private record Expected(String type, String selection, UnaryOperator<String> spelling) {
    Expected(String type, String selection) {
      this(type, selection, UnaryOperator.identity());
    }
  }

  /** What the lake must hold for a table. Date columns named {@code text_*} are kept as text. */
  static Contents expected(Database mysql, TableName table) {
    List<String> columns = new ArrayList<>();
    List<Expected> expected = new ArrayList<>();
    for (List<String> column :
        mysql.query(
            "SELECT column_name, data_type, column_type LIKE '%%unsigned%%', numeric_precision, numeric_scale FROM information_schema.columns WHERE table_schema = '%s' AND table_name = '%s' ORDER BY ordinal_position"
                .formatted(table.database(), table.table()))) {
      expected.add(expect(column));
      columns.add(
          column.get(0).replaceAll("^_(file|pos|deleted)$", "$0_") + " " + expect(column).type);
    }
    String selections =
        expected.stream().map(Expected::selection).collect(Collectors.joining(", "));
    List<List<String>> rows = mysql.query("SELECT " + selections + " FROM " + table.quoted());
    for (List<String> row : rows) {
      for (int i = 0; i < row.size(); i++) {
        row.set(i, row.get(i) == null ? null : expected.get(i).spelling.apply(row.get(i)));
      }
    }
    return new Contents(columns, rows);
  }

  private static Expected expect(List<String> column) {
    String name = TableName.quote(column.get(0));
    String text = "CAST(" + name + " AS CHAR CHARACTER SET utf8mb4)";
    String number = "CAST(" + name + " AS DECIMAL(20,0))";
    boolean unsigned = column.get(2).equals("1");
    int digits = column.get(3) == null ? 0 : Integer.parseInt(column.get(3));
    String type = column.get(0).startsWith("text_") ? "text" : column.get(1);
    return switch (type) {
      case "tinyint", "smallint", "mediumint", "year" -> new Expected("int", number);
      case "int" -> new Expected(unsigned ? "bigint" : "int", number);
      case "bigint" -> new Expected(unsigned ? "decimal(20,0)" : "bigint", number);
      case "bit" ->
          digits == 1
              ? new Expected(
                  "boolean", "IF(" + name + " IS NULL, NULL, IF(" + name + ", 'true', 'false'))")
              : new Expected(
                  digits < 32 ? "int" : digits < 64 ? "bigint" : "decimal(20,0)",
                  "CONV(HEX(" + name + "), 16, 10)");
      case "decimal" ->
          new Expected(
              digits > 38 ? "string" : "decimal(" + digits + "," + column.get(4) + ")",
              text,
              value -> new BigDecimal(value).toPlainString());
      case "float" ->
          new Expected(
              "float",
              "CAST(" + name + " AS DOUBLE)",
              value -> Float.toString((float) Double.parseDouble(value)));
      case "double" ->
          new Expected(
              "double", "CAST(" + name + " AS DOUBLE)", value -> Double.valueOf(value).toString());
      case "date" -> new Expected("date", text, value -> date(() -> LocalDate.parse(value)));
      case "datetime" ->
          new Expected(
              "timestamp_ntz",
              text,
              value -> date(() -> LocalDateTime.parse(value.replace(' ', 'T'))));
      case "timestamp" ->
          new Expected(
              "timestamp", text, value -> date(() -> Instant.parse(value.replace(' ', 'T') + "Z")));
      default ->
          type.matches(".*(binary|blob|geom|point).*")
              ? new Expected("binary", "LOWER(HEX(" + name + "))")
              : new Expected("string", text);
    };
  }

  private static String date(Supplier<Object> parse) {
    try {
      return parse.get().toString();
    } catch (DateTimeException e) {
      return null;
    }
  }

  /**
   * The same rows as Hive shows them: under Hive's column names, and with its single timestamp
   * type.
   */
  Contents inHive() {
    List<String> hiveColumns = new ArrayList<>();
    List<List<String>> hiveRows = rows.stream().<List<String>>map(ArrayList::new).toList();
    for (int i = 0; i < columns.size(); i++) {
      int space = columns.get(i).lastIndexOf(' ');
      String type = columns.get(i).substring(space + 1);
      hiveColumns.add(
          hiveName(columns.get(i).substring(0, space)) + " " + type.replace("_ntz", ""));
      for (List<String> row : hiveRows) {
        if (type.equals("timestamp_ntz") && row.get(i) != null) {
          row.set(i, LocalDateTime.parse(row.get(i)).toInstant(ZoneOffset.UTC).toString());
        }
      }
    }
    return new Contents(hiveColumns, hiveRows);
  }

  static String hiveName(String name) {
    return Pattern.compile("[^a-z0-9]")
        .matcher(name.toLowerCase(Locale.ROOT))
        .replaceAll(
            found ->
                found.group().matches("\\p{L}")
                    ? "u%04x".formatted(found.group().codePointAt(0))
                    : "_");
  }

  String selection() {
    return columns.stream()
        .map(column -> TableName.quote(column.substring(0, column.lastIndexOf(' '))))
        .collect(Collectors.joining(", "));
  }

  /** Each row, with its cells joined by bars. */
  List<String> lines() {
    return rows.stream().map(row -> String.join("|", row)).toList();
  }

  /** Fails with the first few rows that only one side has. A row held twice counts twice. */
  void assertEqualTo(Contents expected, Object what) {
    assertThat(columns).as("columns of %s", what).isEqualTo(expected.columns);
    Map<List<String>, Integer> surplus = new LinkedHashMap<>();
    expected.rows.forEach(row -> surplus.merge(row, -1, Integer::sum));
    rows.forEach(row -> surplus.merge(row, 1, Integer::sum));
    List<String> differences = new ArrayList<>();
    surplus.forEach(
        (row, count) -> {
          if (count != 0 && differences.size() < 6) {
            differences.add(
                (count < 0 ? "lacks " : "has ") + describe(row, count < 0 ? rows : expected.rows));
          }
        });
    assertThat(differences).as("%s", what).isEmpty();
  }

  private String describe(List<String> row, List<List<String>> otherSide) {
    Optional<List<String>> twin =
        otherSide.stream().filter(other -> Objects.equals(other.get(0), row.get(0))).findFirst();
    return IntStream.range(0, row.size())
        .filter(i -> i == 0 || twin.isEmpty() || !Objects.equals(twin.get().get(i), row.get(i)))
        .mapToObj(i -> "%s=%.300s".formatted(columns.get(i), row.get(i)))
        .collect(Collectors.joining(", ", "(", ")"));
  }
}
