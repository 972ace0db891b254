package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.schema.TableSchema;
import io.lakehop.mysql.Fixtures;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.Chars;
import net.jqwik.api.constraints.StringLength;
import org.junit.jupiter.api.Test;

class RowCellsTest {
  private static final TableSchema SCHEMA =
      Fixtures.schema("a\"b text; *id int; n int; *code varchar(9)");

  @Property(seed = "1", tries = 300)
  void aRowThatIsTakenApartAndPutTogetherKeepsItsBytes(
      @ForAll @StringLength(max = 12) @Chars({'"', '\\', ',', '}', ':', 'é', '\n', 'a'})
          String text,
      @ForAll int id) {
    String[] printed = {text, Integer.toString(id), null, text + "x"};
    EncodedRow row =
        new SnapshotEncoder(SCHEMA, 1000, null)
            .encode(column -> printed[column] == null ? null : printed[column].getBytes(UTF_8));
    RowCells cells = new RowCells(SCHEMA, 1000);
    EncodedRow again = cells.row(RowCells.split(row.value(), 4));
    assertThat(again.value()).isEqualTo(row.value());
    assertThat(again.key()).isEqualTo(row.key());
    assertThat(cells.key(List.of(RowCells.pick(row.value(), new int[] {1, 3}))))
        .isEqualTo(row.key());
    assertThat(cells.isKey(row.key())).isTrue();
    assertThat(cells.isKey(row.value())).isFalse();
  }

  @Test
  void aKeyOfOtherColumnsIsNoKey() {
    RowCells cells = new RowCells(SCHEMA, 1000);
    assertThat(
            List.of(
                "",
                "{}",
                "{\"id\":1}",
                "{\"id\":null,\"code\":\"a\"}",
                "{\"no\":1,\"code\":\"a\"}"))
        .noneMatch(json -> cells.isKey(json.getBytes(UTF_8)));
  }
}
