package io.lakehop.model.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class TextTableTest {
  @Test
  void alignsNumbersToTheRightAndHidesEmptyColumnsWhenAsked() {
    TextTable table = new TextTable("NAME", "NOTE", "ROWS");
    table.add("a", null, 12_345L);
    table.add("longer", "", 7L);

    assertThat(table.toString().lines())
        .containsExactly("NAME    NOTE    ROWS", "a       -     12,345", "longer  -          7");
    assertThat(table.withoutEmptyColumns().toString().lines())
        .containsExactly("NAME      ROWS", "a       12,345", "longer       7");
  }

  @Test
  void aTableWithNoRowsKeepsItsHeadings() {
    assertThat(new TextTable("A", "B").withoutEmptyColumns()).hasToString("A  B\n");
  }
}
