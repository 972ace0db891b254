package io.lakehop.sql.check;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code SqlTest} has what the checks do in Flink. */
class CodeRewriterTest {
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
    String checked = CodeRewriter.of(line);
    assertThat(CodeRewriter.of(checked)).isEqualTo(checked).containsOnlyOnce("Overflows");
    assertThat(CodeRewriter.missed(checked)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sum$3 = (int) (field$0 + field$1);",
        "result$3 = (int) (row.getInt(0) * field$1);",
        "result$3 = (long) -(row.getLong(0));",
        "local$3 = ((byte)(field$1));",
        "local$3 = a.DecimalDataUtils.castToDecimal(field$1, 3, 1);",
        "result$3 = ((int)(a.DecimalDataUtils.castToIntegral(f(field$1))));",
        "out.set(0, a.DecimalDataUtils.add(field$0, field$1, 31, 2));",
        "out.set(0, a.SqlFunctionUtils.abs(field$0));",
        "result$3 = ((int)(array$1.getTimestamp(i$2, 6).getMillisecond()/86400000));",
        "f(\"a\", org.apache.flink.table.utils.DateTimeUtils.truncate(field$1, 0));"
      })
  void aLineThatCanNotBeCheckedIsFound(String line) {
    assertThat(CodeRewriter.missed(CodeRewriter.of("int a;\n" + line))).isPresent();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "str$1 = fromString(\"\\\" x = (int) (a + b); DecimalDataUtils.add(\");",
        "result$3 = (int) (field$0 % field$1);",
        "result$3 = (double) (field$0 + field$1);"
      })
  void textAndHarmlessLinesAreNot(String line) {
    assertThat(CodeRewriter.missed(CodeRewriter.of(line))).isEmpty();
  }
}
