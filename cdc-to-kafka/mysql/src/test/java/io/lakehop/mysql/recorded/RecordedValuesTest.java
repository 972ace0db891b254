package io.lakehop.mysql.recorded;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import io.lakehop.mysql.Fixtures;
import io.lakehop.mysql.encode.EncodedRow;
import io.lakehop.mysql.encode.SnapshotEncoder;
import io.lakehop.mysql.mask.ColumnMasking;
import io.lakehop.mysql.schema.MySqlType;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Compares the JSON of each recorded row with what the server's own SELECT gave for that row. */
class RecordedValuesTest {
  /** Each table whose changes were all logged as rows, and what a replay leaves of it. */
  static Stream<Arguments> tables() {
    return Recording.all().stream()
        .flatMap(
            recording -> {
              Replay replay = Replay.of(recording);
              return recording.facts().tables().stream()
                  .filter(table -> replay.isExact(table.name()))
                  .map(table -> Arguments.of(recording, table, replay));
            });
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("tables")
  void theBinlogGivesTheValuesThatSelectGives(
      Recording recording, Recording.Table table, Replay replay) throws IOException {
    List<Column> columns = table.schema().columns();
    List<Map<String, Object>> decoded = new ArrayList<>();
    for (EncodedRow row : replay.mirror(table.name()).values()) {
      Map<String, Object> value = parse(row.value());
      assertThat(value.keySet()).containsExactlyElementsOf(table.schema().sourceNames());
      assertThat(parse(row.key()).entrySet())
          .containsExactlyElementsOf(
              table.key().stream().map(name -> Map.entry(name, value.get(name))).toList());
      columns.forEach(
          column -> value.compute(column.name(), (name, json) -> rounded(column, json)));
      decoded.add(value);
    }

    assertThat(decoded)
        .containsExactlyInAnyOrderElementsOf(
            table.rows().stream().map(row -> expected(columns, row)).toList());
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("tables")
  void aSnapshotGivesTheSameBytesAsTheBinlog(
      Recording recording, Recording.Table table, Replay replay) {
    assertThat(replay.mirror(table.name()).values().stream().map(RecordedValuesTest::print))
        .containsExactlyInAnyOrderElementsOf(snapshot(table, table.schema()));
  }

  @ParameterizedTest(name = "{0}: {1}")
  @MethodSource("tables")
  void bothAlsoAgreeOnHashes(Recording recording, Recording.Table table) {
    String masks =
        table.columns().stream()
            .map(column -> column.get(0) + ": hash")
            .collect(Collectors.joining(", "));
    TableSchema whole = table.schema();
    TableSchema masked =
        new ColumnMasking(Fixtures.config("columns: {mask: {" + masks + "}}"))
            .apply(new TableSchema(Fixtures.TABLE, 1, whole.columns(), whole.key(), 0), Map.of());
    TableSchema hashed = whole.with(1, masked.columns());
    Replay replay =
        new Replay(recording, Replay.startOf(recording)).use(hashed).play(recording.events());

    assertThat(replay.mirror(table.name()).values().stream().map(RecordedValuesTest::print))
        .containsExactlyInAnyOrderElementsOf(snapshot(table, hashed));
  }

  /** These are written from the script's literals, and pin how each type is spelled. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      integers   | 2 | "b":9223372036854775807,"bu":18446744073709551615,"filled":42,"flag":1}
      bits       | 2 | "b1":true,"b8":255,"b9":511,"b32":4294967295,"b64":18446744073709551615}
      decimals   | 4 | "whole":-1,"money":-0.01,"part":0.00001,
      decimals   | 4 | "widest":"-0.000000000000000000000000000001","filled":10.00}
      floats     | 6 | "f":1.2345678,"d":1.0E23,"f2":null
      dates      | 1 | "y":1901,"d":"0001-01-01","dt":"1000-01-01 00:00:00","dt1":"1582-10-10 00:00:00.1"
      dates      | 4 | "d":null,"dt":"2024-02-29 12:00:00","dt1":null,"dt4":"2000-02-29 00:00:00.0000"
      timestamps | 4 | "t":"2024-02-29 23:30:00Z","t3":"2024-03-01 00:00:00.500Z","t6":null}
      times      | 4 | "t":"-00:00:01","t1":"-00:00:00.1","t3":"-00:00:00.001","t6":"-00:00:00.000001"}
      texts      | 2 | "t":"tab\\t line\\n return\\r zero\\u0000 end\\u001a"
      charsets   | 1 | "latin1":"é€\\"","utf8mb3":"é名","gbk":"a中\\"","utf16":"é🛒","utf16le":"é🛒"}
      binaries   | 2 | "b":"AP8AAA==","v":"/wA=",
      labels     | 3 | "e":"x,y","s":"a,ninth"}
      labels     | 6 | "e":"🛒","s":null}
      documents  | 1 | "j":"null"}
      """)
  void valuesAreSpelledAsDocumented(String table, int id, String json) {
    for (String product : List.of("mysql", "mariadb")) {
      EncodedRow row =
          Replay.of(Recording.load(product + "/types")).mirror(table).get("{\"id\":" + id + "}");

      assertThat(Replay.text(row.value())).as(product).contains(json);
    }
  }

  @ParameterizedTest
  @CsvSource({"mysql/types", "mariadb/types"})
  void zeroDatesAreCountedOrKeptAsText(String name) {
    Recording recording = Recording.load(name);
    TableSchema asText =
        Fixtures.schema(
            "*id int; y year; d date; dt datetime; dt1 datetime(1); dt4 datetime(4); dt6 datetime(6)",
            "columns: {zero-dates-as-text: [d, dt6], exclude: [y, dt], mask: {dt4: 'null'}}");
    TableSchema dates =
        new TableSchema(
            new TableName(Recording.DATABASE, "dates"),
            1,
            asText.columns(),
            asText.key(),
            0,
            asText.excluded(),
            null);

    assertThat(Replay.of(recording).mirror("dates").get("{\"id\":3}").zeroDates()).isEqualTo(5);
    assertThat(
            print(
                new Replay(recording, Replay.startOf(recording))
                    .use(dates)
                    .play(recording.events())
                    .mirror("dates")
                    .get("{\"id\":3}")))
        .isEqualTo(
            """
            {"id":3} {"id":3,"d":"0000-00-00","dt1":null,"dt4":null,"dt6":"2024-04-31 01:02:03.000000"} 1""");
  }

  /** A family that no recording has would pass the tests above unseen. */
  @Test
  void eachFamilyOfTypesIsRecorded() {
    assertThat(
            tables()
                .map(each -> (Recording.Table) each.get()[1])
                .filter(table -> !table.rows().isEmpty())
                .flatMap(table -> table.schema().columns().stream())
                .map(column -> MySqlType.of(column).family())
                .distinct())
        .containsExactlyInAnyOrder(MySqlType.Family.values());
  }

  private static List<String> snapshot(Recording.Table table, TableSchema schema) {
    SnapshotEncoder encoder = new SnapshotEncoder(schema, Integer.MAX_VALUE, Fixtures.HASH_KEY);
    List<Column> columns = table.schema().columns();
    return table.rows().stream()
        .map(row -> print(encoder.encode(at -> bytes(columns.get(at), row.get(at)))))
        .toList();
  }

  private static String print(EncodedRow row) {
    return Replay.text(row.key()) + " " + Replay.text(row.value()) + " " + row.zeroDates();
  }

  private static byte[] bytes(Column column, String cell) {
    if (cell == null) {
      return null;
    }
    String whole = Recording.expand(cell);
    return column.type().kind() == ValueType.Kind.BINARY
        ? HexFormat.of().parseHex(whole)
        : whole.getBytes(UTF_8);
  }

  /** Numbers become BigDecimals, with the scale that they are written in. */
  private static Map<String, Object> parse(byte[] json) throws IOException {
    Map<String, Object> values = new LinkedHashMap<>();
    try (JsonParser parser = Recording.JSON.createParser(json)) {
      parser.nextToken();
      while (parser.nextValue() != JsonToken.END_OBJECT) {
        values.put(
            parser.currentName(),
            parser.currentToken().isNumeric()
                ? new BigDecimal(parser.getText())
                : parser.readValueAs(Object.class));
      }
    }
    return values;
  }

  private static Object rounded(Column column, Object json) {
    if (json instanceof BigDecimal number && column.type().kind() == ValueType.Kind.FLOAT) {
      return Float.valueOf(number.toString());
    }
    if (json instanceof BigDecimal number && column.type().kind() == ValueType.Kind.DOUBLE) {
      return Double.valueOf(number.toString());
    }
    return json;
  }

  /** It leaves out the columns that are NULL. */
  private static Map<String, Object> expected(List<Column> columns, List<String> cells) {
    Map<String, Object> values = new LinkedHashMap<>();
    for (int at = 0; at < cells.size(); at++) {
      Column column = columns.get(at);
      String cell = cells.get(at);
      values.compute(
          column.name(),
          (name, none) -> cell == null ? null : expected(column, Recording.expand(cell)));
    }
    return values;
  }

  private static Object expected(Column column, String text) {
    return switch (column.type().kind()) {
      case BOOLEAN -> text.equals("1");
      case INT, LONG, DECIMAL -> new BigDecimal(text);
      case FLOAT -> (float) Double.parseDouble(text);
      case DOUBLE -> Double.parseDouble(text);
      case DATE, TIMESTAMP -> isDate(text) ? text : null;
      case TIMESTAMPTZ -> isDate(text) ? text + "Z" : null;
      case STRING, ARRAY, MAP, ROW -> text;
      case BINARY -> Base64.getEncoder().encodeToString(HexFormat.of().parseHex(text));
    };
  }

  private static boolean isDate(String text) {
    return catchThrowable(() -> LocalDate.parse(text.substring(0, 10))) == null;
  }
}
