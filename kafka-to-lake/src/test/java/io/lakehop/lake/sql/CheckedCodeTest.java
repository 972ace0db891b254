package io.lakehop.lake.sql;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code SqlTest} has what the checks do in Flink. */
class CheckedCodeTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "result$3 = a.DecimalDataUtils.castToDecimal(field$1, 3, 1);",
        "result$3 = \n  a.SqlFunctionUtils.abs(field$0)\n  ;",
        "result$3 = (int) (field$0 / ((int) -1));",
        "result$3 = (int) -(field$0);",
        "result$3 = ((int)(a.DecimalDataUtils.castToIntegral(field$1)));",
        "result$3 = a.DecimalDataUtils.add(field$0, field$1, 31, 2);"
      })
  void aLineIsCheckedOnce(String line) {
    String checked = CheckedCode.of(line);
    assertThat(CheckedCode.of(checked)).isEqualTo(checked).containsOnlyOnce("Overflows");
  }
}
