package io.lakehop.cli.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import org.apache.flink.types.Row;
import org.apache.flink.types.RowKind;
import org.junit.jupiter.api.Test;

class RowPrinterTest {
  private static final List<Row> ROWS =
      List.of(
          Row.of(
              "a,\"b\"\n\u001b",
              new BigDecimal("1E-7"),
              LocalDateTime.of(45, 6, 7, 0, 0),
              new byte[] {0, -1}),
          Row.ofKind(RowKind.DELETE, "", Double.NaN, null, new Integer[] {1, null}));

  private static String printed(OutputFormat format, boolean changes) {
    return printed(format, changes, List.of("text", "n", "at", "other"), ROWS);
  }

  private static String printed(
      OutputFormat format, boolean changes, List<String> header, List<Row> rows) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    new RowPrinter(format, header, changes, new PrintStream(out, true, UTF_8))
        .print(rows.iterator());
    return out.toString(UTF_8);
  }

  @Test
  void csvTellsNullFromEmptyText() {
    assertThat(printed(OutputFormat.CSV, false))
        .isEqualTo(
            "text,n,at,other\n\"a,\"\"b\"\"\n\u001b\",0.0000001,0045-06-07 00:00:00,AP8=\n\"\",NaN,,\"[1,null]\"\n");
  }

  @Test
  void csvLetsNoTextRunInASpreadsheetUnlessItIsRaw() {
    List<String> header = List.of("=h", "b", "c", "d", "e", "f", "g", "h", "i");
    Row row =
        Row.ofKind(
            RowKind.DELETE,
            "=1+1",
            "+a,b",
            " @x",
            "\tx",
            "-2",
            -2,
            new BigDecimal("-0.5"),
            new byte[] {-5},
            "a=b");
    assertThat(printed(OutputFormat.CSV, true, header, List.of(row)).lines())
        .containsExactly(
            "_op,'=h,b,c,d,e,f,g,h,i", "-D,'=1+1,\"'+a,b\",' @x,'\tx,'-2,-2,-0.5,+w==,a=b");
    assertThat(printed(OutputFormat.RAW_CSV, true, header, List.of(row)).lines())
        .containsExactly("_op,=h,b,c,d,e,f,g,h,i", "-D,=1+1,\"+a,b\", @x,\tx,-2,-2,-0.5,+w==,a=b");
  }

  @Test
  void jsonHasAnObjectOnEachLine() {
    assertThat(printed(OutputFormat.JSON, true).lines())
        .containsExactly(
            "{\"_op\":\"+I\",\"text\":\"a,\\\"b\\\"\\n\\u001B\",\"n\":0.0000001,\"at\":\"0045-06-07 00:00:00\",\"other\":\"AP8=\"}",
            "{\"_op\":\"-D\",\"text\":\"\",\"n\":\"NaN\",\"at\":null,\"other\":[1,null]}");
  }

  @Test
  void aTableLetsNoValueDriveTheTerminal() {
    assertThat(printed(OutputFormat.TABLE, false).lines())
        .containsExactly(
            "text           n          at                   other",
            "a,\"b\"\\x0a\\x1b  0.0000001  0045-06-07 00:00:00  AP8=",
            "                     NaN  NULL                 [1,null]");
  }
}
