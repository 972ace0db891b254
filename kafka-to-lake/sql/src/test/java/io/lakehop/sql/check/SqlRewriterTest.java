package io.lakehop.sql.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlRewriterTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "SELECT lag(f(a, b), 1,/* ) */ 0) | SELECT lag(f(a, b), 1,CASE WHEN TRUE THEN /* ) */ 0 END)",
        "SELECT LEAD(a, 1, ARRAY[1, 2]) | SELECT LEAD(a, 1,CASE WHEN TRUE THEN  ARRAY[1, 2] END)",
        "SELECT TRY_CAST(CAST(a AS INT) as dec(3, 1)) | SELECT TRY_CAST(IF_IT_FITS(CAST(a AS INT) , CAST(NULL AS DEC(3,1))) as dec(3, 1))"
      })
  void aCallIsRespelled(String sql, String rewritten) {
    assertThat(SqlRewriter.of(sql)).isEqualTo(rewritten);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SELECT LAG(a, 1), LAG(a, 1, NULL), flag(a, 1, 0)",
        "SELECT 'LAG(a, 1, 0)', `LAG(a, 1, 0)` -- LAG(a, 1, 0)",
        "SELECT TRY_CAST(a AS DATE), TRY_CAST(NULL AS INT), TRY_CAST(a AS INT ARRAY)",
        "SELECT )) LAG(a, 1, 0"
      })
  void allElseStays(String sql) {
    assertThat(SqlRewriter.of(sql)).isEqualTo(sql);
  }
}
