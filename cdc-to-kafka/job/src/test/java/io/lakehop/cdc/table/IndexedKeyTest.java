package io.lakehop.cdc.table;

import static org.assertj.core.api.Assertions.assertThat;

import io.lakehop.model.state.ForeignKey;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class IndexedKeyTest {
  private static final IndexedKey KEY =
      new IndexedKey(List.of(1), List.of(ForeignKey.Equality.CASELESS_TEXT));

  private static byte[] term(String json) {
    return KEY.term(new String[] {json});
  }

  @Test
  void printableAsciiHasATermOfItsOwnThoughJsonEscapesIt() {
    assertThat(term("\"CORP\\\\Bob \\\"b\\\"\""))
        .isNotEqualTo(KEY.unusual())
        .isEqualTo(term("\"corp\\\\bob \\\"B\\\"\""));
  }

  @Test
  void otherTextMayEqualAnything() {
    assertThat(Stream.of("\"a \"", "\"é\"", "\"a\\n\"", "\"\\u0001\"").map(IndexedKeyTest::term))
        .containsOnly(KEY.unusual());
  }
}
