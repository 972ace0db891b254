package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.error.LakehopException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(value = 20, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class YamlFileTest {
  private static final String START =
      """
      name: shop
      lake: {iceberg: {catalog: {type: hadoop, warehouse: warehouse}}}
      flink:
      """;

  @TempDir private Path folder;

  private Config read(CharSequence flink) throws IOException {
    return ConfigReader.read(
        Files.writeString(folder.resolve("lakehop.yaml"), START + flink), ConfigPart.LAKE);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          {a: *P, b: *P}                    | over 3 million characters
          [*P, *P, *P, *P]                  | over 3 million characters
          {<<: [*P, *P, *P, *P]}            | over 3 million characters
          {a: {<<: *P}, b: {<<: *P}, c: *P} | written out
          {a: *P}                           | nested over 20 deep
          """)
  void aliasesOfAliasesAreRefusedAtOnce(String level, String reason) {
    StringBuilder levels = new StringBuilder("  k0: &k0 {key: some value}\n");
    for (int i = 1; i <= 24; i++) {
      levels.append("  k%d: &k%1$d %s\n".formatted(i, level.replace("*P", "*k" + (i - 1))));
    }
    assertThatThrownBy(() -> read(levels))
        .isInstanceOf(LakehopException.class)
        .hasMessageContainingAll("lakehop.yaml line ", reason);
  }

  @Test
  void longTextCountsEachTimeItIsUsed() {
    String text = "  a: &a " + "x".repeat(100_000) + "\n  b: [" + "*a, ".repeat(30) + "]";
    assertThatThrownBy(() -> read(text)).hasMessageContaining("line 5: with its aliases written");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"&a {b: *a}", "&a [*a]", "&a {<<: *a}", "&a {b: {<<: [*a]}}", "&a {*a : 1}"})
  void anAliasInsideItsOwnValueIsRefused(String value) {
    assertThatThrownBy(() -> read("  a: " + value))
        .isInstanceOf(LakehopException.class)
        .hasMessageContaining("line 4: this alias stands inside the value that it refers to");
  }

  @Test
  void ordinaryAnchorsAndMergesWork() throws IOException {
    StringBuilder text = new StringBuilder("  base: &base {a: &one 1, b: 2}\n");
    text.append("  again: &one {a: &one 3, b: *one}\n");
    for (int i = 0; i < 2000; i++) {
      text.append("  k%d: {<<: *base, b: *one}\n".formatted(i));
    }
    assertThat(read(text).flink().reveal())
        .containsEntry("again.b", "3")
        .containsEntry("k1999.a", "1")
        .containsEntry("k1999.b", "3");
  }
}
