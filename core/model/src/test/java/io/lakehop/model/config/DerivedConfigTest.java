package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DerivedConfigTest {
  private static final String CONFIG =
      """
      name: shop
      lake: {iceberg: {catalog: {type: hadoop, warehouse: w}}}
      derived:
        shop.totals:
          key: [a, b]
          sql: SELECT a, b FROM shop.t
      """;

  @TempDir Path folder;

  private Config read(String yaml) throws IOException {
    return ConfigReader.readWithLake(Files.writeString(folder.resolve("lakehop.yaml"), yaml));
  }

  @Test
  void aQueryFromAWindowsFileIsTheSameQuery() throws IOException {
    Files.writeString(folder.resolve("q.sql"), "\uFEFFSELECT a, b\r\nFROM shop.t\r\n");
    assertThat(
            read(CONFIG
                    .replace("SELECT a, b FROM shop.t", "${file:q.sql}")
                    .replace("[a, b]", "a, b"))
                .derived())
        .isEqualTo(
            read(CONFIG.replace(
                    "SELECT a, b FROM shop.t", "|\n      SELECT a, b\n      FROM shop.t"))
                .derived())
        .singleElement()
        .matches(
            derived ->
                derived.key().equals(List.of("a", "b"))
                    && derived.options().targets().equals(List.of(Store.ICEBERG)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "key: [a, b] | name: x | line 4, derived.shop.totals.key: this is missing",
        "[a, b] | [] | select a constant as its key",
        "[a, b] | [a, A] | name, once each,",
        "sql: | query: | line 6, derived.shop.totals.query: unknown key",
        "shop.totals | shop.* | this must be one table",
        "{iceberg: {catalog: {type: hadoop, warehouse: w}}} | {hive: {metastore: host}} | Add lake.iceberg",
        "derived: | streams: {shop.totals: {topic: t, format: csv, columns: {a: int}}}#derived: | a stream or another derived table has this name"
      })
  void aMistakeNamesItsLineAndItsFix(String from, String to, String message) {
    assertThatThrownBy(() -> read(CONFIG.replace(from, to.replace('#', '\n'))))
        .hasMessageContaining(message);
  }
}
