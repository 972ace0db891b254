package io.lakehop.mysql.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.schema.TableSchema;
import io.lakehop.model.state.TableState.KeyRange;
import io.lakehop.mysql.Fixtures;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeySqlTest {
  private static KeySql sql(String columns) {
    return new KeySql(Fixtures.schema(columns), null);
  }

  private static List<String> bound(KeySql sql, String... cells) {
    return sql.bound(Stream.of(cells).map(cell -> cell.getBytes(UTF_8)).toArray(byte[][]::new));
  }

  @Test
  void aRangeIsComparedColumnByColumnAndIncludesOnlyItsUpperBound() {
    assertThat(sql("*a int; *b enum('x')").rows(new KeyRange(List.of("1", "2"), List.of("3", "4"))))
        .isEqualTo(
            "SELECT `a`, `b`, CAST(`b` AS UNSIGNED) FROM `db`.`t`"
                + " WHERE (`a` > 1 OR (`a` = 1 AND `b` > 2)) AND (`a` < 3 OR (`a` = 3 AND `b` <= 4)) ORDER BY `a`, `b`");
    assertThat(sql("*a int").where(KeyRange.ALL)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
      decimal(5,2)              | -1.50               | -1.50
      double                    | 0.1                 | 0.1e0
      double                    | 1e-30               | 1e-30
      datetime                  | 2024-01-02 03:04:05 | '2024-01-02 03:04:05'
      varchar(9)                | a'                  | _utf8mb4 x'6127'
      varchar(9) charset latin1 | a                   | _latin1 x'61'
      varbinary(9)              | a                   | _binary x'61'
      inet4                     | 0.1                 | _utf8mb4 x'302e31'
      """)
  void aBoundIsALiteralOfItsColumnsType(String type, String cell, String literal) {
    assertThat(bound(sql("*id " + type), cell)).containsExactly(literal);
  }

  @Test
  void aValueThatItsColumnCannotHoldIsNotLookedUp() {
    TableSchema schema = Fixtures.schema("*at time; *id binary(16)");
    assertThat(
            Stream.of(
                    List.of("\"10:00:00\"", "\"AA==\""),
                    List.of("\"n/a\"", "\"AA==\""),
                    List.of("\"10:00:00\"", "\"0f-a!\""))
                .map(key -> RowLookup.canAsk(schema, schema.keyColumns(), List.of(key))))
        .containsExactly(true, false, false);
  }

  @Test
  void textInANumericKeyNeverReachesAQuery() {
    assertThatThrownBy(() -> bound(sql("*id int"), "it's"))
        .hasMessage("A key column no longer has its type");
  }

  @Test
  void theBoundOfAHashedKeyIsStoredEncryptedAndIsInNoError() {
    KeySql sql =
        new KeySql(Fixtures.schema("*id int", "columns: {mask: {id: hash}}"), Fixtures.HASH_KEY);

    List<String> stored = bound(sql, "-42");

    assertThat(stored.get(0)).matches("[0-9a-f]+");
    assertThat(sql.where(new KeyRange(stored, List.of()))).isEqualTo(" WHERE `id` > -42");
    assertThat(sql.withoutBounds(new SQLException("near '-42'", "42000", 1064)).getMessage())
        .isEqualTo("error 1064");
    assertThat(sql.canLookUp()).isFalse();
  }

  @Test
  void looksUpRowsByTheKeysOfTheirTopic() {
    byte[] key =
        "{\"a\":true,\"b\":\"é\",\"c\":\"AP8=\",\"d\":\"2024-01-02 03:04:05Z\"}".getBytes(UTF_8);

    assertThat(sql("*a bit(1); *b char(1); *c blob; *d timestamp").rowsAmong(List.of(key)))
        .endsWith(
            "WHERE (`a` = true AND `b` = _utf8mb4 x'c3a9' AND `c` = _binary x'00ff' AND `d` = '2024-01-02 03:04:05')");
    assertThat(sql("*a int; *b text").canLookUp()).isTrue();
    assertThat(sql("*a int; *b float").canLookUp()).isFalse();
  }
}
