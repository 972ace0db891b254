package io.lakehop.mysql.encode;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.error.TableProblem;
import io.lakehop.mysql.Fixtures;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Covers the rows that are refused, and hashes. The recorded tests cover each type's values. */
class SnapshotEncoderTest {
  private static String encode(String columns, String rules, String... cells) {
    SnapshotEncoder encoder =
        new SnapshotEncoder(
            Fixtures.schema(columns, "columns: {" + rules + "}"), 100, Fixtures.HASH_KEY);
    return new String(
        encoder.encode(at -> cells[at] == null ? null : cells[at].getBytes(ISO_8859_1)).value(),
        UTF_8);
  }

  /** A second cell of 0 says that the key's text does not convert back from Unicode. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "*id int | | holds NULL",
        "*id date | 2024-02-30 | zero or impossible date",
        "*id text | \u00ED\u00A0\u0080 | no spelling of its own",
        "*id text charset sjis | a | no spelling of its own"
      })
  void refusesAKeyThatTwoRowsCouldShare(String column, String cell, String problem) {
    assertThatThrownBy(() -> encode(column, "", cell, "0"))
        .isInstanceOf(TableProblem.class)
        .hasMessageContaining(problem);
  }

  @Test
  void theKeyAndTheValueTogetherMustFitTheTopic() {
    assertThat(encode("*id int; c text", "", "1", "x".repeat(77))).hasSize(92);
    assertThatThrownBy(() -> encode("*id int; c text", "", "1", "x".repeat(78)))
        .hasMessageContaining("at least 101 bytes");
  }

  /** The hash is that of {@code printf 1.5 | openssl dgst -sha256 -hmac 0123456789abcdef}. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "decimal(6,3) zerofill | 001.500",
        "decimal(60,2) | 1.50",
        "double | 1.5",
        "text | 1.5",
        "blob | 1.5"
      })
  void aValueHasOneHashWhateverItsColumnsWidth(String type, String cell) {
    assertThat(encode("c " + type, "mask: {c: hash}", cell))
        .isEqualTo("{\"c\":\"b958a464661673f4121286aa5d8ccdf3af401064a819106b052046ba85d4f5e5\"}");
  }
}
