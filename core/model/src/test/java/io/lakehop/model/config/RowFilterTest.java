package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.schema.Column;
import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.schema.ValueType;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RowFilterTest {
  private static final TableSchema TABLE =
      new TableSchema(
          new TableName("shop", "t"),
          1,
          List.of(
              column(1, "n", ValueType.Kind.INT, "int"),
              column(2, "m", ValueType.Kind.INT, "int"),
              column(3, "text", ValueType.Kind.STRING, "varchar(9)"),
              column(4, "at", ValueType.Kind.TIMESTAMPTZ, "timestamp"),
              column(5, "f", ValueType.Kind.FLOAT, "float"),
              new Column(
                  6,
                  "state",
                  ValueType.of(ValueType.Kind.STRING),
                  "enum",
                  "utf8mb4",
                  List.of("new", "paid")),
              column(7, "secret", ValueType.Kind.STRING, "text").withMask(Mask.HASH)),
          List.of("n"),
          0);

  private static Column column(int id, String name, ValueType.Kind kind, String type) {
    return new Column(id, name, ValueType.of(kind), type, null, List.of());
  }

  private static RowFilter filter(String where) {
    return new RowFilter(Where.parse(where), TABLE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      n = 2                              | 2    | true
      N != 2.0                           | 2    | false
      n <> 2                             |      | false
      not n = 2                          |      | false
      n NOT IN (1, 3)                    | 2    | true
      n not in (1, 3)                    |      | false
      n <= -1.5 OR n IS NULL             |      | true
      n >= 18446744073709551615          | 18446744073709551614 | false
      n = 1 OR n = 2 AND n = 3           | 1    | true
      (n = 1 OR n = 2) AND n = 3         | 1    | false
      `text` = 'it''s'                   | it's | true
      text = 'paid'                      | Paid | false
      at < '2024-01-05 10:00:00+02:00'   | 2024-01-05 08:00:00Z | false
      at >= '2024-01-05'                 | 2024-01-05 00:00:00Z | true
      f IS NOT NULL                      | 1.5  | true
      """)
  void keepsARowOnlyIfTheConditionIsTrue(String where, String value, boolean isKept) {
    assertThat(filter(where).keeps(new String[] {value})).isEqualTo(isKept);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      n = NULL            | IS NULL
      n = m               | expected a number
      n + 1 = 2           | expected one of
      at > NOW()          | expected a number
      n = 1; DROP TABLE t | expected AND or OR
      text LIKE 'a%'      | expected one of
      text = 'a\\b'       | backslash
      text = 'open        | expected a number
      text < 'b'          | collation
      text = 1            | text in quotes
      n = '1'             | a number without quotes
      f > 1               | Only IS NULL
      at > 'yesterday'    | a date or a time
      state = 'Paid'      | can't hold
      secret = 'x'        | excluded or masked
      tenant = 1          | not a column
      """)
  void refusesWhatCouldMeanSomethingElseInMySql(String where, String message) {
    assertThatThrownBy(() -> filter(where)).hasMessageContaining(message);
  }

  @Test
  void refusesAConditionPastItsLimits() {
    assertThatThrownBy(() -> filter("(".repeat(40_000))).hasMessageContaining("nested");
    assertThatThrownBy(() -> filter("n IN (" + "1,".repeat(60_000) + "1)"))
        .hasMessageContaining("longer");
    assertThat(filter("n = 0" + " OR n = 1".repeat(10_000)).keeps(new String[] {"2"})).isFalse();
  }

  @Test
  void spacesAndTheCaseOfKeywordsMakeNoOtherCondition() {
    assertThat(Where.parse("n<>2  and\nm in(1,2)"))
        .isEqualTo(Where.parse("n <> 2 AND m IN (1, 2)"));
  }
}
