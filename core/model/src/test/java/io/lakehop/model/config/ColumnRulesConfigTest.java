package io.lakehop.model.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.lakehop.model.schema.Mask;
import io.lakehop.model.schema.TableName;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ColumnRulesConfigTest {
  private static final String KEY = ", hash-key: 0123456789abcdef";

  @TempDir Path folder;

  private Config read(String mysql, String tables, ConfigPart... parts) throws IOException {
    String yaml =
        "name: shop\nmysql: {host: db, user: cdc, tables: [shop.*]%s}\ntables:\n%s"
            .formatted(mysql, tables.indent(2));
    return ConfigReader.read(
        Files.writeString(folder.resolve("lakehop.yaml"), yaml), Map.of("EMPTY", ""), parts);
  }

  @Test
  void noEntryLiftsWhatAnotherConceals() throws IOException {
    Config config =
        read(
            KEY,
            """
            shop.*: {columns: {include: [id, email, phone, ssn], exclude: [ssn], mask: {email: hash, phone: ~}}}
            shop.users: {columns: {include: [ID, email, phone, ssn, card], mask: {Phone: hash}, allow: [email]}}
            """,
            ConfigPart.MYSQL);
    ColumnRules rules = config.optionsFor(new TableName("shop", "users")).columns();
    assertThat(List.of("id", "email", "phone", "SSN", "card"))
        .filteredOn(rules::excludes)
        .containsExactly("SSN", "card");
    assertThat(rules.maskOf("email")).contains(Mask.HASH);
    assertThat(rules.maskOf("phone")).contains(Mask.NULL);
    assertThat(config.toString()).doesNotContain("0123456789abcdef");
  }

  @Test
  void onlyHopOneNeedsTheKey() throws IOException {
    String rule = "shop.*: {columns: {mask: {email: hash}}}";
    assertThat(read("", rule).tables()).hasSize(1);
    assertThatThrownBy(() -> read("", rule, ConfigPart.MYSQL))
        .hasMessageContaining("needs mysql.hash-key");
    assertThatThrownBy(() -> read(", hash-key: sh0rt", rule, ConfigPart.MYSQL))
        .hasMessageContaining("fewer than 16")
        .hasMessageNotContaining("sh0rt");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "exclude: [] | names no column",
        "include: | names no column",
        "exclude: '${EMPTY}' | names no column",
        "mask: [email] | give each column its mask",
        "mask: {email: hsah} | Did you mean hash?",
        "mask: {email} | is not known",
        "exlude: [email] | Did you mean exclude?"
      })
  void aRuleThatSaysNothingIsRefused(String rule, String message) {
    assertThatThrownBy(() -> read(KEY, "shop.*: {columns: {" + rule + " }}"))
        .hasMessageContainingAll("line 4", message);
  }
}
